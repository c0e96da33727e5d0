#!/usr/bin/env bats
# Block topologies and hierarchical resources. $NODE1 and $NODE2 are a block.

load agreement

setup_file() {
	local etc=$BATS_FILE_TMPDIR/etc count=${#BATS_TEST_NAMES[@]} number
	slurm_at_least 24.05 || return 0
	mkdir "$etc"
	for ((number = 1; number <= count; number++)); do
		echo "BlockName=block$number Nodes=a$number,b$number"
	done >"$etc/topology.conf"
	printf '%s\n' 'BlockName=apart Nodes=apart[1-2]' BlockSizes=2 >>"$etc/topology.conf"
	cat >"$etc/resources.yaml" <<-END
		- resource: power
		  mode: MODE_2
		  layers:
		    - nodes: ["a[1-$count]", "b[1-$count]"]
		      count: 1
	END
	own_queues_start --conf "$LONG_REQUEUE_DELAY" --conf TopologyPlugin=topology/block \
		--nodes 'apart[1-2]' --etc "$etc"
}

setup() {
	needs_slurm 24.05 '--exclusive=topo and --segment'
	own_queues_setup
	use_nodes "$NODE1" "$NODE2"
}

@test "P1: a job with --exclusive=topo preempts in its whole block" {
	fill low "1 -w $NODE1" "1 -w $NODE2"
	assert_preempts "$(job high 1 --exclusive=topo)" "${FILLED[@]}"
}

@test "P1: --exclusive=topo does not shield a job from one for another node of its block" {
	victim=$(running shared-low 1 -w "$NODE1" --exclusive=topo)
	assert_preempts "$(job high 8 -w "$NODE2")" "$victim"
}

@test "P2, O1: a job with --exclusive=topo waits harmlessly for a high job in its block" {
	blocker=$(running high 1 -w "$NODE1")
	victim=$(running low 1 -w "$NODE2")
	head=$(job high 1 --exclusive=topo)
	assert_keeps_turn "$head"
	scancel "$blocker"
	assert_preempts "$head" "$victim"
}

@test "O1, P1: of two jobs that differ only in --segment, the possible one preempts" {
	use_nodes "$NODE1" "$NODE2" apart1
	scontrol update "NodeName=$NODE2" State=DRAIN Reason=test
	fill low 8 8
	impossible=$(job high 8 -N2 --segment=2)
	assert_preempts "$(job high 8 -N2 --segment=1)" "${FILLED[@]}"
	assert_state PENDING "$impossible"
}

@test "P2, O1: a job that lacks a hierarchical resource preempts and holds back nobody" {
	needs_slurm 25.11 --resources
	holder=$(running high 1 -w "$NODE1" --resources=power:1)
	running low 8 -w "$NODE2"
	lacking=$(job high 8 --resources=power:1)
	assert_holds_nobody "$lacking"
	scancel "$holder"
	wait_state RUNNING "$lacking"
}
