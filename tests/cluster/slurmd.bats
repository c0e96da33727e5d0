#!/usr/bin/env bats
# A slurmd does under sclass's SelectType what it does under select/cons_tres.
#
# slurm.conf gives the node one socket of four cores. Its hardware has two of
# two, with a GPU on each.

load helpers

setup_file() {
	! slurm_at_least 25.11 || return 0
	cluster_start --conf SlurmdParameters= --nodes 'gpu1 Sockets=1 CoresPerSocket=4 RealMemory=100 Gres=gpu:2' \
		--gres 'Name=gpu File=@DIR@/dev/nvidia0 Cores=0-1' --gres 'Name=gpu File=@DIR@/dev/nvidia1 Cores=2-3' \
		--env 'gpu1:HWLOC_SYNTHETIC=package:2 core:2 pu:1' --conf DefMemPerCPU=10 \
		--partition 'main Nodes=ALL AllowQos=high,medium,low Default=YES'
}

setup() {
	! slurm_at_least 25.11 || skip "from Slurm 25.11, slurmd always registers slurm.conf's sockets"
	cluster_setup
}

assert_hardware_sockets() {
	assert_contains "$(scontrol show node gpu1)" 'Gres=gpu:2(S:0-1)' 'State=IDLE '
	assert_equal "$(as_user srun --qos=low --gres=gpu:2 printenv CUDA_VISIBLE_DEVICES)" 0,1
}

registrations() {
	sdiag | awk '/MESSAGE_NODE_REGISTRATION_STATUS/ { sub(/.*count:/, ""); count = $1 } END { print count + 0 }'
}

has_registered_since() {
	(($(registrations) > $1))
}

@test "slurmd registers the hardware's sockets where slurm.conf differs" {
	assert_hardware_sockets
}

@test "and again after a reconfigure" {
	# A later controller starts anew, and counts from 0.
	before=0
	slurm_at_least 23.11 || before=$(registrations)
	reconfigure
	wait_until has_registered_since "$before"
	assert_hardware_sockets
}
