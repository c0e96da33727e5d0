#!/usr/bin/env bats
# The admin guide's procedures, as they are written, on a cluster that is in use.
# shellcheck disable=SC2154  # start_stepper sets stepper

load guide

# Each test has a cluster of its own, and mostly waits.
setup_file() {
	unset BATS_NO_PARALLELIZE_WITHIN_FILE
}

@test "guide: turn it on, upgrade it and roll back" {
	site_with_own_package
	start_stepper
	old=$(running -w gpu2 --gres=gpu:8)
	queued=$(submit -w gpu2 --gres=gpu:8)
	before=$(holding "$stepper" "$old")

	prepare '3. Prepare the new files' 3
	follow '1. Make the classes' 2
	switch_over
	assert_contains "$(follow '5. Check' 1)" '0 errors' $'\nlow\n' shared-cluster
	assert_site_rules_hold --priority-class=low
	refused -J approved --account=students --priority-class=high
	assert_contains "$(follow 'Jobs from before' 1)" " $old " " $queued "
	follow 'Jobs from before' 2
	assert_qos medium "$queued"

	follow 'Upgrade sclass' 1
	borrower=$(running -p shared -w gpu3 --gres=gpu:8)
	owner=$(running -p research -w gpu4 --gres=gpu:4 --priority-class=low)
	before+=$'\n'$(holding "$borrower" "$owner")

	roll_back
	assert_no_step_failed
	assert_equal "$(holding "$stepper" "$old" "$borrower" "$owner")" "$before"
	assert_class normal
	scancel "$old"
	wait_state RUNNING "$queued"
}

@test "guide: a configless cluster is switched, and no step fails meanwhile" {
	needs_root
	unshare --mount true || skip 'needs a mount namespace'
	site_start "${TEAMS[@]}" --conf SlurmctldParameters=enable_configless
	make_configless
	start_stepper --gres=gpu:4
	before=$(holding "$stepper")
	prepare '3. Prepare the new files' 3
	slurm_at_least 24.05 || assert_contains "$(<"$BATS_TEST_TMPDIR/preflight")" 'Stop every slurmd'
	switch_over
	assert_no_step_failed
	assert_equal "$(holding "$stepper")" "$before"
	follow '5. Check' 1
	grep -q cons_tres_sclass "$SANDBOX/spool/gpu1/conf-cache/slurm.conf"
}

@test "guide: from preempt/qos, running jobs stay preemptible" {
	site_start --partition 'main Nodes=gpu[1-4] Default=YES' \
		--conf PreemptType=preempt/qos --conf PreemptMode=REQUEUE
	sacctmgr -i add qos scavenger,urgent
	sacctmgr -i modify qos normal set preempt=scavenger
	sacctmgr -i modify qos urgent set preempt=normal,scavenger
	sacctmgr -i modify cluster sandbox set qos+=scavenger,urgent
	reconfigure
	wait_until submit --test-only --qos=urgent
	start_stepper --qos=urgent
	scavenger=$(running -w gpu2 --gres=gpu:8 --qos=scavenger)
	normal=$(running -w gpu3 --gres=gpu:8)

	block 'Move from preempt/qos' 1 >"$SANDBOX/etc/sclass.conf"
	prepare 'Move from preempt/qos' 2
	assert_contains "$(<"$BATS_TEST_TMPDIR/preflight")" $'preempt\n  None.' 'has no mistakes' \
		"$scavenger: running: goes on in main as class low. It can be preempted by high, medium,"
	switch_over
	follow '5. Check' 1
	assert_no_step_failed
	assert_state RUNNING "$scavenger" "$normal"
	running -w gpu2 --gres=gpu:8
	running -w gpu3 --gres=gpu:8 --qos=urgent
	assert_equal "$(job_field "$scavenger" RestartCnt) $(job_field "$normal" RestartCnt)" '1 1'
}

@test "guide: from preempt/partition_prio, running jobs stay preemptible" {
	site_start --conf PreemptType=preempt/partition_prio --conf PreemptMode=REQUEUE \
		--partition 'main Nodes=gpu[1-2] PriorityTier=2 PreemptMode=OFF Default=YES' \
		--partition 'research Nodes=gpu[3-4] PriorityTier=2 PreemptMode=OFF' \
		--partition 'scavenge Nodes=gpu[1-4] PriorityTier=1'
	start_stepper --gres=gpu:4
	scavenger=$(running -p scavenge -w gpu3 --gres=gpu:8)
	queued=$(submit -w gpu1 --gres=gpu:8)

	block 'Move from preempt/partition_prio' 1 >"$SANDBOX/etc/sclass.conf"
	prepare 'Move from preempt/partition_prio' 2
	assert_contains "$(<"$BATS_TEST_TMPDIR/preflight")" $'preempt\n  None.' "$queued: pending: cannot start" \
		"$scavenger: running: goes on in scavenge as class shared-low. It can be preempted"
	switch_over
	follow 'Jobs from before' 2
	follow '5. Check' 1
	assert_no_step_failed
	assert_site_rules_hold
	running -p research -w gpu3 --gres=gpu:8
	assert_equal "$(job_field "$scavenger" RestartCnt)" 1
	assert_state RUNNING "$stepper"
	scancel "$stepper"
	wait_state RUNNING "$queued"
}
