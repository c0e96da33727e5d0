#!/usr/bin/env bats
# Which nodes, GPUs and cores jobs get (T1-T3).
#
# Each slurmd is shown the machine of two_islands, and must accept it without
# config_overrides: GPUs 0-3 are beside cores 0-7, and 4-7 beside 8-15.

load helpers
load machines

setup_file() {
	local xml=$BATS_FILE_TMPDIR/machine.xml gres typed gpu
	two_islands | machine_xml >"$xml"
	# As on many real machines, the device files are in another order than the GPUs.
	mapfile -t gres < <(gres_options 'n[1-3],heavy,sharded' "$xml" | sed s/nvidia1/nvidia8/)
	mapfile -t typed < <(gres_options typed "$xml" | sed '1,6s/$/ Type=old/; 7,8s/$/ Type=new/')
	for gpu in {0..7}; do
		gres+=("--gres=NodeName=bare[1-2] Name=gpu File=@DIR@/dev/nvidia$gpu")
	done
	cluster_start --env "slurmd:HWLOC_XMLFILE=$xml" "${gres[@]}" "${typed[@]}" \
		--conf SlurmdParameters= --conf DefMemPerCPU=10 --conf GresTypes=gpu,shard \
		--nodes 'n[1-3],bare[1-2] RealMemory=500' \
		--nodes 'heavy RealMemory=500 Weight=9' \
		--nodes 'typed RealMemory=500 Gres=gpu:old:6,gpu:new:2' \
		--nodes 'sharded RealMemory=500 Gres=gpu:8,shard:16' \
		--partition 'main Nodes=n[1-3],heavy AllowQos=high,medium,low Default=YES' \
		--partition 'spread Nodes=n[1-3] AllowQos=high,medium,low LLN=YES' \
		--partition 'bare Nodes=bare[1-2] AllowQos=high,medium,low' \
		--partition 'other Nodes=typed,sharded'
}

# held JOB: "NODES CORES GPUS", with "; " between nodes that differ.
held() {
	scontrol -d show job "$1" |
		sed -n 's/^ *Nodes=\(.*\) CPU_IDs=\([^ ]*\) Mem=[0-9]* GRES=/\1 \2 /p' |
		sed 's/[a-z:]*:[0-9]*(IDX:\([^)]*\))/\1/g' | paste -sd ';' | sed 's/;/; /g'
}

# allocate OPTION...: starts a job without processes at once, and prints its id.
allocate() {
	local said
	said=$(as_user salloc --no-shell --immediate=20 "$@" 2>&1) || fail "salloc $*: $said" || return
	sed -n 's/.*Granted job allocation //p' <<<"$said"
}

# gets 'NODES CORES GPUS' OPTION...: leaves the id in $job.
gets() {
	job=$(allocate "${@:2}")
	assert_equal "$(held "$job")" "$1"
}

end() {
	scancel "$@"
	wait_state CANCELLED "$@"
}

# Keep these GPUs of n1 taken, each with one core beside it.
keep_gpus() {
	local gpu id spare=()
	for gpu in {0..7}; do
		id=$(allocate -w n1 --gpus=1)
		[[ " $* " == *" $gpu "* ]] || spare+=("$id")
	done
	end "${spare[@]}"
}

@test "T1: with the lines of sclass gres, small jobs leave a whole island" {
	local gpu
	for gpu in 0 1 2 3; do
		gets "n1 $gpu $gpu" -w n1 --gres=gpu:1
	done
	run -0 as_user srun -w n1 --gres=gpu:4 printenv CUDA_VISIBLE_DEVICES
	assert_equal "$output" 4,5,6,7
	assert_equal "$(sinfo -hR)" ''
}

@test "T1: every way to ask gets the island that fits best" {
	local request
	keep_gpus 4 5
	for request in --gres=gpu:2 --gpus=2 --gpus-per-node=2 '--gpus-per-task=2 -n1' \
		'--gpus-per-socket=2 --sockets-per-node=1'; do
		# shellcheck disable=SC2086
		gets 'n1 10 6-7' -w n1 $request
		end "$job"
	done
	gets 'n1 10-11 6-7' -w n1 -n2 --gpus-per-task=1
}

@test "T1: a typed job gets the best GPUs of each type" {
	gets 'typed 8 4,6' -p other -w typed --gres=gpu:old:1,gpu:new:1
	gets 'typed 9 5' -p other -w typed --gres=gpu:old:1
	gets 'typed 0 0-1' -p other -w typed --gres=gpu:old:2
}

@test "T1: a job on several nodes gets the best GPUs of each" {
	keep_gpus 0 1 4
	gets 'n1 9-10 5-7; n2 0-1 0-2' -w 'n[1-2]' --gpus-per-node=3 --ntasks-per-node=2
}

@test "T1: a GPU whose shards are in use is not free" {
	allocate -p other -w sharded --gres=shard:1
	gets 'sharded 8 4-7' -p other -w sharded --gres=gpu:4
	gets 'sharded 1 1-3' -p other -w sharded --gres=gpu:3
}

