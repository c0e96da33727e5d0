#!/usr/bin/env bats
# Order, claims, graces and quotas outlive a reconfigure and a restart of slurmctld.
# shellcheck disable=SC2034  # own_queues.bash reads $BASE

load restarts
load command
load slow_epilog

setup_file() {
	write_slow_epilog
	start_cluster_to_restart --etc "$BATS_FILE_TMPDIR/etc" --conf Epilog=@DIR@/etc/epilog \
		--partition 'pair Nodes=n[5-6] AllowQos=high,medium,low'
}

@test "O2, P3, P4, A1: a line, a claim, a grace and a quota survive a reconfigure" {
	assert_all_survives reconfigure
}

@test "O2, P3, P4, A1: a line, a claim, a grace and a quota survive a restart" {
	assert_all_survives daemon restart slurmctld
}

@test "P3, O3: after a restart a claim is in the queue where it was made" {
	BASE=line
	running high 4
	job high 8
	BASE=patient
	running medium 8 -w n3
	slow=$(running low 8)
	claimant=$(job medium 4 -p line,patient)
	wait_victims "$slow"
	daemon restart slurmctld
	wait_until is_heard_of n1
	assert_held_back "$claimant"
	scancel "$slow"
	wait_state RUNNING "$claimant"
	assert_equal "$(job_field "$claimant" NodeList)" n2
}

@test "P2, P3: a node that is late after a restart costs no claim and no second victim" {
	make_a_claim
	daemon stop slurmctld
	kill -STOP "$(daemon pid n2)"
	daemon start slurmctld
	wait_until is_heard_of n3
	wait_scheduler
	kill -CONT "$(daemon pid n2)"
	wait_until is_heard_of n2
	wait_both_schedulers
	assert_victims "$slow"
	assert_the_claim_is_kept
}

@test "P3, A3: a victim that is completing at a restart keeps its claim's node, and its one record" {
	BASE=pair OWN_QUEUES=pair
	stuck=$(running high 8 -w n5)
	victim=$(running low 8 -w n6)
	touch "slow-$stuck" "slow-$victim"
	claimant=$(job medium 8)
	wait_reason "$claimant" victims "$victim"
	scancel "$stuck"
	wait_state COMPLETING "$stuck" "$victim"
	log_mark
	daemon restart slurmctld
	wait_until is_heard_of n5
	wait_until is_heard_of n6
	wait_scheduler
	rm "slow-$victim"
	wait_state RUNNING "$claimant"
	rm "slow-$stuck"
	run ! log_has "JobId=$victim has left"
	assert_equal "$(preempted_runs "$victim" nodelist)" n6
}

# Stock Slurm offers a node once a job has left it, registered or not.
start_just_after_a_restart() {
	as_user salloc --no-shell -J "$SBATCH_JOB_NAME" -p "$1" --gres=gpu:1
	ending=$(squeue -h -o %i)
	daemon restart slurmctld
	scancel "$ending"
	wait_until no_jobs
	as_user salloc --no-shell -J "$SBATCH_JOB_NAME" -p "$1" --gres=gpu:2
	started=$(scontrol -d show job "$(squeue -h -o %i)")
}

@test "A3: a job that starts just after a restart gets its GPUs" {
	start_just_after_a_restart line
	assert_contains "$started" "GRES=gpu:2(IDX:"
}

@test "A3: a job that starts just after a restart gets its typed GPUs" {
	start_just_after_a_restart typed
	assert_contains "$started" "GRES=gpu:a100:2(IDX:"
}

# Some releases skip the rest of the requeue, and the next run is still a victim.
@test "P4: a victim whose node goes down before it has left is requeued afresh" {
	BASE=typed
	wait_until is_heard_of n7
	# A launch that fails would mark the node as silent, and so as of no use.
	victim=$(job low 8 --wrap 'touch launched; exec sleep 3600')
	wait_until test -e launched
	daemon kill n7
	job high 8
	wait_log "preempted JobId=$victim has been requeued"
	scontrol update NodeName=n7 State=DOWN Reason=dead
	wait_log "Requeuing JobId=$victim"
	daemon start n7
	run ! job_time "$victim" PreemptTime
}

set_quota() {
	echo "Queue=capped GPUs=$1" >"$SANDBOX/etc/sclass.conf"
	reconfigure
}

@test "A1: lowering a quota stops nobody, and raising it starts those who waited" {
	BASE=capped
	fill low 4 4
	set_quota 2
	waiting=$(job low 2)
	assert_waits_harmlessly "$waiting"
	running low 0
	set_quota 10
	wait_state RUNNING "$waiting" "${FILLED[@]}"
}
