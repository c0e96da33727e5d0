#!/usr/bin/env bats
# The command, where jobs share GPUs.

load helpers
load command

setup_file() {
	cluster_start --conf GresTypes=gpu,shard,mps \
		--nodes 'sharded Gres=gpu:a100:2,gpu:h100:2,shard:16' --nodes 'streamed Gres=gpu:2,mps:200' \
		--partition 'main Nodes=sharded AllowQos=high,medium,low Default=YES' \
		--partition 'mps Nodes=streamed AllowQos=high,medium,low'
}

start() {
	local job
	job=$(submit "$@") && wait_state RUNNING "$job" && echo "$job"
}

# gpus_are QUEUE 'USED OTHER FREE'
gpus_are() {
	wait_until answers "$2" '.[0] | .used, .other, .free' queues -p "$1"
}

@test "a GPU is not free while any of its shards is in use" {
	start --gres=shard:4
	gpus_are main '0 1 3'
	first=$(start --gres=shard:1)
	start --gres=gpu:2
	second=$(start --gres=shard:1)
	gpus_are main '2 2 0'
	assert_contains "$(as_user sclass metrics)" 'sclass_free_gpus{queue="main"} 0'
	scancel "$first"
	wait_state CANCELLED "$first"
	gpus_are main '2 2 0'
	scancel "$second"
	gpus_are main '2 1 1'
}

@test "nor while MPS is in use on it" {
	start -p mps --gres=mps:50
	gpus_are mps '0 1 1'
}
