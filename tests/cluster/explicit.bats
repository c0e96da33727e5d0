#!/usr/bin/env bats
# GPUs with Flags=explicit, of which --exclusive gives a job only those it names.
# In slurmctld the flag holds for every node, so these have a cluster to themselves.

load agreement

setup_file() {
	slurm_at_least 23.02 || return 0
	BASE_QUOTA=4 own_queues_start --conf "$LONG_REQUEUE_DELAY" \
		--gres 'Name=gpu File=@DIR@/dev/nvidia[0-7] Flags=explicit'
}

setup() {
	needs_slurm 23.02 Flags=explicit
	own_queues_setup
}

@test "A1: an exclusive job counts only the explicit GPUs that it names" {
	use_nodes "$NODE1" "$NODE2"
	fill high '1 --exclusive' '3 --exclusive'
	run ! job high 5 --exclusive
	assert_contains "$output" 'needs 5 GPUs, and the quota is 4'
}

@test "A1: an exclusive job that names no explicit GPU is not stopped by a full quota" {
	use_nodes "$NODE1" "$NODE2"
	running high 4
	running high 0 --exclusive
}

@test "A2, V3: an exclusive job makes room in the quota only for the GPUs that it names" {
	fill low 1 3
	use_nodes "$NODE1" "$NODE2"
	assert_preempts "$(job high 1 --exclusive)" "${FILLED[0]}"
}
