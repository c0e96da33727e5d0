#!/usr/bin/env bats
# The operators' controls (C1-C3) outlive a reconfigure, a crash and a failover.
# shellcheck disable=SC2034  # own_queues.bash reads $BASE

load restarts
load command

# From 23.02 on, the caller's uid and gid come before the words.
write_burst_buffer() {
	printf 'function slurm_bb_%s() return slurm.SUCCESS end\n' job_process pools job_teardown setup data_in \
		test_data_in real_size paths pre_run post_run data_out test_data_out
	echo 'function slurm_bb_get_status(...) return slurm.SUCCESS, "buffers: " .. table.concat({...}, " ") end'
}

setup_file() {
	local base=AllowQos=high,medium,low
	mkdir "$BATS_FILE_TMPDIR/etc"
	write_burst_buffer >"$BATS_FILE_TMPDIR/etc/burst_buffer.lua"
	echo Directive=BB_LUA >"$BATS_FILE_TMPDIR/etc/burst_buffer.conf"
	cluster_start --etc "$BATS_FILE_TMPDIR/etc" --conf BurstBufferType=burst_buffer/lua \
		--backup --nodes 'n[1-3]' --conf "$LONG_REQUEUE_DELAY" \
		--partition "line Nodes=n1 $base" --partition "patient Nodes=n2 $base" \
		--partition "rival Nodes=n3 $base"
}

setup() {
	cluster_setup
	export BASE OWN_QUEUES=line,patient,rival
	export SBATCH_JOB_NAME=test$BATS_TEST_NUMBER SQUEUE_NAMES=test$BATS_TEST_NUMBER
}

is_saved() {
	grep -aq "$1" "$SANDBOX/state/job_state"
}

@test "C1-C3: the controls survive a reconfigure, a crash and a failover, and so does their undoing" {
	BASE=line
	blocker=$(running high 8) old=$(job high 8) promoted=$(job high 8)
	BASE=patient
	protected=$(running low 8) denied=$(job high 8 --hold)
	BASE=rival
	spared=$(running low 8)
	paused=$(job high 8 --hold --comment last-of-all)
	# Slurm itself forgets the last seconds in a crash.
	wait_until is_saved last-of-all
	sclass pause
	sclass resume -p line,patient
	sclass promote "$promoted"
	sclass protect "$protected"
	daemon kill slurmctld
	daemon start slurmctld
	# Slurm updates no job while it is asking slurmdbd for the job's index.
	wait_until scontrol release "$denied,$paused"
	all_hold() {
		wait_reason "$old" turn "$promoted"
		wait_reason "$paused" paused
		wait_reason "$denied" resources
		# A backup of 22.05 has no main scheduler.
		wait_backfill
		assert_victims
		assert_contains "$(as_user sclass)" 'paused in all queues but line, patient'
	}
	all_hold
	reconfigure
	all_hold

	scontrol takeover
	all_hold
	assert_next "$blocker" "$promoted" "$old"
	sclass resume
	assert_preempts "$paused" "$spared"
	daemon stop backup
	daemon start slurmctld
	answers 'false 0 0 false 0 1 false 0 0' '.[] | .paused, .promoted_jobs, .protected_jobs' queues
	scancel "$protected"
	is_empty() { [[ $(<"$SANDBOX/state/sclass_controls") == '# sclass controls, format 1' ]]; }
	wait_until is_empty
}

@test "C1: a damaged file pauses preemption, and one that cannot be written is reported" {
	echo 'protect at=1' >>"$SANDBOX/state/sclass_controls"
	daemon restart slurmctld
	log_has "sclass_controls: line 2: .*preemption is paused until 'sclass resume'"
	answers 'true true true' '.[].paused' queues

	mkdir "$SANDBOX/state/sclass_controls.new"
	fails_with 1 'in force, but a restart would undo it' sclass resume
	answers 'false false false' '.[].paused' queues
	rmdir "$SANDBOX/state/sclass_controls.new"
	sclass resume
	assert_equal "$(<"$SANDBOX/state/sclass_controls")" '# sclass controls, format 1'
}

@test "PrivateData hides others' controls, and other calls for a burst buffer's status pass" {
	needs_root
	conf_set PrivateData=jobs
	reconfigure
	BASE=line
	theirs=$(SUBMIT_AS=$SANDBOX_OTHER_USER running low 1)
	mine=$(running low 1)
	sclass protect "$mine" "$theirs"
	# scontrol prints the answer as it is.
	said=$(as_user scontrol show bbstat sclass status)
	assert_contains "$said" "job=$mine "
	[[ $said != *"job=$theirs "* ]]
	assert_contains "$(scontrol show bbstat sclass status)" "job=$theirs "
	assert_contains "$(scontrol show bbstat sclass protect 'do' 1x)" 'sclass invalid'
	assert_contains "$(scontrol show bbstat sclass later)" "has no 'later'"
	assert_contains "$(scontrol show bbstat pools sclass)" buffers: 'pools sclass'
}
