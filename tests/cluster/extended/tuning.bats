#!/usr/bin/env bats
# The scheduler's parameters as large sites set them, with a backlog that they cut short.

load ../agreement

TUNING=defer,default_queue_depth=5,partition_job_depth=3,sched_max_job_start=2
TUNING+=,bf_continue,bf_max_job_user=3,bf_max_job_part=3,bf_max_job_test=20,bf_window=60,bf_resolution=600
TUNING+=,bf_min_age_reserve=600,bf_running_job_reserve,bf_busy_nodes,pack_serial_at_end

setup_file() {
	own_queues_start --conf "$LONG_REQUEUE_DELAY" --conf "$SHORT_INTERVALS,$TUNING" \
		--conf PriorityType=priority/multifactor --conf PriorityWeightJobSize=1000 --conf CompleteWait=2
}

# backlog CLASS [SBATCH OPTION]...: ten jobs that each want a whole node.
backlog() {
	local minutes
	for minutes in {101..110}; do
		job "$1" 8 -t "$minutes" "${@:2}" || return
	done
}

@test "P1: a job preempts from behind a backlog of lower classes" {
	victim=$(running low 8)
	backlog low
	assert_preempts "$(job high 8 --nice=5000)" "$victim"
}

@test "P1: a job preempts from behind a backlog that is held or depends on others" {
	victim=$(running low 8)
	backlog high --hold
	backlog high --dependency="afterok:$victim"
	assert_preempts "$(job high 8)" "$victim"
}

@test "O1: a job starts from behind a backlog that needs a drained node" {
	use_nodes "$NODE1" "$NODE2"
	scontrol update "NodeName=$NODE2" State=DRAIN Reason=test
	backlog high -N2
	running high 1
}

@test "P3: a preemptor starts from behind jobs of its class that cannot" {
	use_nodes "$NODE1" "$NODE2"
	running high 8 -w "$NODE2"
	victim=$(running low 8)
	backlog medium -w "$NODE2"
	assert_preempts "$(job medium 8 --nice=5000)" "$victim"
}

@test "P3: a preemptor starts from behind another queue's high jobs that cannot" {
	running high 1 -p "$OTHER"
	victim=$(running shared-low 7)
	backlog high -p "$OTHER"
	assert_preempts "$(job low 7)" "$victim"
}

@test "P3: a heterogeneous preemptor starts from behind a backlog" {
	use_nodes "$NODE1" "$NODE2"
	fill low 8 8
	backlog low
	assert_preempts "$(het_job high 8 8)" "${FILLED[@]}"
}

@test "O1: a heterogeneous high job starts from behind its user's backlog in another queue" {
	use_nodes "$NODE1" "$NODE2"
	running high 1 -p "$OTHER" -w "$NODE1"
	backlog high -p "$OTHER" -w "$NODE1" --dependency=singleton
	wait_state RUNNING "$(het_job high 1 1)"
}

@test "O1: a burst of high jobs all start" {
	set_queue "$BASE" State=DOWN
	mapfile -t line < <(for _ in {1..8}; do job high 1; done)
	set_queue "$BASE" State=UP
	wait_state RUNNING "${line[@]}"
}
