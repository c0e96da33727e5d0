#!/usr/bin/env bats
# A1 and A2. Each $BASE has 16 GPUs and a quota of 8.

load own_queues

setup_file() {
	BASE_QUOTA=8 own_queues_start --conf "$LONG_REQUEUE_DELAY" \
		--nodes 'mixed[1-2] Gres=gpu:a100:4,gpu:h100:4' \
		--partition 'typed1 Nodes=mixed1 AllowQos=high,medium,low' \
		--partition 'typed2 Nodes=mixed2 AllowQos=high,medium,low' \
		--sclass 'Queue=typed1 GPUs=a100:2,h100:4' \
		--sclass 'Queue=typed2 GPUs=a100:2,h100:4'
}

setup() {
	own_queues_setup
	use_nodes "$NODE1" "$NODE2"
}

use_queue() {
	export BASE=$1 OWN_QUEUES=$1
}

@test "A1: at the quota a job waits, however it asks, and starts when there is room" {
	blocker=$(running high 5 -w "$NODE1")
	over=(
		"$(job medium 4)"
		"$(job medium 2 -N2)"
		"$(job medium 0 --gpus=4)"
		"$(job medium 0 --gpus-per-node=2 -N2)"
		"$(job medium 0 --gpus-per-task=1 -n4)"
		"$(job medium 0 --gpus-per-socket=4 --sockets-per-node=1 -N1)"
		"$(job medium 0 --ntasks-per-gpu=1 -n4)"
		"$(job medium 1 --exclusive)"
		"$(job medium 0 --exclusive)"
		"$(het_job medium 2 2)"
	)
	assert_held_back "${over[@]}"
	assert_contains "$(job_field "${over[0]}" system_comment)" quota
	scancel "${over[@]:1}" "$blocker"
	wait_state RUNNING "${over[0]}"
}

@test "A1: a range of nodes does not grow past the quota" {
	id=$(running medium 5 -N1-2)
	assert_equal "$(job_field "$id" NumNodes)" 1
}

@test "A1: an array fills the quota and no more" {
	array=$(job medium 3 --array=0-3)
	wait_state RUNNING "${array}_0" "${array}_1"
	assert_held_back "${array}_2"
	assert_next "${array}_0" "${array}_2" "${array}_3"
}

@test "A1: a burst of submissions fills the quota and no more" {
	for _ in {1..12}; do job medium 1 & done | cat
	wait_both_schedulers
	assert_equal "$(own_jobs -t RUNNING | wc -l)" 8
}

@test "A1: a job larger than the quota is refused, however it asks" {
	for request in --gpus=9 '--gres=gpu:5 -N2' '--gpus-per-task=3 -n3' '--exclusive -N2' \
		"--gres=gpu:5 : -p $BASE --qos=high --gres=gpu:5"; do
		# shellcheck disable=SC2086  # several options
		run ! job high 0 $request
		assert_contains "$output" quota "$BASE"
	done
}

@test "A1: a job that is enlarged past the quota does not start, and holds nobody back" {
	id=$(job high 5 --hold)
	run as_user scontrol update job "$id" NumNodes=2-2
	as_user scontrol release "$id"
	if ((status == 0)); then
		running high 1
		assert_held_back "$id"
	else
		wait_state RUNNING "$id"
		assert_equal "$(job_field "$id" NumNodes)" 1
	fi
}

@test "A1: a job without GPUs is not stopped by a full quota" {
	running medium 8
	running medium 0
}

@test "A1: a job in two queues runs in the one whose quota has room" {
	running high 8
	id=$(running high 4 -p "$BASE,$OTHER")
	assert_equal "$(job_field "$id" Partition)" "$OTHER"
}

@test "A1: a suspended job still counts" {
	suspended=$(running medium 8)
	scontrol suspend "$suspended"
	assert_held_back "$(job medium 4)"
}

@test "A1: each type has its own quota, also for a job that names none" {
	use_queue typed1
	running medium a100:2
	assert_held_back "$(job medium a100:1)" "$(job medium 5)"
	running high 4
}

@test "O5, O6: a job that waits for its quota keeps no nodes from others" {
	running high 8 -t 60
	waiting=$(job high 8 -t 60)
	running shared-low 2 -t 600
	running shared-cluster 2 -t 600
	running low 4 -p "$OTHER" -t 600
	assert_waits_harmlessly "$waiting"
}

@test "O1, O3: a job that waits for its quota holds back its own queue" {
	running high 6
	job high 4
	assert_held_back "$(job high 2 -t 1)" "$(job low 2 -t 1)"
}

@test "A2: with the quota full of low jobs and other GPUs idle, a high job preempts" {
	fill low 4 4
	assert_preempts_some "$(job high 4)" 1 "${FILLED[@]}"
}

@test "A2: the victim may run on another node than the preemptor will" {
	fill low "2 -w $NODE1" "6 -w $NODE1"
	assert_preempts "$(job high 2 -w "$NODE2")" "${FILLED[0]}"
}

@test "A2: borrowers give room on nodes, and the queue's own jobs room in the quota" {
	fill low "4 -w $NODE1" "4 -w $NODE1"
	running shared-cluster 4 -w "$NODE2"
	borrower=$(running shared-low 4 -w "$NODE2")
	mapfile -t all < <(own_jobs -o %A)
	assert_preempts "$(job high 8 -w "$NODE2")" "${all[@]}"
	assert_state PENDING "$borrower"
}

@test "A2, V3: one victim serves for both the node and the quota" {
	victim=$(running low 8 -w "$NODE1")
	running shared-cluster 8
	assert_preempts "$(job high 8)" "$victim"
}

@test "A2, P2: nobody is stopped if the quota would still be exceeded" {
	running high 6 -w "$NODE1"
	running low 2 -w "$NODE1"
	running shared-low 8
	assert_waits_harmlessly "$(job high 4)"
}

@test "A2: only a victim of the right type makes room in a type's quota" {
	use_queue typed2
	fill low h100:1 a100:2
	assert_preempts "$(job high a100:1)" "${FILLED[1]}"
}

@test "A2: a heterogeneous job preempts for the quota of all its components" {
	fill low 2 2 2 2
	assert_preempts_some "$(het_job high 3 3)" 3 "${FILLED[@]}"
}

@test "A1, P3: during a grace the preemptor waits, and nobody takes its room in the quota" {
	set_queue "$BASE" GraceTime=600
	victim=$(running low 6 -w "$NODE1")
	preemptor=$(job medium 8 -w "$NODE2")
	wait_victims "$victim"
	rival=$(job medium 2 -w "$NODE1" -t 1)
	assert_held_back "$preemptor" "$rival"
	assert_next "$victim" "$preemptor" "$rival"
}

@test "A2, V4: sbatch --test-only names the victim of a full quota" {
	fill low 2 6
	run -0 as_user sbatch --test-only -p "$BASE" --qos=high --gres=gpu:2 --wrap true
	assert_equal "${output##*Preempts: }" "${FILLED[0]}"
}
