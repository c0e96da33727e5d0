# Runs the blocks of doc/recipes.md, each test in a folder of its own.

load "${BASH_SOURCE[0]%/*}/graces"

# recipes_start PACKAGE...: a cluster with the standard grace, and a Python with these
# packages of conda-forge. $SCLASS_CLIENTS names an environment that has them already.
recipes_start() {
	STANDARD_GRACE=1 own_queues_start || return
	local prefix=${SCLASS_CLIENTS:-$SANDBOX/clients}
	if [[ -z ${SCLASS_CLIENTS-} ]] && command -v micromamba >/dev/null; then
		(umask 022 && timeout 900 micromamba create -qy -p "$prefix" --override-channels -c conda-forge python=3.12 "$@") ||
			echo "# micromamba could not install $*" >&3
	fi
	export PATH=$prefix/bin:$PATH
}

# needs_module MODULE PACKAGE
needs_module() {
	as_user python3 -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('$1'))" ||
		skip "needs $2: put micromamba in PATH, or set SCLASS_CLIENTS to a Python environment that has it"
}

setup() {
	own_queues_setup
	mkdir -m 777 "$BASE" && cd "$BASE" || return
	export SBATCH_PARTITION=$BASE HOME=$PWD PYTHONPATH=$PWD PYTHONDONTWRITEBYTECODE=1
	awk -F'"' '/^```/ { file = $2; next } file { print >file }' "$SOURCE_DIR/doc/recipes.md"
	# The first run is slow, so that it is preempted in time; later ones are quick.
	cat >model.py <<-END
		import os, pathlib, time

		def train_one_step(step):
		    run = int(os.environ.get("SLURM_RESTART_COUNT", 0))
		    with open("$PWD/steps-" + os.environ.get("SLURM_ARRAY_TASK_ID", os.environ.get("RANK", "0")), "a") as log:
		        print(run, step, file=log)
		    if not run:
		        time.sleep(0.5)

		def load_checkpoint():
		    file = pathlib.Path("checkpoint")
		    return int(file.read_text()) if file.exists() else 0

		def save_checkpoint(step):
		    time.sleep(0 if "SLURM_RESTART_COUNT" in os.environ else 0.3)
		    pathlib.Path("checkpoint.new").write_text(str(step))
		    os.replace("checkpoint.new", "checkpoint")
	END
}

# drive COMMAND...: a program that submits jobs and waits for them, in the background.
drive() {
	as_user timeout $((5 * WAIT_SECONDS)) "$@" >driver.out 2>driver.err 3>&- &
	driver=$!
}

# assert_driver_prints TEXT: it succeeds, and that is its last line.
assert_driver_prints() {
	wait "$driver" || fail "the driver failed: $(tail -n 30 driver.err)" || return
	[[ -z ${1-} ]] || assert_equal "$(tail -n 1 driver.out)" "$1"
}

# preempt_at_work [LOG]...: once a few steps are done.
preempt_at_work() {
	local log
	for log in "${@:-steps-0}"; do
		wait_until awk 'END { exit NR < 4 }' "$log" || fail "$(tail -n 20 ./*.out ./*.err)" || return
	done
	urge
}

# assert_resumed [LOG]: the second run kept the work from before the signal, skipped
# none, and went on to the end. A job that requeues itself works on until it is stopped.
assert_resumed() {
	local log=${1:-steps-0} last first
	wait_until grep -x '1 999' "$log" || fail "$(tail -n 20 ./*.out ./*.err)" || return
	last=$(sed -n 's/^0 //p' "$log" | tail -n 1)
	first=$(sed -n 's/^1 //p' "$log" | head -n 1)
	((first >= 3 && first <= last + 1)) || fail "stopped in step $last, and went on from $first"
}

# assert_script_resumes FILE [SBATCH OPTION]...
assert_script_resumes() {
	local id
	id=$(as_user sbatch --parsable "${@:2}" "$1")
	preempt_at_work steps-0
	assert_resumed steps-0
	wait_state COMPLETED "$id"
	assert_equal "$(preempted_runs "$id" qos)" low
}
