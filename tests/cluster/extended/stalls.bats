#!/usr/bin/env bats
# A waiting job that can no longer start stops holding others back, and preempts nobody.

load ../agreement

setup_file() {
	own_queues_start --conf "$LONG_REQUEUE_DELAY" --conf AccountingStorageEnforce=qos,limits,safe \
		--conf Licenses=solver:2,kept:2
	add_accounts "$(seq -s , -f own%g "${#BATS_TEST_NAMES[@]}")"
	wait_accounts "own${#BATS_TEST_NAMES[@]}"
}

# wait_in_line [SBATCH OPTION]...: $head, of the test's own $ACCOUNT, waits for
# $blocker. Once that has gone, it would have to preempt a low job.
wait_in_line() {
	ACCOUNT=own$BATS_TEST_NUMBER
	blocker=$(running high 3 -t 10)
	running low 1 -t 10
	head=$(job high 8 -t 120 -A "$ACCOUNT" "$@")
	[[ ${STOCK-} ]] || wait_reason "$head" resources
}

assert_out_of_line() {
	running high 1 -t 1 && scancel "$blocker" && assert_holds_nobody "$head"
}

limit() {
	sacctmgr -iQ modify account "$ACCOUNT" set "$@"
}

# add_queue_qos KEY=VALUE...
add_queue_qos() {
	sacctmgr -iQ add qos "$BASE" "$@" && wait_until set_queue "$BASE" "QOS=$BASE"
}

@test "O1: its account is denied the queue" {
	wait_in_line
	set_queue "$BASE" "DenyAccounts=$ACCOUNT"
	assert_out_of_line
}

@test "O1: its account loses the class" {
	wait_in_line
	limit qos=normal,medium
	assert_out_of_line
}

@test "O1: its account is blocked with MaxJobs=0" {
	wait_in_line
	limit MaxJobs=0
	assert_out_of_line
}

@test "O1: its account gets a budget that would not last" {
	wait_in_line
	limit GrpTRESMins=gres/gpu=100
	assert_out_of_line
}

@test "O1: its account gets a limit on the GPU-minutes that are running" {
	wait_in_line
	limit GrpTRESRunMins=gres/gpu=100
	assert_out_of_line
}

@test "O1: its account gets a shorter MaxWall" {
	wait_in_line
	limit MaxWall=60
	assert_out_of_line
}

@test "O1: its account gets a limit on memory, and it asks for all of a node's" {
	wait_in_line --mem=0
	limit GrpTRES=mem=1000
	assert_out_of_line
}

@test "O1: its account gets a limit on CPUs, and it asks for them by GPU" {
	wait_in_line --cpus-per-gpu=2
	limit GrpTRES=cpu=8
	assert_out_of_line
}

@test "O1: its account gets a limit on billing, which counts GPUs" {
	set_queue "$BASE" TRESBillingWeights=CPU=1,GRES/gpu=10
	wait_in_line
	limit GrpTRES=billing=50
	assert_out_of_line
}

@test "O1: the queue's QOS gets a limit for each node" {
	wait_in_line
	add_queue_qos MaxTRESPerNode=gres/gpu=4
	assert_out_of_line
}

@test "O1: the queue's MaxTime is lowered" {
	wait_in_line
	set_queue "$BASE" MaxTime=60
	assert_out_of_line
}

@test "O1: the queue's MaxCPUsPerNode is lowered" {
	wait_in_line -c12
	set_queue "$BASE" MaxCPUsPerNode=11
	assert_out_of_line
}

@test "O1: the queue's DefCpuPerGPU grows past what a node has" {
	wait_in_line
	set_queue "$BASE" JobDefaults=DefCpuPerGPU=3
	running high 1 -c1 -t 1
	scancel "$blocker"
	assert_holds_nobody "$head" -c1
}

@test "O1: its node loses the feature" {
	wait_in_line -C first
	scontrol update "NodeName=$NODE1" ActiveFeatures=any
	scontrol update "NodeName=$NODE1" AvailableFeatures=any
	assert_out_of_line
}

@test "O1: its owner asks for more memory than a node has" {
	wait_in_line
	as_user scontrol update job "$head" MinMemoryNode=900000
	assert_out_of_line
}

@test "O1: its owner asks for more disk than a node has" {
	wait_in_line
	as_user scontrol update job "$head" MinTmpDiskNode=900000000
	assert_out_of_line
}

@test "O1: its owner excludes the only node" {
	wait_in_line
	as_user scontrol update job "$head" "ExcNodeList=$NODE1"
	assert_out_of_line
}

@test "O1: its owner asks for a node of another queue" {
	wait_in_line
	as_user scontrol update job "$head" "ReqNodeList=$NODE2"
	assert_out_of_line
}

@test "O1: its owner makes it a singleton beside a running job" {
	running high 0 -J "$BASE"
	wait_in_line
	as_user scontrol update job "$head" "JobName=$BASE" Dependency=singleton
	assert_out_of_line
}

@test "O1: its licenses are reserved for others" {
	wait_in_line --licenses=kept:2
	scontrol create reservation "ReservationName=$BASE" Users=root StartTime=now+30minutes Duration=600 \
		Licenses=kept:1 Flags=LICENSE_ONLY
	assert_out_of_line
}

@test "O1: a daily reservation is made that it would always run into" {
	wait_in_line -t 2-0
	reserve "$NODE1" StartTime=now+5hours Duration=10 Flags=DAILY
	assert_out_of_line
}

@test "O1: a floating reservation is made that it would always run into" {
	wait_in_line
	reserve "$NODE1" StartTime=now+60minutes Duration=100 Flags=TIME_FLOAT
	assert_out_of_line
}

@test "O1: its user is taken off its reservation" {
	reserve "$NODE1" Accounts=users,"own$BATS_TEST_NUMBER"
	export SBATCH_RESERVATION=$BASE
	wait_in_line
	run scontrol update "ReservationName=$BASE" Accounts=users
	[[ $output != *'is in use'* ]] || skip 'this Slurm refuses the change'
	assert_out_of_line
}

@test "O1: one of its two nodes is set to fail" {
	use_nodes "$NODE1" "$NODE2"
	running high 8 -w "$NODE2"
	wait_in_line -N2
	scontrol update "NodeName=$NODE2" State=FAIL Reason=test
	assert_out_of_line
}

@test "O1: a heterogeneous job's components exceed their account's limit only together" {
	use_nodes "$NODE1" "$NODE2"
	ACCOUNT=own$BATS_TEST_NUMBER
	blocker=$(running high 3 -t 10 -w "$NODE1")
	running low 1 -w "$NODE1"
	head=$(SBATCH_ACCOUNT=$ACCOUNT het_job high 8 8)
	limit GrpTRES=gres/gpu=12
	assert_out_of_line
}

@test "O1: a heterogeneous job's components exceed the licenses only together" {
	use_nodes "$NODE1" "$NODE2"
	running high 0 --licenses=solver
	running low 1 -w "$NODE1"
	each=(-p "$BASE" --qos=high --gres=gpu:8 --licenses=solver)
	run submit "${each[@]}" : "${each[@]}"
	[[ $output != *'only on leader'* ]] || skip 'this Slurm gives licenses only to the first component'
	assert_holds_nobody "$output"
}

@test "O1: a heterogeneous job's components both need the same node" {
	use_nodes "$NODE1" "$NODE2"
	running low 1 -w "$NODE1"
	each=(-p "$BASE" --qos=high --gres=gpu:8 -C first)
	assert_holds_nobody "$(submit "${each[@]}" : "${each[@]}")"
}
