#!/usr/bin/env bats
# P1, P2 and P5: who is preempted, and that nobody is preempted in vain.

load own_queues

setup_file() {
	own_queues_start --conf "$LONG_REQUEUE_DELAY" --conf Licenses=scarce:1 \
		--conf AccountingStorageEnforce=qos,limits \
		--sclass 'Class=low QOS=low,exempt,briefly-exempt'
	sacctmgr -i add account one-at-a-time
	sacctmgr -i add user "$SANDBOX_USER" account=one-at-a-time MaxJobs=1
	sacctmgr -i add qos exempt PreemptExemptTime=01:00:00
	sacctmgr -i add qos briefly-exempt PreemptExemptTime=00:00:05
	sacctmgr -i modify user "$SANDBOX_USER" set qos+=exempt,briefly-exempt
	sacctmgr -i add account capped GrpTRES=gres/gpu=8
	sacctmgr -i add user "$SANDBOX_USER" account=capped
	wait_until as_user sbatch --test-only -p "$BASE" -A capped --wrap true
}

@test "P1: each class preempts the one below it" {
	stopped=()
	victim=$(running shared-cluster 8)
	for class in shared-low shared-medium low medium high; do
		stopped+=("$victim")
		victim=$(job "$class" 8)
		assert_preempts "$victim" "${stopped[@]}"
	done
}

@test "P1: equals never preempt each other" {
	running medium 8
	assert_waits_harmlessly "$(job medium 8)" "$(job low 8)"
}

@test "P1: one base queue never preempts another, and shared work never preempts base work" {
	running low 8 -p "$OTHER"
	assert_waits_harmlessly "$(job high 8)" "$(job shared-medium 8)"
}

@test "P1: a job in two queues preempts in the one that has a victim" {
	set_queue "$OTHER" Nodes="$NODE2"
	running high 8
	victim=$(running low 8 -p "$OTHER")
	assert_preempts "$(job high 8 -p "$BASE,$OTHER")" "$victim"
}

@test "P1: a job that was submitted to two queues belongs to the one that it runs in" {
	set_queue "$OTHER" State=DOWN
	victim=$(running low 8 -p "$OTHER,$BASE")
	set_queue "$OTHER" State=UP
	stranger=$(job high 8 -p "$OTHER")
	assert_waits_harmlessly "$stranger"
	assert_preempts "$(job high 8)" "$victim"
}

@test "P1: srun and salloc preempt" {
	first=$(running low 4)
	second=$(running medium 4)
	as_user salloc -p "$BASE" --qos=high --gres=gpu:4 --no-shell
	assert_victims "$first"
	as_user srun -p "$BASE" --qos=high --gres=gpu:4 true
	assert_victims "$first" "$second"
}

@test "P1: a job whose queue has PreemptMode=OFF is passed over" {
	set_queue "$SHARED" PreemptMode=OFF
	running shared-low 4
	victim=$(running medium 4)
	assert_preempts "$(job high 4)" "$victim"
}

@test "P1: a reservation's job preempts inside it, and no job from outside does" {
	use_nodes "$NODE1" "$NODE2"
	reserve "$NODE2"
	running high 8
	victim=$(running low 8 --reservation="$BASE")
	assert_waits_harmlessly "$(job high 8)"
	assert_preempts "$(job high 8 --reservation="$BASE")" "$victim"
}

@test "P1: a reservation's owner gets its nodes back from a borrower of any class" {
	reserve "$NODE1" MaxStartDelay=10
	borrower=$(running high 8 --signal=R:USR1@1)
	assert_preempts "$(job low 8 --reservation="$BASE")" "$borrower"
}

@test "P1: a job is not preempted within its PreemptExemptTime" {
	set_queue "$BASE" AllowQos=high,medium,low,exempt
	running low 4 --qos=exempt
	victim=$(running medium 4)
	large=$(job high 8)
	assert_waits_harmlessly "$large"
	scancel "$large"
	assert_preempts "$(job high 4)" "$victim"
}

