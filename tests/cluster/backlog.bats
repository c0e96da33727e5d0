#!/usr/bin/env bats
# Many pending jobs, and the passes that Slurm's schedulers need for them.

load agreement

# These count passes and restart slurmctld, so they run one at a time.
setup_file() {
	own_queues_start --nodes 'crowded,idle[1-8]' --partition 'crowded Nodes=crowded AllowQos=high,medium,low' \
		--partition 'beside Nodes=crowded AllowQos=shared-medium,shared-low'
	export BATS_NO_PARALLELIZE_WITHIN_FILE=true
}

# Backfill counts a pass only if it had a job to try, and in one pass it gives
# no node to two heterogeneous jobs.
@test "O1: heterogeneous high jobs that fit do not take a backfill pass each" {
	set_queue "$BASE" State=DOWN "Nodes=$NODE1,idle[1-8]"
	line=()
	for _ in {1..4}; do
		line+=("$(het_job high 1 1)")
	done
	line+=("$(job high 1)")
	before=$(scheduler_cycles backfill)
	set_queue "$BASE" State=UP
	wait_state RUNNING "${line[@]}"
	passes=$(($(scheduler_cycles backfill) - before))
	((passes <= 2)) || fail "it took $passes passes"
}

# Slurm itself refuses such a job until the node has answered.
start_once_a_classless_job_does() {
	local at_once=(--immediate --gres=gpu:1) deadline=$((SECONDS + WAIT_SECONDS))
	until as_user salloc -Q --no-shell "${at_once[@]}" -p "$OTHER" 2>/dev/null; do
		((SECONDS < deadline)) || return 1
	done
	as_user srun "${at_once[@]}" -p "$BASE" --qos=high true
}

@test "O6: srun --immediate starts just after a restart" {
	sed -i "/^PartitionName=$OTHER /s/ AllowQos=.*//" "$SLURM_CONF"
	daemon stop slurmctld
	start_once_a_classless_job_does 3>&- &
	daemon start slurmctld
	wait $!
}

# On the node "crowded" 4 GPUs are idle, and 1,010 high jobs, no two alike, wait for all 8.
need_backlog() {
	local high=(sbatch -Q -p crowded --qos=high -t 60 --wrap 'exec sleep 3600')
	[[ -z $(squeue -h -p crowded -t RUNNING) ]] || return 0
	wait_state RUNNING "$(submit -p crowded --qos=high -t 60 --gres=gpu:4)"
	seq -f --mem=%g 1010 | as_user xargs -n 1 "${high[@]}" --gres=gpu:8 -w crowded
}

@test "O5: jobs that wait for their turn do not use up bf_max_job_test" {
	need_backlog
	small=$(submit -p beside --qos=shared-medium --gres=gpu:1 -t 1)
	wait_state RUNNING "$small"
	scancel "$small"
}

@test "O3, O5: a job behind 1,000 different requests keeps lower classes off its node" {
	need_backlog
	scontrol update PartitionName=crowded "Nodes=crowded,$NODE1"
	running high 4
	# The others cannot use $NODE1.
	last=$(submit -p crowded --qos=high --gres=gpu:8 -w "$NODE1")
	lower=("$(submit -p crowded --qos=low --gres=gpu:1 -t 1 -w "$NODE1")" "$(job shared-low 1 -t 1)")
	assert_held_back "${lower[@]}"
	scancel "$last"
	wait_state RUNNING "${lower[@]}"
}
