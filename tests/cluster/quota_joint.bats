#!/usr/bin/env bats
# A4. In each test, $BASE and $OTHER have 12 GPUs together, and $BASE 8 of high work.

load agreement

setup_file() {
	local number lines=()
	for ((number = 1; number <= ${#BATS_TEST_NAMES[@]}; number++)); do
		lines+=(--sclass "Queue=base$number,other$number GPUs=12" --sclass "Queue=base$number Class=high GPUs=8")
	done
	own_queues_start --conf "$LONG_REQUEUE_DELAY" "${lines[@]}"
}

setup() {
	own_queues_setup
	use_nodes "$NODE1" "$NODE2"
}

@test "A4: two queues share one quota, and others do not count" {
	running shared-low 1
	blocker=$(running medium 8 -p "$OTHER")
	running medium 4
	over=$(job medium 1)
	assert_waits_harmlessly "$over"
	wait_reason "$over" quota
	scancel "$blocker"
	wait_state RUNNING "$over"
}

@test "A4, P1: room in a joint quota is made in the job's own queue alone" {
	theirs=$(running low 8 -p "$OTHER")
	ours=$(running low 4)
	assert_preempts "$(job high 4)" "$ours"
	over=$(job high 4)
	assert_held_back "$over"
	assert_victims "$ours"
	assert_next "$theirs" "$over" "$(job low 8 -p "$OTHER")"
}

@test "A4, P3: a claim keeps its room in a joint quota from the other queue" {
	set_queue "$BASE" GraceTime=600
	victim=$(running low 8)
	preemptor=$(job medium 6 -N2)
	wait_victims "$victim"
	rival=$(job high 1 -p "$OTHER")
	assert_held_back "$rival"
	assert_next "$victim" "$preemptor" "$rival"
}

@test "A4: a job that waits for its class's quota keeps its turn, and holds no lower class back" {
	blocker=$(running high 6)
	first=$(job high 8)
	second=$(job high 1)
	fill low 2 2
	assert_waits_harmlessly "$first" "$second"
	wait_reason "$first" quota
	scancel "${FILLED[@]}"
	assert_next "$blocker" "$first" "$second"
}

@test "A4: a class's quota holds for a range of nodes, and for that queue alone" {
	assert_equal "$(job_field "$(running high 5 -N1-2)" NumNodes)" 1
	running high 7 -p "$OTHER"
}

@test "A4: a job that exceeds any of its quotas by itself is refused" {
	run ! job high 5 -N2
	assert_contains "$output" "needs 10 GPUs, and the quota is 8"
	run ! job low 7 -N2 -p "$OTHER"
	assert_contains "$output" "needs 14 GPUs, and the quota is 12"
	running medium 5 -N2
}
