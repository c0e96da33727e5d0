#!/usr/bin/env bats
# Nodes that belong to one user or one MCS label for as long as a job runs there.

load agreement

setup_file() {
	own_queues_start --conf "$LONG_REQUEUE_DELAY" --conf MCSPlugin=mcs/account \
		--conf MCSParameters=enforced,ondemandselect
	add_accounts red,blue
	wait_accounts blue
}

@test "P1: --exclusive=user does not shield a job from another user's" {
	needs_root
	victim=$(running shared-low 1 --exclusive=user)
	assert_preempts "$(by_other job high 8)" "$victim"
}

@test "P1, V3: a user's jobs all leave a node that is theirs, though GPUs are idle" {
	needs_root
	fill low '1 --exclusive=user' '1 --exclusive=user'
	assert_preempts "$(by_other job high 1)" "${FILLED[@]}"
}

@test "P1, V3: a job with --exclusive=user preempts other users' jobs, and not its own user's" {
	needs_root
	running low 1
	victim=$(by_other running low 1)
	assert_preempts "$(job high 1 --exclusive=user)" "$victim"
}

@test "O1, O3: a job keeps its turn while its node is another user's" {
	needs_root
	blocker=$(running high 1 --exclusive=user)
	head=$(by_other job high 8)
	assert_keeps_turn "$head"
	scancel "$blocker"
	wait_state RUNNING "$head"
}

@test "O1, P2: a job with --exclusive=user waits harmlessly for another user's high job" {
	needs_root
	blocker=$(by_other running high 1)
	victim=$(by_other running low 1)
	head=$(job high 1 --exclusive=user)
	assert_keeps_turn "$head"
	scancel "$blocker"
	assert_preempts "$head" "$victim"
}

@test "P1: a queue with ExclusiveUser preempts another user's job" {
	needs_root
	set_queue "$BASE" ExclusiveUser=YES
	victim=$(running low 1)
	assert_preempts "$(by_other job high 1)" "$victim"
}

@test "P3: a victim's user does not keep the node with a new job" {
	needs_root
	set_queue "$BASE" GraceTime=600
	victim=$(by_other running low 1)
	preemptor=$(job high 1 --exclusive=user)
	wait_victims "$victim"
	rival=$(by_other job high 1 -p "$OTHER" -t 1)
	assert_held_back "$rival"
	assert_next "$victim" "$preemptor" "$rival"
}

@test "P1: --exclusive=mcs does not shield a job from one with another label" {
	victim=$(running shared-low 1 -A red --exclusive=mcs)
	assert_preempts "$(job high 1 -A blue)" "$victim"
}

@test "P1: a job with --exclusive=mcs preempts one with another label" {
	victim=$(running low 1 -A red)
	assert_preempts "$(job high 1 -A blue --exclusive=mcs)" "$victim"
}

@test "O1, O3: a job keeps its turn while its node has another label" {
	blocker=$(running high 1 -A red --exclusive=mcs)
	head=$(job high 8 -A blue)
	assert_keeps_turn "$head" -A red --exclusive=mcs
	scancel "$blocker"
	wait_state RUNNING "$head"
}
