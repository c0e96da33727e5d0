#!/usr/bin/env bats
# Which pending jobs are not waiting, and so hold nobody back (O1, O3, O5) and
# preempt nobody (P2).

load own_queues
load command

setup_file() {
	own_queues_start --conf Licenses=scarce:1 --conf AccountingStorageEnforce=qos,limits \
		--conf ReturnToService=0
	sacctmgr -i add account one-job,four-gpus
	sacctmgr -i add user "$SANDBOX_USER" account=one-job MaxJobs=1
	sacctmgr -i add user "$SANDBOX_USER" account=four-gpus
	sacctmgr -i modify account four-gpus set GrpTRES=gres/gpu=4
	wait_until controller_knows_the_limit
}

controller_knows_the_limit() {
	scontrol show assoc_mgr flags=assoc accounts=four-gpus | grep -F gres/gpu=4
}

# The job wants more of $NODE1 than is idle, and later jobs of every kind start there.
assert_holds_nobody_back() {
	local class small=()
	for class in shared-low low high; do
		small+=("$(running "$class" 1 -w "$NODE1" -t 1)")
	done
	wait_scheduler
	assert_state RUNNING "${small[@]}"
	assert_state PENDING "$1"
	assert_victims
}

@test "O1, O3: a held job holds nobody back" {
	running low 4
	assert_holds_nobody_back "$(job high 8 --hold)"
}

@test "O1, O3: a job that is held while it waits stops holding others back" {
	running high 4
	head=$(job high 8)
	later=$(job high 1 -t 1)
	assert_held_back "$later"
	as_user scontrol hold "$head"
	wait_state RUNNING "$later"
	assert_holds_nobody_back "$head"
}

@test "O1, O3: a job with an open dependency holds nobody back" {
	first=$(running low 4)
	assert_holds_nobody_back "$(job high 8 --dependency="afterok:$first")"
}

@test "O1, O3: a job with a future start time holds nobody back" {
	running low 4
	assert_holds_nobody_back "$(job high 8 --begin=now+1hour)"
}

@test "O1, O3: a job that lacks a license holds nobody back" {
	running high 4 --licenses=scarce
	assert_holds_nobody_back "$(job high 8 --licenses=scarce)"
}

@test "O1, O3: an array at its throttle holds nobody back" {
	array=$(job high 5 --array=0-3%1)
	wait_state RUNNING "${array}_0"
	assert_holds_nobody_back "${array}_1"
}

@test "O1, O3: a job at its user's limit of jobs holds nobody back" {
	running high 4 -A one-job
	assert_holds_nobody_back "$(job high 8 -A one-job)"
}

@test "O1, O3: a job at its account's limit of GPUs holds nobody back" {
	running high 4 -A four-gpus
	assert_holds_nobody_back "$(job high 4 -A four-gpus)"
}

@test "O1, O3: a job that is larger than its queue holds nobody back" {
	running low 4
	# Slurm 24.11 refuses a job that is too large when it is submitted.
	use_nodes "$NODE1" "$NODE2"
	large=$(job high 8 -N2 --hold)
	use_nodes "$NODE1"
	scontrol release "$large"
	assert_holds_nobody_back "$large"
}

@test "O1, O3: a job that is longer than its queue allows holds nobody back" {
	set_queue "$BASE" MaxTime=60
	running low 4
	assert_holds_nobody_back "$(job high 8 -t 120)"
}

# A node that is resumed counts as silent until it has registered again.
is_idle() {
	[[ $(sinfo -hN -n "$1" -o %t | sort -u) =~ ^(idle|plnd)-?$ ]]
}

@test "O1, O3: a job that needs a drained node holds nobody back, until it returns" {
	use_nodes "$NODE1" "$NODE2"
	scontrol update NodeName="$NODE2" State=DRAIN Reason=test
	running high 4
	stuck=$(job high 8 -N2)
	assert_holds_nobody_back "$stuck"
	scontrol update NodeName="$NODE2" State=RESUME
	wait_until is_idle "$NODE2"
	assert_held_back "$(job high 1 -t 1)"
}

@test "O1, O3: a job whose node goes down stops holding others back" {
	use_nodes "$NODE1" "$NODE2"
	running high 4 -w "$NODE1"
	stuck=$(job high 8 -N2)
	later=$(job high 1 -t 1 -w "$NODE1")
	assert_held_back "$later"
	scontrol update NodeName="$NODE2" State=DOWN Reason=test
	wait_state RUNNING "$later"
	assert_holds_nobody_back "$stuck"
}

@test "O1, O3: a job that needs a node reserved for others holds nobody back" {
	use_nodes "$NODE1" "$NODE2"
	reserve "$NODE2"
	running low 4
	assert_holds_nobody_back "$(job high 8 -N2)"
}

@test "O1, O3: a job that would run into a maintenance window holds nobody back" {
	reserve "$NODE1" StartTime=now+1hour Flags=MAINT
	running low 4 -t 30
	assert_holds_nobody_back "$(job high 8 -t 120)"
}

@test "O1, O3: the reason is the reservation, however a job asks for the reserved node" {
	use_nodes "$NODE1" "$NODE2"
	reserve "$NODE2" StartTime=now+1hour Flags=MAINT
	wait_reason "$(job high 8 -N2)" reservation
	wait_reason "$(job high 0 --gpus=16)" reservation
	wait_reason "$(job high 0 --ntasks=32)" reservation
	wait_reason "$(het_job high 8 8)" reservation
}

@test "O1, O3: the reason is not the reservation if the job could not run without it" {
	use_nodes "$NODE1" "$NODE2"
	reserve "$NODE1"
	scontrol update NodeName="$NODE2" State=DRAIN Reason=test
	wait_reason "$(job high 0 --gpus=16)" impossible
	wait_reason "$(het_job high 8 8)" impossible
}

@test "O1, O3: a heterogeneous job that cannot fit as a whole holds nobody back" {
	running low 4
	assert_holds_nobody_back "$(het_job high 8 8)"
}

@test "O1, O3: a heterogeneous job with one component held holds nobody back" {
	use_nodes "$NODE1" "$NODE2"
	running high 4 -w "$NODE1"
	het=$(het_job high 8 8)
	as_user scontrol hold "$het+1"
	assert_holds_nobody_back "$het"
}

@test "O5: a job in a queue that is down holds no borrower back" {
	running high 4
	stuck=$(job high 8)
	set_queue "$BASE" State=DOWN
	running shared-low 1
	assert_state PENDING "$stuck"
}
