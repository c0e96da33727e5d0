#!/usr/bin/env bats
# The admin guide's procedures that take long or need a second Slurm.
# shellcheck disable=SC2154  # start_stepper sets stepper

load ../guide

no_job_is_known() {
	! squeue -h -t all | grep .
}

@test "guide: after a roll back, sclass is removed for good" {
	site_with_own_package
	prepare '3. Prepare the new files' 3
	switch_over
	running --gres=gpu:8 --priority-class=low
	roll_back
	cancel_all
	# Slurm looks for jobs to forget once a minute.
	WAIT_SECONDS=$((WAIT_SECONDS + 120)) wait_until no_job_is_known
	start_stepper --gres=gpu:8
	before=$(holding "$stepper")
	conf_set "${PLUGIN_DIR_LINE%:*}"
	: >"$SANDBOX/etc/plugstack.conf"
	follow 'Roll back' 2
	assert_no_step_failed
	assert_equal "$(holding "$stepper")" "$before"
	as_user srun true
}

@test "guide: up to Slurm 23.11, a step fails if slurmctld goes first" {
	! slurm_at_least 24.05 || skip 'that order is right from Slurm 24.05'
	site_start "${TEAMS[@]}"
	start_stepper
	prepare '3. Prepare the new files' 3
	follow 'From Slurm 24.05' 1
	[[ $(failed_steps) ]]
}

# Points the sandbox at $SCLASS_NEXT_BUILD and its Slurm. Its hosts share their
# files, so one call installs all, and each daemon goes on until it is restarted.
next_release() {
	local tree=$SANDBOX/next prefix plugins
	[[ ! -d $tree ]] || return 0
	(umask 022 && make -s -C "$SCLASS_NEXT_BUILD" install DESTDIR="$tree" >/dev/null)
	prefix=$(sed -n 's/^SLURM_PREFIX = //p' "$SCLASS_NEXT_BUILD/Makefile")
	plugins=$(dirname "$(find "$tree" -name preempt_sclass.so)")
	sed -i "s|^PluginDir=.*|PluginDir=$prefix/lib/slurm:$plugins|" "$SLURM_CONF"
	ln -sfn "$prefix" "$SANDBOX/slurm"
	ln -sfn "${plugins%/lib*}" "$SANDBOX/sclass"
}

@test "guide: Slurm is upgraded with sclass on" {
	[[ ${SCLASS_NEXT_BUILD-} ]] || skip 'needs SCLASS_NEXT_BUILD, a build for a later Slurm that has a prefix of its own'
	site_start "${TEAMS[@]}"
	prepare '3. Prepare the new files' 3
	switch_over
	low=$(running -w gpu2 --gres=gpu:8 --priority-class=low)
	blocker=$(running -w gpu1 --gres=gpu:8 -J approved --priority-class=high)
	second=$(submit -w gpu1 --gres=gpu:8 -J approved --priority-class=high --hold)
	first=$(submit -w gpu1 --gres=gpu:8 -J approved --priority-class=high)
	wait_scheduler
	scontrol release "$second"
	wait_scheduler
	before=$(holding "$low" "$blocker")
	old=$(sinfo -V)

	PATH=$SANDBOX/slurm/bin:$SANDBOX/slurm/sbin:$SANDBOX/sclass/bin:$PATH
	printf 'export PATH=%q\n' "$PATH" >>"$SANDBOX/env"
	export -f next_release
	APT_GET=next_release follow 'Upgrade Slurm' 1
	hash -r
	[[ $(scontrol show config | grep SLURM_VERSION) != *"${old##* }"* ]]
	assert_equal "$(holding "$low" "$blocker")" "$before"
	assert_site_rules_hold
	scancel "$blocker"
	wait_state RUNNING "$first"
	assert_state PENDING "$second"
	medium=$(submit -w gpu2 --gres=gpu:8)
	wait_log "JobId=$medium .* preempts JobId=$low"
}
