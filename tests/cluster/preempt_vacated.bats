#!/usr/bin/env bats
# P2: nobody is stopped for room that a job is leaving anyway.

load own_queues
load slow_epilog

# A node counts as down once it has been completing for longer than KillWait.
setup_file() {
	start_with_slow_epilog --conf KillWait=600
}

@test "P2: a job waits for GPUs that are being vacated, and preempts nobody" {
	use_nodes "$NODE1" "$NODE2"
	leaving=$(running high 8)
	running low 8
	touch "slow-$leaving"
	scancel "$leaving"
	wait_state COMPLETING "$leaving"
	preemptor=$(job high 8)
	assert_waits_harmlessly "$preemptor"
	rm "slow-$leaving"
	assert_preempts "$preemptor"
}

@test "P2: nor does it preempt beside the job that is leaving" {
	leaving=$(running high 2)
	running low 6
	touch "slow-$leaving"
	scancel "$leaving"
	wait_state COMPLETING "$leaving"
	preemptor=$(job high 2)
	assert_waits_harmlessly "$preemptor"
	rm "slow-$leaving"
	assert_preempts "$preemptor"
}
