#!/usr/bin/env bats
# Turning sclass on and off in a busy cluster, upgrading it, and half a set-up.

load helpers
load submitting

ON=(SelectType=select/cons_tres_sclass PreemptType=preempt/sclass JobSubmitPlugins=sclass)
OFF=(SelectType=select/cons_tres PreemptType=preempt/qos JobSubmitPlugins=)

setup_file() {
	cluster_start --disabled --nodes 'gpu[1-2]' \
		--partition 'main Nodes=gpu1 Default=YES' --partition 'other Nodes=gpu2'
	# The tests change the plugins, and other clusters use the installed ones.
	export OWN_PLUGINS=$SANDBOX/plugins
	mkdir -m 755 "$OWN_PLUGINS"
	install_plugins
	sed -i "/^PluginDir=/s|$SANDBOX_PLUGINS|$OWN_PLUGINS|" "$SLURM_CONF"
	cp "$SLURM_CONF" "$BATS_FILE_TMPDIR/stock.conf"
}

# As the admin guide does it. Only main becomes a queue.
configure_on() {
	conf_set "${ON[@]}"
	sed -i '/^PartitionName=main/s/Default=YES.*/Default=YES AllowQos=high,medium,low,normal/' "$SLURM_CONF"
	echo "optional $OWN_PLUGINS/spank_sclass.so" >"$SANDBOX/etc/plugstack.conf"
}

configure_off() {
	cp "$BATS_FILE_TMPDIR/stock.conf" "$SLURM_CONF"
	: >"$SANDBOX/etc/plugstack.conf"
}

restart_all() {
	daemon stop slurmctld
	daemon restart gpu1 gpu2
	daemon start slurmctld
}

# have on|off: start a test there.
have() {
	local before
	before=$(sort "$SLURM_CONF")
	"configure_$1"
	[[ $(sort "$SLURM_CONF") == "$before" ]] || restart_all
}

# As a package does it: a new file in the old one's place.
install_plugins() {
	cp -a --remove-destination "$SANDBOX_PLUGINS"/*sclass*.so "$OWN_PLUGINS"
}

# What a job holds, and how often it has been started.
holding() {
	scontrol -d show job "$1" | grep -oE 'JobState=\S+|Restarts=\S+|StartTime=\S+|GRES=gpu\S+'
}

start_job() {
	local job
	job=$(submit "$@") && wait_state RUNNING "$job" && echo "$job"
}

@test "adoption: turning sclass on loses no job, and jobs from before have no class" {
	have off
	old=$(start_job --gres=gpu:4)
	queued=$(submit --gres=gpu:8)
	held=$(submit --hold)
	before=$(holding "$old")
	have on
	assert_equal "$(holding "$old")" "$before"
	assert_qos normal "$queued"

	high=$(submit --gres=gpu:8 --priority-class=high)
	assert_stays_pending "$high" "$queued"
	assert_state RUNNING "$old"
	scancel "$old"
	wait_state RUNNING "$high"
	scancel "$high"
	wait_state RUNNING "$queued"

	update "$held" Comment=priority_class=low
	assert_qos low "$held"
	refused --qos=normal
}

@test "adoption: one partition is managed, and the other stays as it was" {
	have on
	low=$(start_job --gres=gpu:8 --qos=low)
	bystander=$(start_job -p other --gres=gpu:8 --qos=low)
	outsider=$(submit -p other --gres=gpu:8 --qos=high)
	start_job --gres=gpu:8 --qos=high
	assert_state PENDING "$low"
	assert_stays_pending "$outsider"
	assert_state RUNNING "$bystander"
	assert_class normal -p other
}

@test "adoption: an upgrade keeps running jobs and the order of the waiting ones" {
	have on
	running=$(start_job --gres=gpu:8 --qos=high)
	raised=$(submit --gres=gpu:8 --qos=low)
	first=$(submit --gres=gpu:8 --qos=high)
	wait_scheduler
	update "$raised" QOS=high
	before=$(holding "$running")
	install_plugins
	assert_stays_pending "$first" "$raised"
	restart_all
	assert_equal "$(holding "$running")" "$before"
	scancel "$running"
	wait_state RUNNING "$first"
	assert_state PENDING "$raised"
}

@test "adoption: plugins for another Slurm stop slurmctld with advice, and cost no job" {
	have on
	running=$(start_job --gres=gpu:8 --qos=low)
	before=$(holding "$running")
	daemon stop slurmctld
	install_plugins
	for plugin in "$OWN_PLUGINS"/{select_cons_tres,preempt,job_submit}_sclass.so; do
		# The low byte of the version is the maintenance release.
		at=$(nm -D "$plugin" | awk '$3 == "plugin_version" { print $1 }')
		printf '\143' | dd "of=$plugin" bs=1 "seek=$((16#$at))" conv=notrunc status=none
	done
	run daemon start slurmctld
	install_plugins
	((status != 0))
	log_has 'sclass: .* was built for Slurm [0-9.]+\.99, and this is [0-9.]+; build and install sclass'
	daemon start slurmctld
	assert_equal "$(holding "$running")" "$before"
}

@test "adoption: with only some plugins enabled, slurmctld says which is missing and preempts nobody" {
	have on
	low=$(start_job --gres=gpu:8 --qos=low)
	# Or preempt/qos would stop it.
	sacctmgr -i modify qos high set preempt=
	for missing in 0 1 2; do
		log_mark
		conf_set "${ON[@]}" "${OFF[missing]}"
		restart_all
		high=$(submit --gres=gpu:8 --qos=high)
		assert_stays_pending "$high"
		assert_state RUNNING "$low"
		assert_equal "$(log_has "error: .*sclass: .*${ON[missing]}" | wc -l)" 1
		scancel "$high"
	done
}

@test "adoption: turning sclass off loses no job" {
	have on
	running=$(start_job --gres=gpu:4 --priority-class=high)
	pending=$(submit --gres=gpu:8 --priority-class=low --wrap 'srun true')
	before=$(holding "$running")
	have off
	assert_equal "$(holding "$running")" "$before"
	assert_class normal --comment priority_class=high
	# Some stock releases give out no GPUs of a node that has yet to register.
	wait_until is_heard_of gpu1
	scancel "$running"
	wait_state COMPLETED "$pending"
}

# Only with the plugins off can a test write the controller's facts itself.
@test "O7: the metrics count the jobs that were set aside or misjudged, ended ones too" {
	have off
	scontrol create PartitionName=noted Nodes=gpu2 AllowQos=high,medium,low
	for facts in 'set_aside=1 misjudged=1' set_aside=3; do
		scontrol update job "$(submit -p noted --qos=low --gres=gpu:8)" "AdminComment=[sclass $facts v=1]"
	done
	labels='{queue="noted",class="low"}'
	counts=("sclass_times_set_aside$labels 4" "sclass_misjudged_jobs$labels 1" "sclass_set_aside_jobs$labels 0")
	assert_contains "$(as_user sclass metrics)" "${counts[@]}"
	cancel_all
	assert_contains "$(as_user sclass metrics)" "${counts[@]}"
}
