#!/usr/bin/env bats
# A rolling upgrade of Slurm, stopped half way: slurmdbd and slurmctld are of the
# release in $SCLASS_NEXT_BUILD, and the nodes and the users' commands are not.

load ../helpers

setup_file() {
	[[ ${SCLASS_NEXT_BUILD-} ]] || return 0
	local options=()
	! slurm_at_least 24.05 || options=(--conf SlurmctldParameters=enable_stepmgr --conf PrologFlags=Contain)
	cluster_start --nodes 'gpu[1-2]' "${options[@]}" --conf DebugFlags=NO_CONF_HASH \
		--partition 'main Nodes=ALL AllowQos=high,medium,low Default=YES'
}

# The sandbox starts its daemons with what its env file says.
upgrade_controller() {
	local next=$SANDBOX/next slurm plugins
	slurm=$(BUILD_DIR=$SCLASS_NEXT_BUILD build_setting SLURM_PREFIX)
	cp -a "$SANDBOX/etc" "$next"
	BUILD_DIR=$SCLASS_NEXT_BUILD install_in "$next/tree"
	plugins=$(find "$slurm"/lib* -name select_cons_tres.so -printf %h:)
	plugins+=$(find "$next/tree" -name preempt_sclass.so -printf %h)
	sed -i "s|^PluginDir=.*|PluginDir=$plugins|" "$next/slurm.conf"
	rm "$next/plugstack.conf"
	daemon stop slurmctld slurmdbd
	printf 'export PATH=%q SLURM_CONF=%q\n' "$slurm/bin:$slurm/sbin:$PATH" "$next/slurm.conf" >>"$SANDBOX/env"
	daemon start slurmdbd
	daemon start slurmctld
	wait_log "slurmctld version $(BUILD_DIR=$SCLASS_NEXT_BUILD build_setting SLURM_VERSION)"
}

@test "nodes of the older Slurm run old and new jobs' steps, and give up victims" {
	[[ ${SCLASS_NEXT_BUILD-} ]] || skip "needs SCLASS_NEXT_BUILD, a build for a later Slurm"
	old=$(submit -w gpu1 --qos=low --gres=gpu:8 \
		--wrap 'until [ -e go ]; do sleep 0.2; done; srun touch old-step; exec sleep 3600')
	wait_state RUNNING "$old"
	upgrade_controller

	touch go
	wait_until test -e old-step
	new=$(submit -w gpu2 --gres=gpu:8 --wrap 'srun touch new-step')
	wait_until test -e new-step
	wait_state COMPLETED "$new"

	assert_equal "$(as_user timeout "$WAIT_SECONDS" srun -Q -w gpu1 --priority-class=high --gres=gpu:8 \
		printenv SLURM_JOB_QOS)" high
	wait_log "preempts JobId=$old:"
	assert_contains "$(sinfo -hN -o '%N')" gpu1 gpu2
	run ! grep -E 'Malformed RPC|unknown select plugin|select plugin .* not found' "$SANDBOX"/log/gpu?.log
}
