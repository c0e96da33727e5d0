#!/usr/bin/env bats
# O1: high jobs start in the order in which they began to wait, on every path.

load own_queues

setup_file() {
	own_queues_start --conf PriorityType=priority/multifactor \
		--conf PriorityWeightFairshare=100000 --conf PriorityFlags=NO_FAIR_TREE
}

# Leaves 4 GPUs idle, and $head waiting for 6.
block_the_queue() {
	blocker=$(running high 4 -t 60)
	head=$(job high 6 -t 60)
}

@test "O1: of jobs for 4, 6 and 2 of 8 GPUs, only the first starts" {
	set_queue "$BASE" State=DOWN
	a=$(job high 4) b=$(job high 6) c=$(job high 2)
	set_queue "$BASE" State=UP
	wait_state RUNNING "$a"
	assert_held_back "$b" "$c"
	scancel "$a"
	wait_state RUNNING "$b" "$c"
}

@test "O1: backfill does not start a short job that fits, even one without GPUs" {
	block_the_queue
	short=$(job high 2 -t 1)
	no_gpus=$(job high 0 -t 1)
	assert_held_back "$short" "$no_gpus"
	assert_contains "$(job_field "$short" system_comment)" turn "=$head"
	scancel "$head"
	wait_state RUNNING "$short" "$no_gpus"
}

@test "O1: a job waits its turn even for a node that the first does not want" {
	use_nodes "$NODE1" "$NODE2"
	running high 8 -w "$NODE1"
	head=$(job high 8 -w "$NODE1")
	later=$(job high 1 -w "$NODE2" -t 1)
	assert_held_back "$later"
	scancel "$head"
	wait_state RUNNING "$later"
}

@test "O1: nice, scontrol top and an admin's priority do not change the order" {
	blocker=$(running high 8)
	first=$(job high 8 --nice=10000)
	second=$(job high 8)
	third=$(job high 8)
	scontrol top "$second"
	scontrol update job "$third" Priority=4000000000
	assert_next "$blocker" "$first" "$second"
	assert_next "$first" "$second" "$third"
}

@test "O1: fair share does not change the order" {
	sacctmgr -i add account shareless fairshare=0
	sacctmgr -i add user "$SANDBOX_USER" account=shareless
	wait_until job high 0 -A shareless --hold
	blocker=$(running high 8)
	first=$(job high 8 -A shareless)
	second=$(job high 8)
	(($(job_field "$second" PriorityLong) > $(job_field "$first" PriorityLong)))
	assert_next "$blocker" "$first" "$second"
}

two_wait_behind() {
	[[ $(own_jobs -t PENDING -o %A | grep -cvx "$1") == 2 ]]
}

@test "O1: srun and salloc wait their turn" {
	block_the_queue
	small=(-p "$BASE" --qos=high --gres=gpu:1 -t 1)
	run ! as_user srun "${small[@]}" --immediate true
	as_user srun "${small[@]}" true 3>&- &
	srun=$!
	as_user salloc "${small[@]}" true 3>&- &
	salloc=$!
	wait_until two_wait_behind "$head"
	wait_both_schedulers
	two_wait_behind "$head"
	scancel "$blocker"
	wait "$srun"
	wait "$salloc"
}

@test "O1: an array's tasks go by index, and all before a later job" {
	running high 4
	array=$(job high 3 --array=0-2)
	later=$(job high 1 -t 1)
	wait_state RUNNING "${array}_0"
	assert_next "${array}_0" "${array}_1" "${array}_2"
	assert_held_back "$later"
	scancel "${array}_1"
	wait_state RUNNING "${array}_2" "$later"
}

@test "O1: no task of an array overtakes an older job" {
	block_the_queue
	array=$(job high 1 --array=0-1 -t 1)
	assert_held_back "$array"
	scancel "$blocker"
	wait_state RUNNING "$head" "$array"
}

@test "O1: a heterogeneous job holds later jobs back, and starts whole" {
	use_nodes "$NODE1" "$NODE2"
	blocker=$(running high 4)
	het=$(het_job high 6 6)
	later=$(job high 2 -t 1)
	assert_held_back "$het" "$later"
	scancel "$blocker"
	wait_state RUNNING "$het" "$later"
	assert_victims
}

@test "O1: no component of a heterogeneous job overtakes an older job" {
	use_nodes "$NODE1" "$NODE2"
	running high 4
	head=$(job high 6 -N2)
	het=$(het_job high 1 1 -t 1)
	assert_waits_harmlessly "$het"
	scancel "$head"
	wait_state RUNNING "$het"
}

@test "O1: a job in two queues holds later jobs back in both" {
	set_queue "$OTHER" Nodes="$NODE2"
	running high 4
	blocker=$(running high 4 -p "$OTHER")
	both=$(job high 6 -p "$BASE,$OTHER")
	here=$(job high 2 -t 1)
	there=$(job high 2 -t 1 -p "$OTHER")
	assert_held_back "$here" "$there"
	scancel "$blocker"
	wait_state RUNNING "$both" "$here" "$there"
}

@test "O1: a job in two queues starts in the one where it is first" {
	set_queue "$OTHER" Nodes="$NODE2"
	block_the_queue
	both=$(running high 2 -p "$BASE,$OTHER")
	assert_equal "$(job_field "$both" NodeList)" "$NODE2"
}

@test "O1: a burst of submissions starts in the order of its job ids" {
	blocker=$(running high 8)
	mapfile -t ids < <(
		for nice in {16..1}; do job high 1 --nice=$((nice * 100)) & done | sort -n
	)
	assert_equal "${#ids[@]}" 16
	scancel "$blocker"
	wait_state RUNNING "${ids[@]:0:8}"
	assert_next "${ids[0]}" "${ids[8]}" "${ids[9]}"
}

@test "O1: a reservation has a line of its own" {
	use_nodes "$NODE1" "$NODE2"
	reserve "$NODE2"
	block_the_queue
	running high 4 --reservation="$BASE"
	inside_head=$(job high 6 --reservation="$BASE")
	inside_later=$(job high 2 -t 1 --reservation="$BASE")
	scancel "$head"
	running high 2
	assert_held_back "$inside_later"
	scancel "$inside_head"
	wait_state RUNNING "$inside_later"
}