@test "T1: a job that starts by preemption is placed like any other" {
	local id
	id=$(submit -w n1 --qos=low --gpus=4)
	wait_state RUNNING "$id"
	gets 'n1 8 4-5' -w n1 --qos=high --gpus=2
	id=$(submit -N1 -w n1 --qos=high --gpus=3)
	wait_state RUNNING "$id"
	assert_equal "$(held "$id")" 'n1 0 0-2'
}

@test "T1: of two victims that cost the same, the one that frees a linked pair goes" {
	local gate paired lone
	keep_gpus 0 1 4 5 6
	gate=$(submit --hold)
	# They start in one pass, the second first. Equal victims would go by newest id.
	paired=$(submit -w n1 --qos=low --gpus=1 "--dependency=afterany:$gate")
	lone=$(submit -w n1 --qos=low --gpus=1 "--dependency=afterany:$gate")
	scontrol update "JobId=$paired" Priority=1
	scontrol update "JobId=$lone" Priority=2
	scancel "$gate"
	wait_state RUNNING "$paired" "$lone"
	assert_equal "$(held "$paired"), $(held "$lone")" 'n1 2 2, n1 11 7'
	id=$(submit -N1 -w n1 --gpus=2)
	wait_state RUNNING "$id"
	assert_equal "$(held "$id")" 'n1 2 2-3'
	assert_state RUNNING "$lone"
}

@test "T2: cores are beside the GPUs, and are shared out as they are" {
	gets 'n1 0-2 0' -w n1 --gpus=1 -n3
	gets 'n1 3,8-11 1,4-7' -w n1 --gpus=5 -c5
	cancel_all
	gets 'n1 0,8 0-4' -w n1 --gpus=5 -c2
	gets 'n1 9-14 5-6' -w n1 --gpus=2 --cpus-per-gpu=3
}

@test "T2: far cores make up for those that are taken" {
	gets 'n1 0-5 0' -w n1 --gpus=1 -c6
	gets 'n1 6-9 1' -w n1 --gpus=1 -c4
	gets 'n1 10 2' -w n1 --gpus=1
}

@test "T2: cores that are reserved for others stay theirs" {
	scontrol create reservation ReservationName=cores \
		StartTime=now Duration=10 Users=root Nodes=n1 CoreCnt=6
	run held "$(allocate -w n1 --gpus=5 -c3)"
	scontrol delete ReservationName=cores
	# Slurm reserves cores 0-2 and 8-10; older releases, 0-5.
	if slurm_at_least 23.11; then
		assert_equal "$output" 'n1 3-4,11 0-4'
	else
		assert_equal "$output" 'n1 6,8-9 0,4-7'
	fi
}

@test "T3: a job joins the fullest island where it fits, and spares idle nodes" {
	gets 'n2 0 0' -w n2 --gpus=1
	gets 'n3 0 0-1' -w n3 --gpus=2
	gets 'n3 1 2' --gres=gpu:1
	gets 'n2 1 1-3' --gpus=3
	gets 'n[2-3] 8 4-7' -N2 --gpus-per-node=4
}

@test "T3: a whole island on an idle node beats scattered GPUs" {
	keep_gpus 0 1 4 5
	gets 'n2 0 0-3' --gpus=4
}

@test "T3: the best node is passed over when its memory or cores do not suffice" {
	allocate -w n1 --gpus=3 --mem=450
	allocate -w n2 --gpus=2 -c15
	allocate -w n3 --gpus=1
	gets 'n3 1-2 1' --gpus=1 -c2 --mem=100
}

@test "T3: node weights and LLN come first" {
	allocate -w heavy --gpus=1
	gets 'n1 0 0' --gpus=1
	gets 'n2 0 0' --gpus=1 -p spread
}

@test "T3: enforce-binding comes first, and the job does not wait" {
	gets 'n1 0-7 0' -w n1 --gpus=1 -c8
	gets 'n1 8-15 4' -w n1 --gpus=1 -c8 --gres-flags=enforce-binding
}

@test "T3: a job that fits only across nodes starts at once" {
	allocate -w 'n[1-3],heavy' --gpus-per-node=6
	job=$(allocate --gpus=5)
	assert_equal "$(job_field "$job" NumNodes)" 3
}

@test "T3: switch topology comes first" {
	printf 'SwitchName=%s\n' 'a Nodes=n1,bare[1-2],typed,sharded,heavy' 'b Nodes=n[2-3]' \
		'top Switches=a,b' >"$SANDBOX/etc/topology.conf"
	conf_set TopologyPlugin=topology/tree
	daemon restart slurmctld
	reconfigure
	allocate -w n1 --gpus=1
	allocate -w n2 --gpus=2
	gets 'n2 1 2' --gpus=1 -x heavy
	job=$(allocate -N2 --gpus-per-node=1 -x heavy)
	assert_equal "$(job_field "$job" NodeList)" 'n[2-3]'
}

@test "with no topology known, nodes and GPUs are Slurm's choice" {
	allocate -p bare -w bare2 --gpus=3
	gets 'bare1 0 0' -p bare --gres=gpu:1
}
