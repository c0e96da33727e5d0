#!/usr/bin/env bats
# Limits, licenses and deadlines count as Slurm counts them, with claims included.

load agreement

# Limits hold across the cluster, so no two tests share an account, a QOS with
# a limit or a license.
setup_file() {
	own_queues_start --conf AccountingStorageEnforce=qos,limits --conf Licenses=plenty:100,pair:2,taken:1,spare:1
	sacctmgr -iQ add qos two-each MaxJobsPerUser=2
	sacctmgr -iQ add qos node-each,node-for-all MaxTRESPerAccount=gres/gpu=8
	sacctmgr -iQ add account family GrpTRES=gres/gpu=8
	add_accounts brother,sister Parent=family
	add_accounts one-node,claimed GrpTRES=gres/gpu=8
	add_accounts half-node,too-small GrpTRES=gres/gpu=4
	add_accounts red,blue
	wait_accounts blue
}

# claim GPUS [SBATCH OPTION]...: $preemptor waits for $victim to leave $NODE1.
# $NODE2 is idle.
claim() {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$SHARED" GraceTime=600
	victim=$(running shared-low 8 -w "$NODE1")
	preemptor=$(job medium "$@" -w "$NODE1")
	wait_victims "$victim"
}

assert_claim_is_met() {
	scancel "$victim"
	assert_preempts "$preemptor" "$victim"
}

# Two victims on two nodes, each with a long grace.
fill_both_nodes() {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$SHARED" GraceTime=600
	fill shared-low 8 8
}

@test "P3: a claim on one license of 100 leaves the others free" {
	claim 8 --licenses=plenty:1
	running medium 1 -w "$NODE2" --licenses=plenty:99
	assert_claim_is_met
}

@test "P3: a claim keeps the license that it needs" {
	claim 8 --licenses=pair:1
	assert_held_back "$(job high 1 -p "$OTHER" -w "$NODE2" -t 1 --licenses=pair:2)"
	assert_claim_is_met
}

@test "P3: a claim under one account is not charged to its user's other account" {
	claim 8
	running medium 8 -w "$NODE2" -A one-node
	assert_claim_is_met
}

@test "P3: a claim keeps its room in its account's limit" {
	claim 8 -A claimed
	assert_held_back "$(job medium 1 -p "$OTHER" -w "$NODE2" -t 1 -A claimed)"
	assert_claim_is_met
}

@test "P3: other users' jobs do not count toward MaxJobsPerUser" {
	needs_root
	set_queue "$BASE" QOS=two-each
	claim 8
	by_other fill medium "1 -w $NODE2" "1 -w $NODE2"
	running medium 1 -w "$NODE2"
	assert_held_back "$(job medium 1 -w "$NODE2" -t 1)"
	assert_claim_is_met
}

@test "P2: of two accounts under a parent's limit that has room for one job, only one preempts" {
	needs_root
	fill_both_nodes
	job medium 8 -A brother
	by_other job medium 8 -A sister
	assert_victim_count 1
}

@test "P2: a QOS's limit for each account lets one user preempt under two accounts" {
	set_queue "$BASE" QOS=node-each
	fill_both_nodes
	job medium 8 -A red
	job medium 8 -A blue
	assert_victim_count 2
}

@test "P2: a QOS's limit for each account lets only one of its two users preempt" {
	needs_root
	set_queue "$BASE" QOS=node-for-all
	fill_both_nodes
	job medium 8 -A red
	by_other job medium 8 -A red
	assert_victim_count 1
}

@test "O1, P2: exclusive jobs whose nodes exceed their limit hold back and preempt nobody" {
	use_nodes "$NODE1" "$NODE2"
	running low 4 -w "$NODE1"
	for minutes in {31..60}; do
		capped=$(job high 1 --exclusive -A half-node -t "$minutes")
	done
	assert_holds_nobody "$capped"
	wait_reason "$capped" limit
}

@test "P2: nobody is preempted for a job whose deadline would pass during the grace" {
	set_queue "$BASE" GraceTime=600
	victim=$(running low 8)
	hurried=$(job high 8 -t 1 --deadline=now+5minutes)
	assert_waits_harmlessly "$hurried"
	scancel "$victim"
	wait_state RUNNING "$hurried"
}

@test "P1: a job whose deadline outlasts the grace preempts" {
	set_queue "$BASE" GraceTime=600
	victim=$(running low 8)
	job high 8 -t 1 --deadline=now+15minutes
	wait_victims "$victim"
}

# assert_unparked_is_last CHANGE SBATCH OPTION...: a job that the options keep from
# waiting does not overtake a later one when its owner makes the change.
assert_unparked_is_last() {
	local blocker parked waiter
	blocker=$(running high 8 -t 30)
	parked=$(job high 8 -t 30 "${@:2}")
	waiter=$(job high 8 -t 30)
	assert_held_back "$parked" "$waiter"
	as_user scontrol update job "$parked" "$1"
	assert_next "$blocker" "$waiter" "$parked"
	scancel "$waiter"
	wait_state RUNNING "$parked"
}

@test "O2: a job whose owner lowers its time limit to what the queue allows joins the tail" {
	set_queue "$BASE" MaxTime=60
	assert_unparked_is_last TimeLimit=30 -t 120
}

@test "O2: a job whose owner moves it out of an account at its limit joins the tail" {
	assert_unparked_is_last Account=users -A too-small
}

@test "O2: a job whose owner swaps the license that it lacked for a free one joins the tail" {
	set_queue "$OTHER" "Nodes=$NODE2"
	running high 1 -p "$OTHER" --licenses=taken
	assert_unparked_is_last Licenses=spare --licenses=taken
}
