#!/usr/bin/env bats
# V1 to V4: of the sets of victims that would do, the cheapest is stopped.

load own_queues

setup_file() {
	own_queues_start --conf "$LONG_REQUEUE_DELAY"
}

@test "V2: of jobs with 4, 1, 1, 1 and 1 GPUs, a job for 1 stops a 1" {
	fill low 4 1 1 1 1
	assert_preempts_some "$(job high 1)" 1 "${FILLED[@]:1}"
}

@test "V2: of jobs with 6 and 2 GPUs, a job for 2 stops the 2" {
	fill low 6 2
	assert_preempts "$(job high 2)" "${FILLED[1]}"
}

@test "V2: with an 8 on one node and eight 1s on the other, a job for 1 stops a 1" {
	use_nodes "$NODE1" "$NODE2"
	running low 8 -w "$NODE1"
	fill low 1 1 1 1 1 1 1 1
	assert_preempts_some "$(job high 1)" 1 "${FILLED[@]}"
}

@test "V2: a job goes where idle GPUs leave the least to stop" {
	use_nodes "$NODE1" "$NODE2"
	fill low "4 -w $NODE1" "3 -w $NODE1" "2 -w $NODE2" "3 -w $NODE2"
	assert_preempts "$(job high 5)" "${FILLED[2]}"
}

@test "V2: of equal jobs, the one that has run the shortest is stopped" {
	use_nodes "$NODE1" "$NODE2"
	newest=$(job low 4 --hold)
	fill low 4 4 4
	for id in "${FILLED[@]}"; do wait_older "$id"; done
	scontrol release "$newest"
	wait_state RUNNING "$newest"
	assert_preempts "$(job high 4)" "$newest"
}

@test "V2: a job without GPUs costs its share of the node's cores" {
	fill low "0 -c 10" "1 -c 3" "7 -c 3"
	assert_preempts "$(job high 0 -c 3)" "${FILLED[1]}"
}

@test "V2: a small job without GPUs is cheaper than a job with many" {
	fill low "0 -c 2" "8 -c 14"
	assert_preempts "$(job high 0 -c 2)" "${FILLED[0]}"
}

@test "V1: large low jobs go before a small medium one" {
	running medium 1
	victim=$(running low 7)
	assert_preempts "$(job high 1)" "$victim"
}

@test "V1: borrowers on another node go before base work" {
	use_nodes "$NODE1" "$NODE2"
	running low 1 -w "$NODE1"
	victim=$(running shared-medium 8 -w "$NODE2")
	assert_preempts "$(job high 8)" "$victim"
}

@test "V1, V3: once a medium job must go, a low one that is not needed stays" {
	running low 2
	victim=$(running medium 6)
	assert_preempts "$(job high 4)" "$victim"
}

@test "V3: a job that holds the needed memory goes too, and no other" {
	fill low "1 --mem=40000" "4 --mem=1000" "3 --mem=1000"
	assert_preempts "$(job high 4 --mem=30000)" "${FILLED[0]}" "${FILLED[2]}"
}

@test "V3: a job that holds the needed CPUs goes, although GPUs are idle" {
	fill low "1 -c 2" "2 -c 12"
	assert_preempts "$(job high 1 -c 8)" "${FILLED[1]}"
}

@test "V4: the best set is found where taking the smallest or largest first fails" {
	fill low 1 3 4
	assert_preempts "$(job high 5)" "${FILLED[0]}" "${FILLED[2]}"
}

@test "V4, P5: a job on two nodes costs the GPUs of both" {
	use_nodes "$NODE1" "$NODE2"
	fill low "3 -N2" "5 -w $NODE1"
	running high 5
	assert_preempts "$(job high 3)" "${FILLED[1]}"
}

@test "V4, P5: one victim that frees both nodes is paid for once" {
	use_nodes "$NODE1" "$NODE2"
	fill low "3 -N2" "4 -w $NODE1" "4 -w $NODE2"
	assert_preempts "$(job high 4 -N2)" "${FILLED[0]}"
}

@test "V4, P5: a heterogeneous job costs the GPUs of all its components" {
	use_nodes "$NODE1" "$NODE2"
	wait_state RUNNING "$(het_job low 2 8)"
	victim=$(running low 6)
	assert_preempts "$(job high 2)" "$victim"
}

@test "V4: sbatch --test-only names the victims, and stops nobody" {
	fill low 4 1 3
	run -0 as_user sbatch --test-only -p "$BASE" --qos=high --gres=gpu:5 --wrap true
	named=$(sed -n 's/.*Preempts: //p' <<<"$output" | tr , '\n' | sort -n | xargs)
	assert_equal "$named" "${FILLED[0]} ${FILLED[1]}"
	wait_scheduler
	assert_victims
	assert_preempts "$(job high 5)" "${FILLED[@]:0:2}"
}

@test "V4: sbatch --test-only names no victim for a job that fits, or that would have to wait" {
	running high 2
	running low 4
	for gpus in 2 8; do
		run -0 as_user sbatch --test-only -p "$BASE" --qos=high --gres="gpu:$gpus" --wrap true
		[[ $output != *Preempts* ]] || fail "for $gpus GPUs: $output"
	done
}

@test "V4: sbatch --test-only names the cheapest victim of all the job's queues" {
	set_queue "$OTHER" "Nodes=$NODE2"
	running low 8
	running high 6 -p "$OTHER"
	victim=$(running low 2 -p "$OTHER")
	run -0 as_user sbatch --test-only -p "$BASE,$OTHER" --qos=high --gres=gpu:2 --wrap true
	assert_equal "${output##*Preempts: }" "$victim"
	assert_preempts "$(job high 2 -p "$BASE,$OTHER")" "$victim"
}

# is_near TIME TIME: within the rounding of backfill's plan.
is_near() {
	echo "$1 is $(($1 - $2)) s after $2"
	(($1 > $2 - 120 && $1 < $2 + 120))
}

starts_near() {
	local start
	start=$(job_time "$1" StartTime) && is_near "$start" "$2"
}

@test "V4: a job is expected to start when those that it cannot preempt have ended" {
	blocker=$(running high 4 -t 30)
	running low 4 -t 600
	end=$(job_time "$blocker" EndTime)
	SLURM_TIME_FORMAT=%s run -0 as_user sbatch --test-only -p "$BASE" --qos=high --gres=gpu:8 --wrap true
	[[ $output =~ 'to start at '([0-9]+) ]]
	is_near "${BASH_REMATCH[1]}" "$end"
	wait_until starts_near "$(job high 8)" "$end"
}

@test "P2: a job in two queues takes the idle GPUs of one, and preempts in neither" {
	set_queue "$OTHER" "Nodes=$NODE2"
	running low 8
	assert_preempts "$(job high 8 -p "$BASE,$OTHER")"
}

@test "V1: a suspended job is no victim" {
	suspended=$(running low 4)
	scontrol suspend "$suspended"
	victim=$(running medium 4)
	assert_preempts "$(job high 4)" "$victim"
}
