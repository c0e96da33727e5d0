#!/usr/bin/env bats
# P3: what a preemptor frees is its own.

load own_queues
load slow_epilog

setup_file() {
	start_with_slow_epilog
}

# start_grace CLASS: $preemptor wants all of $NODE1, where 4 GPUs are idle and
# $victim holds 4 until the test ends it.
start_grace() {
	set_queue "$BASE" GraceTime=600
	victim=$(running low 4 -w "$NODE1")
	preemptor=$(job "$1" 8 -w "$NODE1" -t 60)
	wait_victims "$victim"
}

# Stock Slurm chooses victims anew after KillWait + MessageTimeout.
wait_past_slurms_patience() {
	wait_until is_past $((EPOCHSECONDS + 2 + 10))
	wait_both_schedulers
}

@test "P3: another queue's job on the same node does not take the freed GPUs" {
	set_queue "$BASE" GraceTime=600
	victim=$(running low 8)
	rival=$(job high 8 -p "$OTHER")
	scontrol update job "$rival" Priority=4294967000
	preemptor=$(job medium 8)
	wait_victims "$victim"
	assert_next "$victim" "$preemptor" "$rival"
}

@test "P3: nobody takes the idle GPUs that the preemptor counts on" {
	start_grace high
	rivals=("$(job high 4 -p "$OTHER" -t 1)" "$(job shared-medium 4 -t 1)")
	assert_held_back "${rivals[@]}"
	scancel "$victim"
	assert_preempts "$preemptor" "$victim"
}

@test "P3: nobody takes the GPUs of a quick victim while a slow one remains" {
	set_queue "$BASE" GraceTime=600
	slow=$(running low 4)
	quick=$(running shared-low 4)
	preemptor=$(job high 8)
	wait_state PENDING "$quick"
	rival=$(job high 4 -p "$OTHER" -t 1)
	assert_held_back "$rival"
	assert_next "$slow" "$preemptor" "$rival"
}

@test "P3: a long grace costs no second victim" {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$BASE" GraceTime=600
	victim=$(running low 8)
	running medium 8
	preemptor=$(job high 8)
	wait_victims "$victim"
	wait_past_slurms_patience
	scancel "$victim"
	assert_preempts "$preemptor" "$victim"
}

@test "P3: a victim that is slow to leave costs no second victim" {
	use_nodes "$NODE1" "$NODE2"
	victim=$(running low 8)
	running medium 8
	touch "slow-$victim"
	preemptor=$(job high 8)
	wait_state COMPLETING "$victim"
	wait_past_slurms_patience
	rm "slow-$victim"
	assert_preempts "$preemptor" "$victim"
}

@test "P2: a second preemptor uses what the first leaves of its victim" {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$BASE" GraceTime=600
	victim=$(running shared-low 8)
	set_queue "$SHARED" GraceTime=600
	running low 8
	first=$(job medium 4)
	wait_victims "$victim"
	second=$(job medium 4)
	assert_held_back "$first" "$second"
	scancel "$victim"
	wait_state RUNNING "$first"
	assert_preempts "$second" "$victim"
}

@test "P3: two preemptors do not count on the same GPUs" {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$BASE" GraceTime=600
	fill low 8 8
	first=$(job medium 8)
	second=$(job medium 8)
	wait_victims "${FILLED[@]}"
	scancel "${FILLED[@]}"
	wait_state RUNNING "$first" "$second"
}

@test "P3: the claim ends when the preemptor is cancelled" {
	start_grace high
	rival=$(job high 4 -p "$OTHER")
	assert_held_back "$rival"
	scancel "$preemptor"
	wait_state RUNNING "$rival"
}

@test "P3: the claim ends when the preemptor is held" {
	start_grace high
	as_user scontrol hold "$preemptor"
	as_user srun --immediate=5 -p "$OTHER" --gres=gpu:4 true
}

@test "P3: the claim ends when the preemptor starts elsewhere" {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$BASE" GraceTime=600
	victim=$(running low 4 -w "$NODE1")
	blocker=$(running high 8)
	preemptor=$(job high 8)
	wait_victims "$victim"
	scancel "$blocker"
	wait_state RUNNING "$preemptor"
	running low 4 -p "$OTHER"
}

@test "P3: the claim passes to a job ahead in the queue that can then start" {
	start_grace medium
	ahead=$(job high 8)
	assert_next "$victim" "$ahead" "$preemptor"
}

@test "P3, O3: a job whose claim has passed on gets no turn on other nodes" {
	set_queue "$OTHER" "Nodes=$NODE2"
	set_queue "$BASE" GraceTime=600
	running high 4 -p "$OTHER"
	job high 8 -p "$OTHER"
	victim=$(running low 8)
	preemptor=$(job medium 4 -p "$OTHER,$BASE")
	wait_victims "$victim"
	ahead=$(job high 8)
	wait_log "claim of JobId=$preemptor passes to JobId=$ahead"
	assert_held_back "$preemptor"
	assert_next "$victim" "$ahead" "$preemptor"
}

@test "P3: the preemptor starts despite a job ahead that cannot" {
	use_nodes "$NODE1" "$NODE2"
	running high 8 -w "$NODE2"
	start_grace medium
	ahead=$(job high 8 -N2)
	assert_held_back "$ahead"
	assert_next "$victim" "$preemptor" "$ahead"
}

@test "P3: a borrower that has preempted starts despite a base job that cannot" {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$WIDE" GraceTime=600
	running high 8 -w "$NODE2"
	victim=$(running shared-cluster 8)
	preemptor=$(job shared-low 8)
	wait_victims "$victim"
	stuck=$(job high 8 -N2)
	assert_next "$victim" "$preemptor" "$stuck"
}

