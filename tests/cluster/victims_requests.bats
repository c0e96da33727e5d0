#!/usr/bin/env bats
# V2 and V3 for each way to ask for GPUs.

load own_queues

setup_file() {
	own_queues_start --conf "$LONG_REQUEUE_DELAY" --conf GresTypes=gpu,shard,mps \
		--conf AccountingStorageTRES=gres/gpu,gres/shard,gres/mps \
		--nodes 'mixed[1-2] Gres=gpu:a100:4,gpu:h100:4' \
		--nodes 'sharded[1-2] Gres=gpu:2,shard:8' \
		--nodes 'mps[1-2] Gres=gpu:2,mps:200' \
		--nodes 'crowded CoresPerSocket=64 RealMemory=256000'
}

# Two full nodes, named for their jobs' GPUs: $six and $two, $five and $three.
fill_both_nodes() {
	use_nodes "$NODE1" "$NODE2"
	fill low "6 -w $NODE1" "2 -w $NODE1" "5 -w $NODE2" "3 -w $NODE2"
	six=${FILLED[0]} two=${FILLED[1]} five=${FILLED[2]} three=${FILLED[3]}
}

@test "V2: --gpus may spread over nodes to stop less" {
	use_nodes "$NODE1" "$NODE2"
	fill low "6 -w $NODE1" "2 -w $NODE1" "7 -w $NODE2" "1 -w $NODE2"
	assert_preempts "$(job high 0 --gpus=3 -N1-2 -n2)" "${FILLED[1]}" "${FILLED[3]}"
}

@test "V2: --gpus for more than a node" {
	fill_both_nodes
	assert_preempts "$(job high 0 --gpus=13)" "$six" "$five" "$two"
}

@test "V2: --gpus-per-node" {
	fill_both_nodes
	assert_preempts "$(job high 0 --gpus-per-node=2 -N2)" "$two" "$three"
}

@test "V2: --gpus-per-task" {
	fill_both_nodes
	assert_preempts "$(job high 0 --gpus-per-task=3 -n3)" "$six" "$three"
}

@test "V2: --ntasks-per-gpu" {
	fill_both_nodes
	assert_preempts "$(job high 0 --ntasks-per-gpu=2 -n4)" "$two"
}

@test "V2: --gpus-per-socket" {
	fill low 7 1
	assert_preempts "$(job high 0 --gpus-per-socket=1 --sockets-per-node=1 -N1)" "${FILLED[1]}"
}

@test "V2: --exclusive empties the cheaper node, of jobs without GPUs too" {
	use_nodes "$NODE1" "$NODE2"
	fill low "6 -w $NODE1" "2 -w $NODE2" "0 -w $NODE2"
	assert_preempts "$(job high 1 --exclusive)" "${FILLED[@]:1}"
}

@test "V2: an exclusive victim costs all the GPUs of its node" {
	use_nodes "$NODE1" "$NODE2"
	fill low "1 --exclusive -w $NODE1" "5 -w $NODE2" "3 -w $NODE2"
	assert_preempts "$(job high 1)" "${FILLED[2]}"
}

@test "V3: --mem-per-gpu" {
	fill low "1 --mem=1000" "2 --mem=50000"
	assert_preempts "$(job high 2 --mem-per-gpu=10000)" "${FILLED[1]}"
}

@test "V3: --mem=0 wants all of the node's memory" {
	fill low 1 2
	assert_preempts "$(job high 1 --mem=0)" "${FILLED[@]}"
}

@test "V3: --cpus-per-gpu" {
	fill low "1 -c 2" "2 -c 12"
	assert_preempts "$(job high 2 --cpus-per-gpu=4)" "${FILLED[1]}"
}

@test "V3: a range of nodes preempts only for the fewest" {
	fill_both_nodes
	assert_preempts "$(job high 2 -N1-2)" "$two"
}

@test "V2: --constraint" {
	fill_both_nodes
	assert_preempts "$(job high 2 --constraint=second)" "$three"
}

@test "V2: a constraint with alternatives" {
	fill_both_nodes
	assert_preempts "$(job high 3 --constraint='[first|second]')" "$three"
}

@test "V3: a constraint with counts" {
	fill_both_nodes
	assert_preempts "$(job high 2 -N2 --constraint='[first*1&second*1]')" "$two" "$three"
}

@test "V2: --nodelist" {
	fill_both_nodes
	assert_preempts "$(job high 3 -w "$NODE1")" "$six"
}

@test "V2: --exclude" {
	fill_both_nodes
	assert_preempts "$(job high 2 -x "$NODE1")" "$three"
}

@test "V2: the tasks of an array take the cheapest victims in turn" {
	fill_both_nodes
	assert_preempts "$(job high 2 --array=0-1)" "$two" "$three"
}

@test "V2: the components of a heterogeneous job are placed together" {
	fill_both_nodes
	assert_preempts "$(het_job high 2 6)" "$three" "$six"
}

@test "V3: only a job with the wanted type of GPU is stopped" {
	use_nodes mixed1
	fill low a100:1 a100:3 h100:4
	assert_preempts "$(job high h100:1)" "${FILLED[2]}"
}

@test "V3: a job that named no type is weighed by the GPUs that it got" {
	use_nodes mixed2
	fill low a100:1 a100:3
	untyped=$(running low 4)
	assert_preempts "$(job high 0 --gres=gpu:a100:1,gpu:h100:1)" "${FILLED[0]}" "$untyped"
}

@test "V3: a job for a whole GPU stops the shards on one GPU" {
	use_nodes sharded1
	running high 1
	fill low "0 --gres=shard:1" "0 --gres=shard:2" 0
	assert_preempts "$(job high 1)" "${FILLED[@]:0:2}"
}

@test "V3: a job for shards stops no more shards than it needs" {
	use_nodes sharded2
	running high 1
	fill low "0 --gres=shard:2" "0 --gres=shard:2" 0
	assert_preempts_some "$(job high 0 --gres=shard:2)" 1 "${FILLED[@]:0:2}"
}

@test "V3: a job for a whole GPU stops the MPS jobs on one GPU" {
	use_nodes mps1
	running high 1
	fill low "0 --gres=mps:30" "0 --gres=mps:30" 0
	assert_preempts "$(job high 1)" "${FILLED[@]:0:2}"
}

@test "V3: an MPS job stops one whole-GPU job" {
	use_nodes mps2
	fill low 1 1 0
	assert_preempts_some "$(job high 0 --gres=mps:50)" 1 "${FILLED[@]:0:2}"
}

@test "V3: of 128 small jobs on a node, a job for 40 cores stops 40" {
	use_nodes crowded
	for _ in {1..128}; do
		as_user salloc -Q -p "$BASE" --qos=low --no-shell
	done
	mapfile -t small < <(own_jobs -o %A)
	assert_preempts_some "$(job high 1 -c 40)" 40 "${small[@]}"
}
