#!/usr/bin/env bats
# sclass.conf in a running controller (Q4).

load helpers
load submitting
load command

setup_file() {
	cluster_start --backup --nodes gpu1 \
		--partition 'main Nodes=gpu1 AllowQos=high,medium,low Default=YES'
	sacctmgr -i add qos urgent
	sacctmgr -i modify cluster sandbox set qos+=urgent
	sed -i 's/AllowQos=high/&,urgent/' "$SLURM_CONF"
}

# settings FORMAT: write sclass.conf.
settings() {
	# shellcheck disable=SC2059  # the escapes are the point
	printf "$1" >"$SANDBOX/etc/sclass.conf"
}

# quota_is GPUS: the refusal of a larger job says so.
quota_is() {
	[[ $(submit --test-only --gpus=8 2>&1) == *"the quota is $1;"* ]]
}

put_quota_in_force() {
	settings "Queue=main GPUs=$1\n"
	reconfigure
	wait_until quota_is "$1"
}

@test "Q4: sclass.conf reads as slurm.conf does, with CRLF and a BOM too" {
	settings '\xef\xbb\xbf# quotas\r\nqueue=main \\\r\n\tGPUS = 6 # for now\r\ninclude classes.conf\r\n'
	echo 'Class=high QOS=urgent,high' >"$SANDBOX/etc/classes.conf"
	reconfigure
	wait_until quota_is 6
	assert_class urgent --comment priority_class=high
	assert_class high --qos=high
}

@test "Q4: without sclass.conf the defaults apply again" {
	put_quota_in_force 5
	rm "$SANDBOX/etc/sclass.conf"
	reconfigure
	wait_until submit --test-only --gpus=8
}

@test "Q4: after a reconfigure with a bad file, the last good settings stay in force" {
	put_quota_in_force 4
	running=$(submit --gpus=4)
	wait_state RUNNING "$running"
	settings 'Queue=main GPUs=2\nRestartCost=soon\n'
	reconfigure
	wait_log 'sclass.conf:2: RestartCost=soon: .*last good settings stay in force'
	quota_is 4
	assert_state RUNNING "$running"
	put_quota_in_force 3
}

# shown_quota_is GPUS WARNING [VARIABLE=VALUE]: in each view.
# shellcheck disable=SC2154  # bats sets stderr
shown_quota_is() {
	run -0 --separate-stderr as_user env "${@:3}" sclass --json
	assert_equal "$(jq '.queues[0].quota' <<<"$output")" "$1"
	assert_contains "$stderr" "$2"
	[[ $2 ]] || assert_equal "$stderr" ''
	run -0 --separate-stderr as_user env "${@:3}" sclass metrics --window 0
	assert_contains "$output" "sclass_quota_gpus{queue=\"main\"} $1"
	assert_contains "$stderr" "$2"
}

@test "Q4: the views have the settings in force, and say if the file differs" {
	put_quota_in_force 4
	job=$(submit --hold --qos=high)
	settings '# the same\nqueue=main gpus=4\n'
	shown_quota_is 4 ''
	settings 'Queue=main GPUs=2\nClass=high QOS=urgent\n'
	shown_quota_is 4 'sclass.conf differs'
	answers high '.[0].class' why "$job"
	assert_contains "$(sclass check 2>&1)" 'sclass.conf, which differs from the settings in force'
	settings 'Queue=main GPUs=2\nRestartCost=soon\n'
	shown_quota_is 4 'sclass.conf:2: RestartCost=soon'
	settings 'Queue=main GPUs=2\n'
	reconfigure
	shown_quota_is 2 ''
	[[ $(sclass check 2>&1) != *differs* ]]
	install -m 644 "$SLURM_CONF" elsewhere.conf
	shown_quota_is 2 '' "SLURM_CONF=$PWD/elsewhere.conf"
}

@test "Q4: a bad file stops slurmctld at start-up, before any job is touched" {
	put_quota_in_force 4
	running=$(submit --gpus=4)
	pending=$(submit --gpus=4)
	wait_state RUNNING "$running"
	daemon stop backup slurmctld
	saved=$(cksum "$SANDBOX/state/job_state")
	settings '\nQueue=main GPUs=many\n'
	run ! daemon start slurmctld
	log_has 'sclass.conf:2: GPUs=many: expected a whole number'
	assert_equal "$(cksum "$SANDBOX/state/job_state")" "$saved"
	settings 'Queue=main GPUs=4\n'
	daemon start slurmctld
	daemon start backup
	assert_state RUNNING "$running"
	assert_state PENDING "$pending"
}

@test "Q4: a backup that takes over with a bad file has the primary's last good settings" {
	put_quota_in_force 7
	settings 'Queue=main\n'
	scontrol takeover
	wait_until quota_is 7
	settings ''
	daemon start slurmctld
}
