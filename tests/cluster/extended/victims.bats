#!/usr/bin/env bats
# Whoever is stopped lets the preemptor start, under a site's settings and through changes in the grace.

load ../agreement

setup_file() {
	own_queues_start --conf "$LONG_REQUEUE_DELAY" --conf AccountingStorageEnforce=qos,limits \
		--conf Licenses=solver:1,tool:1 --conf MessageTimeout=4
	add_accounts "$(seq -s , -f own%g "${#BATS_TEST_NAMES[@]}")"
	wait_accounts "own${#BATS_TEST_NAMES[@]}"
}

setup() {
	own_queues_setup
	ACCOUNT=own$BATS_TEST_NUMBER
}

# limit KEY=VALUE: slurmctld hears of changes later, but in order.
limit() {
	sacctmgr -iQ modify account "$ACCOUNT" set "$1" && add_accounts "after-$ACCOUNT" && wait_accounts "after-$ACCOUNT"
}

@test "V3: a job preempts in its queue for MaxCPUsPerNode, though the node has room" {
	set_queue "$BASE" MaxCPUsPerNode=8
	running shared-low 1 -c2
	victim=$(running low 1 -c8)
	assert_preempts "$(job high 1 -c4)" "$victim"
}

@test "P2: no borrower is stopped for a job that MaxCPUsPerNode would still stop" {
	set_queue "$BASE" MaxCPUsPerNode=8
	running high 1 -c8
	running shared-low 7 -c2
	assert_waits_harmlessly "$(job high 1 -c4)"
}

@test "V3: the victims free what DefCpuPerGPU and DefMemPerGPU add to a job" {
	fill shared-low '0 -c10' '0 --mem=40000' 1
	set_queue "$BASE" JobDefaults=DefCpuPerGPU=2,DefMemPerGPU=8000
	assert_preempts "$(job high 4)" "${FILLED[@]:0:2}"
}

@test "V3: the victims free the CPUs that MaxMemPerCPU adds to a job" {
	victim=$(running shared-low 0 -c10)
	set_queue "$BASE" MaxMemPerCPU=1000
	assert_preempts "$(job high 1 --mem=10000)" "$victim"
}

@test "P2: nobody is stopped beside a suspended job that holds the needed memory" {
	asleep=$(running high 0 --mem=60000 --wrap "touch ready-$BASE; exec sleep 3600")
	wait_until test -e "ready-$BASE"
	scontrol suspend "$asleep"
	running low 8
	assert_waits_harmlessly "$(job high 8 --mem=30000)"
}

@test "P2: nobody is stopped for an exclusive job beside a classless one" {
	set_queue "$OTHER" AllowQos=ALL
	wait_state RUNNING "$(submit -p "$OTHER")"
	running low 8
	assert_waits_harmlessly "$(job high 1 --exclusive)"
}

@test "P2: nobody is stopped on a second node for an account that may use only one" {
	use_nodes "$NODE1" "$NODE2"
	limit GrpTRES=node=1
	running high 8 -w "$NODE1" -A "$ACCOUNT"
	running low 8
	assert_waits_harmlessly "$(job high 1 -A "$ACCOUNT")"
}

@test "P2: an account that may use only one node preempts nobody, not even on the one that it has" {
	use_nodes "$NODE1" "$NODE2"
	limit GrpTRES=node=1
	running high 4 -w "$NODE1" -A "$ACCOUNT"
	running low 4 -w "$NODE1"
	running shared-low 8
	capped=$(job high 4 -A "$ACCOUNT")
	wait_reason "$capped" limit
	assert_waits_harmlessly "$capped"
}

@test "P2: an array preempts for no more tasks than its throttle lets run" {
	set_queue "$BASE" GraceTime=600
	fill low 2 2 2 2
	job medium 2 --array=0-3%2
	assert_victim_count 2
}

@test "P2: an array preempts for no more tasks than its account may run" {
	limit MaxJobs=2
	set_queue "$BASE" GraceTime=600
	fill low 2 2 2 2
	job medium 2 --array=0-3 -A "$ACCOUNT"
	assert_victim_count 2
}

@test "P2: of two jobs that want the only license, one preempts" {
	set_queue "$BASE" GraceTime=600
	fill low 4 4
	job medium 4 --licenses=solver
	job medium 4 --licenses=solver
	assert_victim_count 1
}

@test "P2: of two singletons, one preempts" {
	set_queue "$BASE" GraceTime=600
	fill low 4 4
	job medium 4 -J "$BASE" --dependency=singleton
	job medium 4 -J "$BASE" --dependency=singleton
	assert_victim_count 1
}

@test "P2: nobody is stopped for srun --immediate, which cannot outwait a grace" {
	set_queue "$BASE" GraceTime=600
	running low 8
	run ! as_user srun --immediate -p "$BASE" --qos=high --gres=gpu:8 true
	wait_scheduler
	assert_victims
}

@test "P2: nobody is stopped for a job whose reservation ends during the grace" {
	set_queue "$BASE" GraceTime=600
	reserve "$NODE1" Duration=5
	running low 8 --reservation="$BASE"
	assert_waits_harmlessly "$(job high 8 -t 1 --reservation="$BASE")"
}

@test "P2: a job in two queues preempts once" {
	set_queue "$OTHER" "Nodes=$NODE2" GraceTime=600
	set_queue "$BASE" GraceTime=600
	fill low 8 "8 -p $OTHER"
	job high 8 -p "$BASE,$OTHER"
	assert_victim_count 1
}

@test "P2: a job takes an idle node of greater weight, and preempts nobody" {
	use_nodes "$NODE1" "$NODE2"
	scontrol update "NodeName=$NODE2" Weight=100
	running low 8 -w "$NODE1"
	assert_preempts "$(job high 8)"
}

@test "P1: a job preempts on another node if its victim's slurmd has died" {
	use_nodes "$NODE1" "$NODE2"
	first=$(running shared-low 8 -w "$NODE1" --wrap "touch ready-$BASE; exec sleep 3600")
	second=$(running low 8)
	wait_until test -e "ready-$BASE"
	daemon kill "$NODE1"
	preemptor=$(job high 8)
	run wait_state RUNNING "$preemptor"
	daemon start "$NODE1"
	((status == 0)) || fail "$output"
	assert_victims "$first" "$second"
}

# grace: $preemptor waits for $victim to leave $NODE1.
grace() {
	set_queue "$SHARED" GraceTime=600
	victim=$(running shared-low 4 -w "$NODE1")
	preemptor=$(job high 8 "$@")
	wait_victims "$victim"
}

@test "P3: a claim ends when its account is blocked" {
	grace -A "$ACCOUNT"
	limit MaxJobs=0
	running high 4
}

@test "P3: a claim ends when its queue is closed" {
	grace
	set_queue "$BASE" State=DOWN
	running low 4 -p "$OTHER"
}

@test "P3: a claim ends when its node loses the feature" {
	grace -C first
	scontrol update "NodeName=$NODE1" ActiveFeatures=any
	scontrol update "NodeName=$NODE1" AvailableFeatures=any
	running low 4
}

@test "P3: a claim ends when its owner gives it a dependency" {
	grace
	as_user scontrol update job "$preemptor" "Dependency=afterok:$victim"
	running low 4
}

@test "P3: a claim ends when a maintenance window is put in its way" {
	grace -t 600
	reserve "$NODE1" StartTime=now+2hours Flags=MAINT,IGNORE_JOBS
	running low 4 -t 1
}

@test "P3: a classless job does not take the license of a claim" {
	set_queue "$OTHER" AllowQos=ALL "Nodes=$NODE2"
	grace --licenses=tool
	rival=$(submit -p "$OTHER" --licenses=tool)
	assert_held_back "$rival"
	assert_next "$victim" "$preemptor" "$rival"
}

@test "P3: a job in a FLEX reservation does not take the GPUs of a claim" {
	set_queue "$OTHER" "Nodes=$NODE1,$NODE2"
	reserve "$NODE2" Flags=FLEX
	running high 8 -p "$OTHER" --reservation="$BASE" -w "$NODE2"
	grace
	rival=$(job high 4 -p "$OTHER" --reservation="$BASE" -t 1)
	assert_held_back "$rival"
	assert_next "$victim" "$preemptor" "$rival"
}

@test "P3: a job without GPUs does not take the memory of a claim" {
	grace --mem=60000
	rival=$(job high 0 -p "$OTHER" --mem=10000 -t 1)
	assert_held_back "$rival"
	assert_next "$victim" "$preemptor" "$rival"
}

@test "P3: a victim that an admin suspends in its grace still leaves" {
	set_queue "$BASE" GraceTime=5
	victim=$(running low 8 --wrap "touch ready-$BASE; exec sleep 3600")
	wait_until test -e "ready-$BASE"
	preemptor=$(job high 8)
	wait_victims "$victim"
	scontrol suspend "$victim"
	assert_preempts "$preemptor" "$victim"
}

@test "P2: nobody is stopped for a job that Slurm could start only in the room that another has claimed" {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$SHARED" GraceTime=600
	fill high "4 -w $NODE2"
	first=$(running shared-low 8 -w "$NODE1")
	running shared-low 4 -w "$NODE2"
	holder=$(job medium 4 -w "$NODE1")
	wait_victims "$first"
	# The GPUs would be there on both nodes together, but those are not contiguous.
	spread=$(job medium 0 --gpus=6 --contiguous)
	assert_held_back "$spread"
	assert_victims "$first"
	assert_next "$first" "$holder" "$spread"
}
