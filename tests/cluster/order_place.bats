#!/usr/bin/env bats
# O2: what sends a high job to the back of the line, and what keeps its place.

load own_queues

setup_file() {
	own_queues_start --conf ReturnToService=0
}

# line_up CLASS [SBATCH OPTION]...: $first, with these, and $second wait for the
# room of $blocker, which only one of them can have.
line_up() {
	blocker=$(running high 8)
	first=$(job "$1" 8 "${@:2}")
	second=$(job high 8)
}

assert_change_loses_the_place() {
	line_up high
	as_user scontrol update job "$first" "$@"
	assert_next "$blocker" "$second" "$first"
}

@test "O2: a job that is held and released at once joins the tail" {
	line_up high
	as_user scontrol hold "$first"
	as_user scontrol release "$first"
	assert_next "$blocker" "$second" "$first"
}

@test "O2: a job submitted on hold waits from its release" {
	line_up high --hold
	as_user scontrol release "$first"
	third=$(job high 8)
	assert_next "$blocker" "$second" "$first"
	assert_next "$second" "$first" "$third"
}

@test "O2: a job raised to high joins the tail" {
	line_up medium
	as_user scontrol update job "$first" QOS=high
	third=$(job high 8)
	assert_next "$blocker" "$second" "$first"
	assert_next "$second" "$first" "$third"
}

@test "O2: a job moved from another queue joins the tail" {
	line_up high -p "$OTHER"
	as_user scontrol update job "$first" Partition="$BASE"
	assert_next "$blocker" "$second" "$first"
}

@test "O2: a change of GPUs joins the tail" {
	assert_change_loses_the_place Gres=gpu:7
}

@test "O2: a change of CPUs joins the tail" {
	assert_change_loses_the_place NumCPUs=4
}

@test "O2: a change of memory joins the tail" {
	assert_change_loses_the_place MinMemoryNode=5000
}

@test "O2: a change of nodes joins the tail" {
	assert_change_loses_the_place ReqNodeList="$NODE1"
}

@test "O2: a change of constraints joins the tail" {
	assert_change_loses_the_place Features=any
}

@test "O2: a change of start time joins the tail" {
	line_up high
	as_user scontrol update job "$first" StartTime=now+1hour
	as_user scontrol update job "$first" StartTime=now
	assert_next "$blocker" "$second" "$first"
}

@test "O2: a change of dependency joins the tail, even to one that is met" {
	line_up high
	as_user scontrol update job "$first" Dependency="after:$blocker"
	wait_both_schedulers
	assert_next "$blocker" "$second" "$first"
}

@test "O2: a job waits from when its dependency is met" {
	gate=$(job low 0 --hold)
	line_up high --dependency="afterany:$gate"
	scancel "$gate"
	wait_both_schedulers
	third=$(job high 8)
	assert_next "$blocker" "$second" "$first"
	assert_next "$second" "$first" "$third"
}

@test "O2: a new name, time limit or comment keeps the place, as does a refused change" {
	line_up high -t 60
	as_user scontrol update job "$first" JobName=renamed TimeLimit=30 Comment=noted
	run ! as_user scontrol update job "$first" Features=nonesuch
	assert_next "$blocker" "$first" "$second"
}

@test "O2: an admin's comment keeps the place" {
	line_up high
	scontrol update job "$first" AdminComment=noted
	assert_next "$blocker" "$first" "$second"
}

@test "O2: a job that its user requeues joins the tail" {
	blocker=$(running high 4)
	first=$(running high 4)
	second=$(job high 8)
	as_user scontrol requeue "$first"
	wait_eligible "$first"
	assert_held_back "$first"
	assert_next "$blocker" "$second" "$first"
}

@test "O2: a job requeued on hold and released joins the tail" {
	blocker=$(running high 4)
	first=$(running high 4)
	second=$(job high 8)
	as_user scontrol requeuehold "$first"
	wait_state PENDING "$first"
	as_user scontrol release "$first"
	wait_eligible "$first"
	assert_held_back "$first"
	assert_next "$blocker" "$second" "$first"
}

@test "O2: a job requeued by a node's failure keeps its place" {
	use_nodes "$NODE1" "$NODE2"
	blocker=$(running high 8 -w "$NODE1")
	first=$(running high 8)
	second=$(job high 8)
	scontrol update NodeName="$NODE2" State=DOWN Reason=test
	wait_eligible "$first"
	assert_next "$blocker" "$first" "$second"
}
