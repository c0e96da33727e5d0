# A line, a claim, a grace and a quota, and whether they survive a command.

load "${BASH_SOURCE[0]%/*}/own_queues"

# The queues are all in slurm.conf, since both events undo `scontrol update`.
start_cluster_to_restart() {
	local base=AllowQos=high,medium,low
	cluster_start --nodes 'n[1-6]' --nodes 'n7 Gres=gpu:a100:8' \
		--conf "$LONG_REQUEUE_DELAY" \
		--partition "line Nodes=n1 $base" \
		--partition "patient Nodes=n[2-3] $base GraceTime=600" \
		--partition "rival Nodes=n2 $base" \
		--partition "brief Nodes=n4 $base GraceTime=8" \
		--partition "capped Nodes=n[5-6] $base" \
		--partition "typed Nodes=n7 $base" \
		--sclass 'Queue=capped GPUs=8' "$@"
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
