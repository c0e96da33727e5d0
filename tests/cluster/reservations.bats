#!/usr/bin/env bats
# Reservations: which nodes a job could use, and when.

load agreement

# A magnetic reservation draws in the jobs of its account from every test.
setup_file() {
	own_queues_start --conf "$LONG_REQUEUE_DELAY" --nodes 'typed Gres=gpu:a100:8'
	add_accounts magnet1,magnet2,magnet3,magnet4
	wait_accounts magnet4
}

@test "P2: a job takes the idle node of its magnetic reservation, and preempts nobody" {
	use_nodes "$NODE1" "$NODE2"
	reserve "$NODE2" Accounts=magnet1 Flags=MAGNETIC
	running low 8
	assert_preempts "$(job high 8 -A magnet1 -t 10)"
}

@test "P1: a job preempts in its magnetic reservation" {
	use_nodes "$NODE1" "$NODE2"
	reserve "$NODE2" Accounts=magnet2 Flags=MAGNETIC
	running high 8
	victim=$(running low 8 -A magnet2 -t 10)
	assert_preempts "$(job high 8 -A magnet2 -t 10)" "$victim"
}

@test "P1: a job whose magnetic reservation is full preempts outside it" {
	use_nodes "$NODE1" "$NODE2"
	reserve "$NODE2" Accounts=magnet3 Flags=MAGNETIC
	victim=$(running low 8)
	running high 8 -A magnet3 -t 10
	assert_preempts "$(job high 8 -A magnet3 -t 10)" "$victim"
}

# Releases differ on whether the reservation takes such a job.
@test "P1: a job that would outlast its magnetic reservation starts, there or outside" {
	use_nodes "$NODE1" "$NODE2"
	reserve "$NODE2" Accounts=magnet4 Flags=MAGNETIC
	running low 8
	running high 8 -A magnet4 -t 7-0
}

@test "P1: a reservation with MaxStartDelay gets its node back from a job of the same class" {
	reserve "$NODE1" MaxStartDelay=10
	borrower=$(running medium 8 --signal=R:TERM@5)
	assert_preempts "$(job medium 8 --reservation="$BASE")" "$borrower"
}

@test "P1, Q2: a classless job gets its node back from one that borrows its reservation" {
	set_queue "$OTHER" AllowQos=ALL
	reserve "$NODE1" MaxStartDelay=10
	borrower=$(running low 8 --signal=R:TERM@5)
	assert_preempts "$(submit -p "$OTHER" --gres=gpu:8 --reservation="$BASE")" "$borrower"
}

@test "P1, Q2: a classless job that borrows a reservation gives the node back" {
	set_queue "$OTHER" AllowQos=ALL
	reserve "$NODE1" MaxStartDelay=10
	borrower=$(submit -p "$OTHER" --gres=gpu:8 --signal=R:TERM@5)
	wait_state RUNNING "$borrower"
	assert_preempts "$(job low 8 --reservation="$BASE")" "$borrower"
}

@test "O1, O3: a job that needs reserved GPUs holds nobody back" {
	needs_slurm 23.11 'reserving GPUs'
	use_nodes "$NODE1" "$NODE2"
	# Slurm 23.11 reserves GPUs on several nodes only with a core on each.
	cores=()
	slurm_at_least 24.05 || cores=(CoreCnt=2)
	reserve "$NODE1,$NODE2" TRESPerNode=gres/gpu=1 "${cores[@]}" "PartitionName=$BASE"
	assert_holds_nobody "$(job high 8)"
}

@test "P1: a job that names a type preempts for GPUs that are reserved without one, as Slurm gives it those" {
	needs_slurm 23.11 'reserving GPUs'
	use_nodes typed
	reserve typed TRESPerNode=gres/gpu=1 "PartitionName=$BASE"
	victim=$(running low 4)
	assert_preempts "$(job high a100:8)" "$victim"
}

@test "O1, P2: a job that needs reserved cores holds back and preempts nobody" {
	reserve "$NODE1" CoreCnt=2 "PartitionName=$BASE"
	running low 4 -c4
	assert_holds_nobody "$(job high 1 -c16)"
}

@test "P1, V3: a job preempts for the cores that are not reserved" {
	reserve "$NODE1" CoreCnt=4 "PartitionName=$BASE"
	fill low '1 -c4' '1 -c4'
	assert_preempts "$(job high 1 -c12)" "${FILLED[@]}"
}

@test "P1: a job whose --time-min ends before a maintenance window preempts and starts" {
	reserve "$NODE1" StartTime=now+30minutes Flags=MAINT
	victim=$(running low 8 -t 20)
	assert_preempts "$(job high 8 -t 120 --time-min=10)" "$victim"
}

@test "O1, P2: a job whose --time-min runs into a maintenance window holds back and preempts nobody" {
	reserve "$NODE1" StartTime=now+30minutes Flags=MAINT
	running low 4 -t 20
	assert_holds_nobody "$(job high 8 -t 120 --time-min=60)"
}

@test "O1, P2: nor does a job with a deadline, whose --time-min backfill does not use" {
	reserve "$NODE1" StartTime=now+30minutes Flags=MAINT
	running low 4 -t 20
	assert_holds_nobody "$(job high 8 -t 120 --time-min=10 --deadline=now+5hours)"
}

reserve_both() {
	use_nodes "$NODE1" "$NODE2"
	reserve "$NODE1"
	BASE=$OTHER reserve "$NODE2"
}

@test "P1: a job with a list of reservations preempts in the one that has a victim" {
	reserve_both
	running high 8 --reservation="$BASE"
	victim=$(running low 8 --reservation="$OTHER")
	assert_preempts "$(job high 8 --reservation="$BASE,$OTHER")" "$victim"
}

@test "P2: a job with a list of reservations takes the idle one, and preempts nobody" {
	reserve_both
	running low 8 --reservation="$BASE"
	assert_preempts "$(job high 8 --reservation="$BASE,$OTHER")"
}

@test "P1: a job whose FLEX reservation is full preempts outside it" {
	use_nodes "$NODE1" "$NODE2"
	reserve "$NODE2" Flags=FLEX
	victim=$(running low 8)
	running high 8 --reservation="$BASE"
	assert_preempts "$(job high 8 --reservation="$BASE")" "$victim"
}

@test "P2: nobody is preempted for a job that would run into a reservation once the grace is over" {
	set_queue "$BASE" GraceTime=600
	victim=$(running low 8)
	reserve "$NODE1" StartTime=now+8minutes Flags=IGNORE_JOBS
	late=$(job high 8 -t 2)
	assert_waits_harmlessly "$late"
	scancel "$victim"
	wait_state RUNNING "$late"
}

@test "P3: a preemptor whose node is reserved during the grace finds another victim" {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$SHARED" GraceTime=600
	first=$(running shared-low 8 -w "$NODE1")
	second=$(running low 8)
	preemptor=$(job high 8)
	wait_victims "$first"
	reserve "$NODE1" Flags=IGNORE_JOBS
	assert_preempts "$preemptor" "$first" "$second"
}

@test "O2: a job whose owner takes it out of a future reservation joins the tail" {
	use_nodes "$NODE1" "$NODE2"
	running high 8 -w "$NODE2" -t 30
	reserve "$NODE2" StartTime=now+1hour
	blocker=$(running high 8)
	parked=$(job high 8 -t 30 --reservation="$BASE")
	waiter=$(job high 8 -t 30)
	assert_held_back "$parked" "$waiter"
	as_user scontrol update job "$parked" ReservationName=
	assert_next "$blocker" "$waiter" "$parked"
}
