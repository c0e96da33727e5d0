#!/usr/bin/env bats
# The CPUs and memory that tasks really have (T4).
#
# Two of this host's CPUs play two sockets. GPU 0 is beside the second and GPU 1
# beside the first, so that Slurm's own order gives each task the far one.

load helpers
load machines

# With --gpus-per-task, newer releases would hand each task the near GPU.
FAR=(-n2 --gpus=2 '--gpu-bind=map_gpu:0,1')

# task/affinity takes a machine's CPUs to be numbered from 0.
has_two_cpus() {
	taskset -c 0 taskset -c 1 true
}

setup() {
	has_two_cpus || skip "needs CPUs 0 and 1"
	cluster_setup
}

setup_file() {
	local xml=$BATS_FILE_TMPDIR/etc/machine.xml gres
	has_two_cpus || return 0
	mkdir "${xml%/*}"
	machine_xml >"$xml" <<-END
		socket 0
		port
		pci 0000:20:00.0 0302 10de:20b0 nvml1
		socket 1
		port
		pci 0000:10:00.0 0302 10de:20b0 nvml0
	END
	mapfile -t gres < <(gres_options ALL "$xml" | sed 's/NodeName=ALL //')
	cluster_start "${gres[@]}" --conf TaskPlugin=task/affinity \
		--etc "${xml%/*}" --env shown:HWLOC_XMLFILE=@DIR@/etc/machine.xml \
		--nodes 'shown,blind CoresPerSocket=1 Gres=gpu:2' \
		--partition 'main Nodes=ALL AllowQos=high,medium,low Default=YES'
	cat >report <<-'END'
		#!/bin/sh
		echo "gpu$SLURM_STEP_GPUS:cpu$(sed -n 's/^Cpus_allowed_list:\t//p' /proc/self/status)"
	END
	chmod 755 report
}

teardown() {
	rm -rf "$SANDBOX/etc/machine.xml.root"
	cluster_teardown
}

# machine_file PATH [TEXT]: in what stands in for the node's /dev, /proc and /sys.
machine_file() {
	(umask 022 && install -D -m 666 /dev/stdin "$SANDBOX/etc/machine.xml.root$1" <<<"${2-}")
}

# The driver's numbers run against the bus, and AutoDetect=nvidia follows them.
swap_device_files() {
	machine_file /proc/driver/nvidia/gpus/0000:10:00.0/information 'Device Minor: 1'
	machine_file /proc/driver/nvidia/gpus/0000:20:00.0/information 'Device Minor: 0'
}

# tasks OPTION...: each task's GPUs and CPUs.
tasks() {
	as_user srun -N1 -w shown "$@" ./report 2>&1 | sort | xargs
}

# in_job COMMAND...: in a job that has the whole node.
in_job() {
	as_user salloc -Q -N1 -w shown -n2 --gpus=2 "$@"
}

# The memory policy of the task with GPU 1, whose NUMA node 0 every host has.
memory_policy() {
	as_user srun -N1 -w shown "$@" awk 'ENVIRON["SLURM_STEP_GPUS"] ~ /1/ { print $2; exit }' /proc/self/numa_maps
}

@test "T4: each task runs beside its own GPU" {
	assert_equal "$(tasks "${FAR[@]}")" 'gpu0:cpu1 gpu1:cpu0'
	assert_equal "$(tasks -n2 --gpus-per-task=1)" 'gpu0:cpu1 gpu1:cpu0'
	assert_equal "$(tasks -n2 --gpus=2 --gpu-bind=map_gpu:1,0)" 'gpu0:cpu1 gpu1:cpu0'
}

@test "T4: a task that has a whole node's cores is bound to the near ones" {
	assert_equal "$(in_job srun -n1 --whole --gpus=1 ./report)" gpu0:cpu1
}

@test "T4: a task keeps the CPUs that it asked for, near or not" {
	assert_equal "$(tasks -c2 --gpus=1 | cut -d : -f 2)" cpu0-1
	assert_equal "$(tasks --cpus-per-gpu=2 --gpus=1 | cut -d : -f 2)" cpu0-1
}

@test "T4: a task stays inside its step's cores" {
	wait_state RUNNING "$(submit -w shown)"
	run -0 as_user salloc -Q -N1 -w shown --gpus=2 srun --overcommit "${FAR[@]}" ./report
	assert_equal "$(sort <<<"$output" | xargs)" 'gpu0:cpu1 gpu1:cpu1'
}

@test "T4: the user's own binding is left alone" {
	assert_equal "$(tasks "${FAR[@]}" --cpu-bind=map_cpu:0,1)" 'gpu0:cpu0 gpu1:cpu1'
	assert_equal "$(tasks "${FAR[@]}" --cpu-bind=cores)" 'gpu0:cpu0 gpu1:cpu1'
	assert_equal "$(tasks "${FAR[@]}" --cpu-bind=none)" 'gpu0:cpu0-1 gpu1:cpu0-1'
}

@test "T4: tasks that share their GPUs are left alone" {
	assert_equal "$(in_job srun -n2 --gpus=1 ./report | sort | xargs)" 'gpu0:cpu0 gpu0:cpu1'
}

@test "T4: a task prefers the memory beside its GPU, unless the user chose" {
	[[ -r /proc/self/numa_maps ]] || skip "this kernel has no NUMA support"
	assert_contains "$(memory_policy "${FAR[@]}")" prefer
	assert_equal "$(memory_policy "${FAR[@]}" --mem-bind=none)" default
	assert_equal "$(memory_policy --gpus=2)" default
}

@test "T4: a task whose GPUs hwloc cannot see runs as Slurm bound it" {
	assert_equal "$(tasks -w blind "${FAR[@]}")" 'gpu0:cpu0 gpu1:cpu1'
}

@test "T4: a task that is confined to a device file runs beside that GPU, whatever its number" {
	swap_device_files
	machine_file /dev/nvidia0
	assert_equal "$(in_job srun -n1 --whole --gpus=1 ./report)" gpu0:cpu0
	# Free to open both, it gets the GPU that CUDA calls 0.
	machine_file /dev/nvidia1
	assert_equal "$(in_job srun -n1 --whole --gpus=1 ./report)" gpu0:cpu1
}

@test "T4: a task runs as Slurm bound it on a node with a partitioned GPU" {
	machine_file /sys/bus/pci/devices/0000:20:00.0/current_compute_partition SPX
	assert_equal "$(tasks "${FAR[@]}")" 'gpu0:cpu1 gpu1:cpu0'
	machine_file /sys/bus/pci/devices/0000:20:00.0/current_compute_partition CPX
	assert_equal "$(tasks "${FAR[@]}")" 'gpu0:cpu0 gpu1:cpu1'
}

@test "T4: binding=off in plugstack.conf turns it off" {
	sed -i.on 's/$/ binding=off/' "$SANDBOX/etc/plugstack.conf"
	run tasks "${FAR[@]}"
	mv "$SANDBOX"/etc/plugstack.conf{.on,}
	assert_equal "$output" 'gpu0:cpu0 gpu1:cpu1'
}

@test "T4: it binds without a task plugin too" {
	conf_set TaskPlugin=
	daemon restart slurmctld shown blind
	assert_equal "$(tasks "${FAR[@]}")" 'gpu0:cpu1 gpu1:cpu0'
}