@test "P3: a preemptor whose node is drained finds another victim" {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$SHARED" GraceTime=600
	first=$(running shared-low 8 -w "$NODE1")
	second=$(running low 8)
	preemptor=$(job high 8)
	wait_victims "$first"
	scontrol update NodeName="$NODE1" State=DRAIN Reason=test
	assert_preempts "$preemptor" "$first" "$second"
}

@test "P3: a heterogeneous preemptor keeps the nodes of both components" {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$BASE" GraceTime=600
	victim=$(running low 8)
	het=$(het_job high 8 8)
	wait_victims "$victim"
	rival=$(job high 8 -p "$OTHER" -t 1)
	assert_held_back "$rival" "$het"
	assert_next "$victim" "$het" "$rival"
}

@test "P3, O6: others may have what the preemptor does not need of its node" {
	set_queue "$BASE" GraceTime=600
	victim=$(running low 1 --mem=50000)
	preemptor=$(job high 4 --mem=20000)
	wait_victims "$victim"
	running high 4 -p "$OTHER" --mem=1000
	assert_held_back "$(job high 1 -p "$OTHER" --mem=1000 -t 1)"
	scancel "$victim"
	assert_preempts "$preemptor" "$victim"
}

# assert_keeps_its_socket GPUS OPTION...: the keeper is on one socket, and the
# preemptor needs all cores of the other.
assert_keeps_its_socket() {
	set_queue "$BASE" GraceTime=600
	running high 4
	victim=$(running low 4)
	preemptor=$(job high "$@")
	wait_victims "$victim"
	assert_held_back "$(job medium 0 -p "$OTHER" -n6 --distribution=block:cyclic)"
	scancel "$victim"
	assert_preempts "$preemptor" "$victim"
}

@test "P3: nobody takes the cores beside the GPUs of a preemptor that is bound to them" {
	assert_keeps_its_socket 4 --cpus-per-gpu=2 --gres-flags=enforce-binding
}

@test "P3: nobody takes the cores of a preemptor that needs them on one socket" {
	assert_keeps_its_socket 4 -c8 --cores-per-socket=8 --sockets-per-node=1
}

@test "P3: an array's tasks wait out their victims' graces side by side" {
	set_queue "$BASE" GraceTime=600
	fill low 2 2 2 2
	array=$(job medium 2 --array=0-9%3)
	wait_until victim_count_is 3
	wait_both_schedulers
	victim_count_is 3
	victims | xargs scancel
	wait_state RUNNING "${array}_0" "${array}_1" "${array}_2"
	victim_count_is 3
}

victim_count_is() {
	(($(victims | wc -w) == $1))
}

@test "P3: a claim outlasts a change of the queues" {
	start_grace high
	set_queue "$OTHER" MaxTime=1000
	assert_held_back "$(job high 4 -p "$OTHER" -t 1)"
	scancel "$victim"
	assert_preempts "$preemptor" "$victim"
}

@test "P3: a preemptor that is made smaller needs no further victim" {
	start_grace high
	as_user scontrol update job "$preemptor" Gres=gpu:6
	wait_both_schedulers
	scancel "$victim"
	assert_preempts "$preemptor" "$victim"
}

# While Slurm tests a job with such a constraint, the job's record says -N1.
COUNTED=(-N2 '--constraint=[first*1&second*1]')

@test "P3: the claim of a job with feature counts outlasts a change of the queues" {
	use_nodes "$NODE1" "$NODE2"
	fill low "6 -w $NODE1" "2 -w $NODE1" "5 -w $NODE2" "3 -w $NODE2"
	touch "slow-${FILLED[3]}"
	# Unlike sbatch, salloc is tested for a start before any cycle has seen it.
	as_user salloc -Q --no-shell -p "$BASE" --qos=high --gres=gpu:2 "${COUNTED[@]}" 3>&- &
	wait_victims "${FILLED[1]}" "${FILLED[3]}"
	preemptor=$(own_jobs -q high -o %A)
	set_queue "$OTHER" MaxTime=1000
	assert_held_back "$(job high 2 -p "$OTHER" -t 1)"
	run ! log_has "claim of JobId=$preemptor ends"
	rm "slow-${FILLED[3]}"
	assert_preempts "$preemptor" "${FILLED[1]}" "${FILLED[3]}"
}

@test "P2: a job with feature counts waits for GPUs that are being vacated" {
	use_nodes "$NODE1" "$NODE2"
	fill low "6 -w $NODE1" "2 -w $NODE1" "5 -w $NODE2" "3 -w $NODE2"
	touch "slow-${FILLED[3]}"
	scancel "${FILLED[1]}" "${FILLED[3]}"
	wait_state CANCELLED "${FILLED[1]}"
	preemptor=$(job high 2 "${COUNTED[@]}")
	assert_waits_harmlessly "$preemptor"
	rm "slow-${FILLED[3]}"
	assert_preempts "$preemptor"
}

# Older releases of Slurm let go of their locks before they cancel its first component.
@test "P2: a heterogeneous job that Slurm refuses neither starts nor preempts" {
	use_nodes "$NODE1" "$NODE2"
	running low 8
	running low 4
	for _ in {1..50}; do
		for gpus in 4 8; do
			run ! submit -p "$BASE" --qos=high "--gres=gpu:$gpus" : -p "$BASE" --qos=high --gres=gpu:9
		done
	done
	assert_equal "$(own_jobs -t all -q high -o %N | xargs)" ""
	assert_preempts "$(job high 4)"
}
