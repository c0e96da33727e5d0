#!/usr/bin/env bats
# Nothing that a user asks for or does, and no routine change by an admin, shields a job.

load ../agreement

# The controller's prolog hangs while there is a file named after the job's queue.
setup_file() {
	local etc=$BATS_FILE_TMPDIR/etc
	mkdir "$etc"
	cat >"$etc/prolog" <<-'END'
		#!/bin/sh
		while [ -e "${0%/etc/*}/work/slow-$SLURM_JOB_PARTITION" ]; do /bin/sleep 0.5; done
	END
	chmod +x "$etc/prolog"
	own_queues_start --etc "$etc" --conf "$LONG_REQUEUE_DELAY" --conf PrologSlurmctld=@DIR@/etc/prolog \
		--conf AllowSpecResourcesUsage=YES --conf Licenses=solver:100
}

# assert_not_immune GPUS [SBATCH OPTION]...
assert_not_immune() {
	local victim
	victim=$(running low "$@") && assert_preempts "$(job high 8)" "$victim"
}

is_idle() {
	[[ -z $(own_jobs -w "$1") ]]
}

# First, as Slurm looks at time limits only every 30 s.
@test "P5: the rest of a heterogeneous job is preempted after its first component has ended" {
	use_nodes "$NODE1" "$NODE2"
	each=(-p "$BASE" --qos=low --gres=gpu:8)
	as_user salloc -Q --no-shell "${each[@]}" -w "$NODE1" : "${each[@]}" -w "$NODE2"
	second=$(own_jobs -w "$NODE2" -O JobID: | xargs)
	scontrol update job "$(own_jobs -w "$NODE1" -o %i)" EndTime=now+2
	wait_until is_idle "$NODE1"
	assert_equal "$(own_jobs -t RUNNING -o %N)" "$NODE2"
	running high 8 -w "$NODE2"
	assert_equal "$(own_jobs -t PREEMPTED -O JobID: | xargs)" "$second"
}

@test "P1: --core-spec shields no job" {
	assert_not_immune 1 --core-spec=2
}

@test "P1: --oversubscribe shields no job, where the queue allows it" {
	set_queue "$BASE" OverSubscribe=YES:2
	fill low '4 -c16 --oversubscribe' '4 -c16 --oversubscribe'
	assert_preempts "$(job high 8)" "${FILLED[@]}"
}

@test "P1: a job with --oversubscribe preempts, where the queue allows it" {
	set_queue "$BASE" OverSubscribe=YES:2
	victim=$(running low 8 -c16)
	assert_preempts "$(job high 8 -c16 --oversubscribe)" "$victim"
}

@test "P1: --overcommit, --no-kill, --licenses and --time-min shield no job" {
	assert_not_immune 1 -n64 --overcommit --no-kill --licenses=solver -t 600 --time-min=500
}

@test "P1: a job whose processes are stopped is preempted" {
	victim=$(running low 8 --wrap "touch ready-$BASE; exec sleep 3600")
	wait_until test -e "ready-$BASE"
	as_user scancel --full --signal=STOP "$victim"
	assert_preempts "$(job high 8)" "$victim"
}

@test "P1: a job that its owner has shrunk is preempted, on the node that it kept" {
	use_nodes "$NODE1" "$NODE2"
	victim=$(running low 8 -N2 --wrap "touch ready-$BASE; exec sleep 3600")
	wait_until test -e "ready-$BASE"
	as_user scontrol update job "$victim" NumNodes=1
	assert_preempts "$(job high 8)"
	assert_preempts "$(job high 8)" "$victim"
}

@test "P1: a --no-kill job that has lost a node is preempted on the other" {
	use_nodes "$NODE1" "$NODE2"
	victim=$(running low 8 -N2 --no-kill --wrap "touch ready-$BASE; exec sleep 3600")
	wait_until test -e "ready-$BASE"
	scontrol update "NodeName=$NODE2" State=DOWN Reason=test
	assert_preempts "$(job high 8)" "$victim"
}

@test "P1: a running job that its owner has held is preempted" {
	victim=$(running low 8)
	as_user scontrol hold "$victim"
	assert_preempts "$(job high 8)" "$victim"
}

