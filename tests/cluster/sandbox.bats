#!/usr/bin/env bats
# The sandbox itself: private, on loopback, and gone however it ends.

load helpers

sandbox=$SOURCE_DIR/contrib/sandbox

setup_file() {
	unset BATS_NO_PARALLELIZE_WITHIN_FILE
}

setup() {
	scratch=$(mktemp -d /tmp/sclass.XXXXXX)
	chmod 1777 "$scratch"
	folder=$scratch/cluster
	cd "$scratch" || return 1
}

teardown() {
	[[ -z ${shell-} ]] || kill -- "-$shell" 2>/dev/null || true
	[[ ! -f $folder/env ]] || "$sandbox" stop "$folder"
	rm -rf "$scratch"
}

# The ids of the processes that work in the cluster's folder, with commas.
members() {
	find /proc/[0-9]*/cwd -maxdepth 0 -lname "$folder/*" 2>/dev/null | cut -d/ -f3 | paste -sd,
}

nothing_left() {
	local left
	left=$(members)
	[[ -z $left ]] || ! ps -f -p "$left"
}

in_cluster() {
	bash -c 'source "$0/env" && cd "$SANDBOX/work" && exec "$@"' "$folder" "$@"
}

# `sandbox shell` as a terminal would run it, in a process group of its own.
# Sets shell and folder.
shell_in_background() {
	setsid env --default-signal "$sandbox" shell --nodes gpu1 -- "$@" 3>&- &
	shell=$!
	wait_until pgrep -f "sandbox keep [^ ]+ $shell\$"
	folder=$(pgrep -af "sandbox keep [^ ]+ $shell\$" | awk 'NR == 1 { print $(NF - 1) }')
}

shell_with_job() {
	shell_in_background sh -c 'cd "$SANDBOX/work" && sbatch --wrap "touch running; exec sleep 600" && exec sleep 600'
	wait_until test -f "$folder/work/running"
}

assert_interrupted() {
	local status=0
	kill -INT -- "-$shell"
	wait "$shell" || status=$?
	assert_equal "$status" 130
	wait_until nothing_left
	[[ ! -e $folder ]]
}

@test "sandbox: listens on loopback only, and stop ends every daemon, job and waiting client" {
	"$sandbox" start --owner $$ --backup --rest --nodes gpu1 "$folder"
	in_cluster sbatch --gres=gpu:8 --wrap \
		'trap "" TERM; (setsid tail -f /dev/null &); srun sh -c "touch running; exec sleep 600"'
	wait_until test -f "$folder/work/running"
	in_cluster srun --gres=gpu:8 true 3>&- &
	wait_until in_cluster sh -c 'squeue -h -t PENDING | grep .'
	assert_contains "$(ps -o comm= -p "$(members)")" mariadbd munged sleep slurmrestd slurmstepd srun tail

	addresses=$(ss -Hltunp | grep -E "pid=($(members | tr , '|'))," | awk '{ print $5, $7 }')
	assert_contains "$addresses" '"slurmctld"' '"slurmdbd"' '"slurmd"' '"srun"'
	run ! grep -v '^127\.' <<<"$addresses"

	"$sandbox" stop "$folder"
	wait_until nothing_left
}

@test "sandbox: stays on loopback, and srun works, where the host's name has another address" {
	unshare --uts --mount --net true || skip "needs the right to make namespaces"
	printf '127.0.0.1 localhost\n192.0.2.1 far\n' >hosts
	cat >inside <<-END
		hostname far && mount --bind hosts /etc/hosts &&
			ip link set lo up && ip address add 192.0.2.1/32 dev lo &&
			exec "$sandbox" shell --nodes gpu1 -- timeout "$WAIT_SECONDS" srun ss -Hltn
	END
	addresses=$(unshare --uts --mount --net sh inside | awk '{ print $4 }')
	assert_contains "$addresses" 127.0.0.1:
	run ! grep -v '^127\.' <<<"$addresses"
}

@test "sandbox: a daemon that fails is named with its cause, and nothing is left" {
	run ! "$sandbox" start --conf SchedulerType=sched/nonsense "$folder"
	assert_contains "$output" 'slurmctld exited' sched/nonsense
	wait_until nothing_left
}

@test "sandbox: Ctrl-C during the start leaves nothing" {
	shell_in_background sleep 600
	wait_until test -f "$folder/run/slurmdbd.pid"
	assert_interrupted
}

@test "sandbox: Ctrl-C while it waits for the nodes leaves nothing" {
	# shellcheck disable=SC2317,SC2329  # the sandbox calls it
	sinfo() {
		touch asked
		echo 'gpu1 unk'
	}
	export -f sinfo
	shell_in_background sleep 600
	wait_until test -f asked
	assert_interrupted
}

@test "sandbox: Ctrl-C with a job running leaves nothing" {
	shell_with_job
	assert_interrupted
}

@test "sandbox: no process outlives a shell that is killed" {
	shell_with_job
	kill -KILL -- "-$shell"
	wait_until nothing_left
	rm -rf "$folder"
}

@test "sandbox: needs no root, and ignores the variables of another cluster" {
	cp -R "$SOURCE_DIR"/contrib/sandbox* .
	install_in "$scratch/tree"
	chmod -R a+rX .
	run -0 run_as daemon env SLURM_JOB_ID=99 SLURM_PARTITION=elsewhere \
		./sandbox shell --nodes gpu1 --tree tree --slurm "$(build_setting SLURM_PREFIX)" -- \
		srun --comment priority_class=high --gres=gpu:8 sh -c 'id -u; printenv SLURM_JOB_QOS CUDA_VISIBLE_DEVICES'
	assert_contains "$output" $'\nhigh\n0,1,2,3,4,5,6,7'
	run ! grep -x 0 <<<"$output"
}

@test "sandbox: refuses a folder that is in use or has an unfit name, an unknown option and a bad setting" {
	touch precious
	run ! "$sandbox" start "$scratch"
	assert_contains "$output" 'is not empty'
	[[ -f precious ]]
	run ! "$sandbox" start "$scratch/a b"
	assert_contains "$output" 'at most 60 letters'
	run ! "$sandbox" stop "$scratch"
	assert_contains "$output" 'is not a sandbox'
	run ! "$sandbox" start --nonsense "$folder"
	assert_contains "$output" --nonsense
	run ! "$sandbox" start --conf NoSuchKey=1 "$folder"
	assert_contains "$output" 'Slurm refuses the settings' NoSuchKey
}
