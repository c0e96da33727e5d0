#!/usr/bin/env bats
# Which nodes a job could use: their states, and what the job asks of them.

load agreement

# The epilog hangs while there is a file slow-JOBID. Each node has a switch of its own.
setup_file() {
	local etc=$BATS_FILE_TMPDIR/etc count=${#BATS_TEST_NAMES[@]} node nodes=()
	mkdir "$etc"
	cat >"$etc/epilog" <<-'END'
		#!/bin/sh
		while [ -e "${0%/etc/*}/work/slow-$SLURM_JOB_ID" ]; do /bin/sleep 0.5; done
	END
	chmod +x "$etc/epilog"
	mapfile -t nodes < <(seq -f a%g "$count" && seq -f b%g "$count")
	{
		for node in "${nodes[@]}"; do
			echo "SwitchName=s$node Nodes=$node"
		done
		echo "SwitchName=top Switches=sa[1-$count],sb[1-$count]"
	} >"$etc/topology.conf"
	own_queues_start --etc "$etc" --conf "$LONG_REQUEUE_DELAY" --conf Epilog=@DIR@/etc/epilog \
		--conf TopologyPlugin=topology/tree --conf "$SHORT_INTERVALS,extra_constraints" \
		--conf SuspendProgram=/bin/true --conf ResumeProgram=/bin/true --conf RebootProgram=/bin/true \
		--conf SuspendTime=86400 --conf SuspendTimeout=3600 --conf ResumeTimeout=3600 \
		--conf SlurmctldParameters=reboot_from_controller,power_save_interval=1
}

setup() {
	own_queues_setup
	use_nodes "$NODE1" "$NODE2"
}

# node_is NODE STATE: one of the words in scontrol's State=.
node_is() {
	scontrol show node "$1" | grep -E "^ *State=([A-Z_]+\+)*$2\b"
}

power_down() {
	scontrol update "NodeName=$1" State=POWER_DOWN
	wait_until node_is "$1" POWERING_DOWN
}

@test "O1, O3: a job keeps its turn while one of its nodes is powering down" {
	power_down "$NODE2"
	assert_keeps_turn "$(job high 8 -N2)"
}

@test "P2: nobody is preempted for a job that also needs a node that is powering down" {
	running low 8 -w "$NODE1"
	power_down "$NODE2"
	assert_waits_harmlessly "$(job high 8 -N2)"
}

@test "P2: a node that is powered down is woken before anybody is preempted" {
	running low 8 -w "$NODE1"
	power_down "$NODE2"
	scontrol update "NodeName=$NODE2" State=RESUME
	wait_until node_is "$NODE2" POWERED_DOWN
	wait_state 'CONFIGURING|RUNNING' "$(job high 8)"
	assert_victims
}

@test "P1: a job does not wait for a node that is rebooting, if it can preempt on another" {
	victim=$(running low 8 -w "$NODE1")
	scontrol reboot "$NODE2"
	wait_until node_is "$NODE2" REBOOT_ISSUED
	assert_preempts "$(job high 8)" "$victim"
}

@test "P2: nobody is preempted on a node that will reboot once it is idle" {
	running shared-low 8 -w "$NODE1"
	victim=$(running low 8)
	scontrol reboot ASAP "$NODE1"
	assert_preempts "$(job high 8)" "$victim"
}

# hang_epilog NODE: $hung is completing there from now on.
hang_epilog() {
	hung=$(running high 8 -w "$1")
	touch "slow-$hung"
	scancel "$hung"
	wait_state COMPLETING "$hung"
}

@test "P1: a job stops waiting for a node whose epilog hangs, and preempts on another" {
	victim=$(running low 8 -w "$NODE1")
	hang_epilog "$NODE2"
	assert_preempts "$(job high 1)" "$victim"
	rm "slow-$hung"
}

@test "O1, O3: a job that needs a node whose epilog hangs stops holding others back" {
	hang_epilog "$NODE2"
	stuck=$(job high 4 -N2)
	assert_holds_nobody "$stuck"
	rm "slow-$hung"
	wait_state RUNNING "$stuck"
}

# set_health NUMBER NUMBER: of $NODE1 and $NODE2.
set_health() {
	needs_slurm 23.11 extra_constraints
	scontrol update "NodeName=$NODE1" "Extra={\"health\": $1}"
	scontrol update "NodeName=$NODE2" "Extra={\"health\": $2}"
}

@test "V3: the victim is on the node that suits --extra" {
	set_health 1 9
	running shared-low 8 -w "$NODE1"
	victim=$(running low 8)
	assert_preempts "$(job high 8 --extra='health>5')" "$victim"
}

@test "O1, O3: a job whose --extra suits no node holds nobody back" {
	set_health 9 9
	unsuited=$(job high 4 --extra='health>5' --hold)
	set_health 1 1
	scontrol release "$unsuited"
	assert_holds_nobody "$unsuited"
}

@test "O3, O5: a job that waits for the node that it names keeps nobody off the others" {
	running high 4 -w "$NODE1"
	waiting=("$(job high 8 -w "$NODE1")" "$(job high 8 -w "$NODE1" -N1)")
	running low 1 -w "$NODE2"
	running shared-low 1 -w "$NODE2"
	assert_state PENDING "${waiting[@]}"
}

@test "P1: a job preempts on the node that --prefer names, beyond its --constraint" {
	running high 8 -w "$NODE1"
	victim=$(running low 8)
	assert_preempts "$(job high 8 --prefer=second -C first)" "$victim"
}

@test "P1: a job preempts within its --constraint if the node that it prefers has no victim" {
	running high 8 -w "$NODE2"
	victim=$(running low 8)
	assert_preempts "$(job high 8 --prefer=second -C first)" "$victim"
}

@test "P2: a job takes the idle node of its --constraint, and preempts nobody for --prefer" {
	running low 8 -w "$NODE2"
	assert_preempts "$(job high 8 --prefer=second -C first)"
}

@test "P2, O1: a job whose --switches cannot be met preempts and holds back nobody" {
	running low 8 -w "$NODE1"
	assert_holds_nobody "$(job high 8 -N2 --switches=1@5:00)"
}

@test "P1: a job preempts once it has waited long enough for its --switches" {
	victim=$(running low 8 -w "$NODE1")
	assert_preempts "$(job high 8 -N2 --switches=1@0:03)" "$victim"
}
