#!/usr/bin/env bats
# Order, claims, graces and quotas outlive a reconfigure and a restart of slurmctld.

load own_queues

# The queues are all in slurm.conf, since both events undo `scontrol update`.
setup_file() {
	local base=AllowQos=high,medium,low
	cluster_start --nodes 'n[1-6]' --nodes 'n7 Gres=gpu:a100:8' \
		--conf "$LONG_REQUEUE_DELAY" \
		--partition "line Nodes=n1 $base" \
		--partition "patient Nodes=n[2-3] $base GraceTime=600" \
		--partition "rival Nodes=n2 $base" \
		--partition "brief Nodes=n4 $base GraceTime=8" \
		--partition "capped Nodes=n[5-6] $base" \
		--partition "typed Nodes=n7 $base" \
		--sclass 'Queue=capped GPUs=8'
}

setup() {
	cluster_setup
	export BASE OWN_QUEUES=line,patient,rival,brief,capped,typed
	# Hides the ended jobs of earlier tests.
	export SBATCH_JOB_NAME=test$BATS_TEST_NUMBER SQUEUE_NAMES=test$BATS_TEST_NUMBER
}

teardown() {
	cluster_teardown
}

# $first has the higher job id, but has waited longer than $second.
form_a_line() {
	BASE=line
	blocker=$(running high 4)
	second=$(job high 6 --hold)
	first=$(job high 6 --nice=1000)
	scontrol release "$second"
	small=$(job high 1 -t 1)
}

assert_the_line_is_kept() {
	assert_state PENDING "$small"
	assert_next "$blocker" "$first" "$second"
}

# $claimant has 4 idle GPUs of n2, and waits for the other 4.
make_a_claim() {
	BASE=patient
	slow=$(running low 4 -w n2)
	running medium 8
	claimant=$(job high 8)
	wait_victims "$slow"
	rival=$(job high 4 -p rival -t 1)
	scontrol update job "$rival" Priority=4294967000
}

assert_the_claim_is_kept() {
	assert_state PENDING "$rival"
	assert_next "$slow" "$claimant" "$rival"
}

fill_the_quota() {
	BASE=capped
	running medium 8
	over_quota=$(job medium 1)
}

start_a_grace() {
	BASE=brief
	graced=$(running low 8)
	preemptor=$(job high 8)
	wait_until job_time "$graced" PreemptTime
	due=$(($(job_time "$graced" PreemptTime) + 8))
}

# A grace that ran out while slurmctld was away ends as soon as it is back.
assert_the_grace_ends_on_time() {
	local end back=$1
	end=$(preempted_runs "$graced" end)
	((end >= due && end <= (due > back ? due : back) + 3)) ||
		fail "the grace was due at $due, slurmctld was back at $back, and it ended at $end"
	assert_contains "$(preempted_runs "$graced" admincomment)" "preempted_by=$preemptor" preemptions=1
	wait_state RUNNING "$preemptor"
}

assert_all_survives() {
	local back
	form_a_line
	make_a_claim
	fill_the_quota
	start_a_grace
	"$@"
	back=$EPOCHSECONDS
	wait_both_schedulers
	assert_the_grace_ends_on_time "$back"
	assert_the_line_is_kept
	assert_the_claim_is_kept
	assert_state PENDING "$over_quota"
	assert_victims "$slow" "$graced"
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

is_heard_of() {
	[[ $(scontrol show node "$1") != *SlurmdStartTime=None* ]]
}

# Stock 22.05 offers a node once a job has left it, registered or not.
@test "A3: a job that starts just after a restart gets its typed GPUs" {
	as_user salloc --no-shell -J "$SBATCH_JOB_NAME" -p typed --gres=gpu:1
	ending=$(squeue -h -o %i)
	daemon restart slurmctld
	scancel "$ending"
	wait_until no_jobs
	as_user salloc --no-shell -J "$SBATCH_JOB_NAME" -p typed --gres=gpu:2
	assert_contains "$(scontrol -d show job)" "GRES=gpu:a100:2(IDX:"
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