@test "P1: a running job whose owner has changed its comment, nice and requeue flag is preempted" {
	victim=$(running low 8)
	as_user scontrol update job "$victim" Comment=mine Nice=100 Requeue=0
	assert_preempts "$(job high 8)" "$victim"
}

@test "P1: a job that is still in its prolog is preempted" {
	touch "slow-$SHARED"
	victim=$(job shared-low 8)
	wait_state 'CONFIGURING|RUNNING' "$victim"
	assert_preempts "$(job high 8)" "$victim"
}

@test "P1: a job in a queue that has since been closed is preempted" {
	borrower=$(running shared-low 4)
	lowest=$(running shared-cluster 4)
	set_queue "$SHARED" State=INACTIVE
	set_queue "$WIDE" State=DOWN
	assert_preempts "$(job low 8)" "$borrower" "$lowest"
}

@test "P1: a borrower is preempted on a node that has since left its queue" {
	victim=$(running shared-low 8)
	set_queue "$SHARED" "Nodes=$NODE2"
	assert_preempts "$(job low 8)" "$victim"
}

@test "P1: a job that was suspended and resumed is preempted" {
	victim=$(running low 8 --wrap "touch ready-$BASE; exec sleep 3600")
	wait_until test -e "ready-$BASE"
	scontrol suspend "$victim"
	preemptor=$(job high 8)
	assert_waits_harmlessly "$preemptor"
	scontrol resume "$victim"
	assert_preempts "$preemptor" "$victim"
}

@test "P1: a job in a reservation that has ended is preempted from outside" {
	reserve "$NODE1" Flags=FLEX
	victim=$(running low 8 --reservation="$BASE")
	preemptor=$(job high 8)
	assert_waits_harmlessly "$preemptor"
	scontrol update "ReservationName=$BASE" EndTime=now+2
	assert_preempts "$preemptor" "$victim"
}

@test "P1: a FLEX reservation does not shield its job outside it" {
	use_nodes "$NODE1" "$NODE2"
	reserve "$NODE2" Flags=FLEX
	running high 8 --reservation="$BASE" -w "$NODE2"
	assert_not_immune 8 --reservation="$BASE"
}

@test "P1: a reservation of licenses alone shields no job" {
	scontrol create reservation "ReservationName=$BASE" "Users=$SANDBOX_USER" StartTime=now Duration=600 \
		Licenses=solver:1 Flags=LICENSE_ONLY
	assert_not_immune 8 --reservation="$BASE" --licenses=solver
}

@test "P1: a job with a node that is draining is preempted for its other node" {
	use_nodes "$NODE1" "$NODE2"
	victim=$(running low 8 -N2)
	scontrol update "NodeName=$NODE1" State=DRAIN Reason=test
	assert_preempts "$(job high 8)" "$victim"
}

@test "P1: a job with a node that a reservation has taken is preempted for its other node" {
	use_nodes "$NODE1" "$NODE2"
	victim=$(running low 8 -N2)
	reserve "$NODE1" Flags=MAINT,IGNORE_JOBS
	assert_preempts "$(job high 8)" "$victim"
}

@test "P1: a borrower on a queue with a higher PriorityTier is preempted" {
	set_queue "$SHARED" PriorityTier=10
	victim=$(running shared-low 8 -c16)
	assert_preempts "$(job low 8 -c16)" "$victim"
}

@test "P1: a job past its time limit is preempted, where OverTimeLimit lets it run" {
	set_queue "$BASE" OverTimeLimit=UNLIMITED
	victim=$(running low 8 -t 10)
	scontrol update job "$victim" EndTime=now+2
	wait_until is_past_its EndTime "$victim"
	assert_preempts "$(job high 8)" "$victim"
}

@test "P4: an owner who changes the time limit does not stretch the grace" {
	set_queue "$BASE" GraceTime=5
	victim=$(running low 8 -t 600)
	preemptor=$(job high 8)
	wait_victims "$victim"
	as_user scontrol update job "$victim" TimeLimit=500 || true
	assert_preempts "$preemptor" "$victim"
}

@test "P1: a queue with OverSubscribe=EXCLUSIVE gives and takes whole nodes" {
	set_queue "$SHARED" OverSubscribe=EXCLUSIVE
	victim=$(running shared-low 1)
	assert_preempts "$(job low 1)" "$victim"
}