@test "P1: a job is preempted once its PreemptExemptTime is over" {
	set_queue "$BASE" AllowQos=high,medium,low,briefly-exempt
	victim=$(running low 8 --qos=briefly-exempt)
	assert_preempts "$(job high 8)" "$victim"
	(($(preempted_runs "$victim" elapsedraw) >= 5))
}

@test "P2: nobody is preempted for a job that would still not fit" {
	use_nodes "$NODE1" "$NODE2"
	fill low "8 -w $NODE1" "7 -w $NODE2"
	blocker=$(running high 1)
	preemptor=$(job high 8 -N2)
	assert_waits_harmlessly "$preemptor"
	scancel "$blocker"
	assert_preempts "$preemptor" "${FILLED[@]}"
}

@test "P2: nobody is preempted for a job that would still lack memory" {
	running high 0 --mem=40000
	running low 8
	assert_waits_harmlessly "$(job high 8 --mem=30000)"
}

@test "P2: nobody is preempted for a job that lacks a license" {
	running high 0 --licenses=scarce
	running low 8
	assert_waits_harmlessly "$(job high 8 --licenses=scarce)"
}

@test "P2: nobody is preempted for a job that its account's limit would stop" {
	running high 4 -A capped
	running low 4
	use_nodes "$NODE1" "$NODE2"
	running low 8
	assert_waits_harmlessly "$(job high 8 -A capped)" "$(job high 1 --exclusive -A capped)"
}

@test "P2: nobody is preempted for a job whose turn it is not" {
	running high 4
	victim=$(running low 4)
	head=$(job high 8)
	second=$(job high 4)
	assert_waits_harmlessly "$second" "$(job medium 4)"
	scancel "$head"
	assert_preempts "$second" "$victim"
}

@test "P2: idle GPUs are used before anybody is preempted" {
	use_nodes "$NODE1" "$NODE2"
	running shared-cluster 8 -w "$NODE1"
	running low 4
	assert_preempts "$(job high 4)"
}

@test "P2: each task of an array preempts only what it needs" {
	fill low 2 2 2 2
	assert_preempts_some "$(job high 2 --array=0-2)" 3 "${FILLED[@]}"
}

@test "P2: a heterogeneous job preempts for all of its components, or for none" {
	use_nodes "$NODE1" "$NODE2"
	fill low "8 -w $NODE1" "4 -w $NODE2"
	blocker=$(running high 4)
	het=$(het_job high 8 8)
	assert_waits_harmlessly "$het"
	scancel "$blocker"
	assert_preempts "$het" "${FILLED[@]}"
}

@test "P5: a job on two nodes is one victim, and frees both" {
	use_nodes "$NODE1" "$NODE2"
	victim=$(running low 8 -N2)
	assert_preempts "$(job high 1 -w "$NODE1")" "$victim"
	assert_preempts "$(job high 8 -w "$NODE2")" "$victim"
}

@test "P5: a heterogeneous job is preempted whole, whichever component is in the way" {
	use_nodes "$NODE1" "$NODE2"
	het=$(het_job low 8 8 -w "$NODE1")
	wait_state RUNNING "$het"
	mapfile -t components < <(own_jobs -o %A)
	assert_preempts "$(job high 1 -w "$NODE2")" "${components[@]}"
	wait_state PENDING "$het"
}

@test "P5: an array's tasks are victims one by one" {
	array=$(running low 2 --array=0-3)
	mapfile -t tasks < <(own_jobs -j "$array" -o %A)
	assert_preempts_some "$(job high 2)" 1 "${tasks[@]}"
}

has_victim() {
	[[ $(victims) ]]
}

@test "P2: of two jobs that one limit has room for, only one preempts" {
	set_queue "$BASE" GraceTime=600
	fill low 4 4
	first=$(job medium 4 -A one-at-a-time)
	wait_until has_victim
	victim=$(victims)
	second=$(job medium 4 -A one-at-a-time)
	assert_held_back "$first" "$second"
	scancel "$victim"
	assert_preempts "$first" "$victim"
}
