# For tests on real daemons: one sandbox for each file, jobs, and waiting.
#
#	load helpers
#	setup_file() { cluster_start --nodes 'gpu[1-2]'; }
#	@test "P1: high preempts low" {
#		low=$(submit -N2 --gres=gpu:8 --qos=low)
#		wait_state RUNNING "$low"
#		...
#	}
#
# Plain commands run as the cluster's admin, in $SANDBOX/work. After each test
# slurmctld must still run, and every job is cancelled.

bats_require_minimum_version 1.5.0

SOURCE_DIR=$(realpath "${BASH_SOURCE[0]%/*}/../..")
BUILD_DIR=${SCLASS_BUILD:-$SOURCE_DIR/build}
: "${WAIT_SECONDS:=60}"

# A file whose tests can run at once, each on nodes of its own, unsets this in
# setup_file and brings a teardown that cancels only the test's own jobs.
export BATS_NO_PARALLELIZE_WITHIN_FILE=true

# --- The build

# build_setting NAME: what configure found, such as SLURM_PREFIX.
build_setting() {
	sed -n "s/^$1 = //p" "$BUILD_DIR/Makefile"
}

# install_in DESTDIR
install_in() {
	flock "$BUILD_DIR" make -s -C "$BUILD_DIR" install DESTDIR="$1" >/dev/null
}

# --- The cluster

# cluster_start [OPTION]...: with the options of `contrib/sandbox start`.
# Classes have no grace, unless STANDARD_GRACE is set.
cluster_start() {
	[[ ${STANDARD_GRACE-} ]] || set -- --no-grace "$@"
	SANDBOX=$(mktemp -d /tmp/sclass.XXXXXX)
	"$SOURCE_DIR/contrib/sandbox" start --owner $$ "$@" "$SANDBOX" || return 1
	# shellcheck source=/dev/null
	source "$SANDBOX/env"
	cd "$SANDBOX/work" || return 1
}

# Set KEEP_SANDBOX=1 to keep the folder, with its logs.
cluster_stop() {
	[[ -f ${SANDBOX-}/env ]] || return 0
	cd / && "$SOURCE_DIR/contrib/sandbox" stop "$SANDBOX" || return 1
	if [[ ${KEEP_SANDBOX-} ]]; then
		echo "# kept $SANDBOX" >&3
	else
		rm -rf "$SANDBOX"
	fi
}

# daemon start|stop|restart|kill|pid NAME...: slurmctld, backup, slurmdbd, a node...
daemon() {
	"$SOURCE_DIR/contrib/sandbox" daemon "$SANDBOX" "$@"
}

# conf_set KEY=VALUE...: change slurm.conf; then reconfigure or restart.
conf_set() {
	"$SOURCE_DIR/contrib/sandbox" set "$SANDBOX" "$@"
}

reconfigure() {
	scontrol reconfigure && wait_until sinfo
}

# slurm_at_least 24.11
slurm_at_least() {
	local release=${SANDBOX_SLURM_RELEASE:-$(build_setting SLURM_VERSION | cut -d . -f 1,2)}
	((${release/./} >= ${1/./}))
}

# needs_slurm 24.11 FEATURE
needs_slurm() {
	slurm_at_least "$1" || skip "$2 came with Slurm $1"
}

# A file that defines its own setup or teardown calls these from it.
cluster_setup() {
	[[ -d ${SANDBOX-} ]] || return 0
	cd "$SANDBOX/work" || return 1
	log_mark
}

cluster_teardown() {
	[[ -d ${SANDBOX-} ]] || return 0
	if ! daemon pid slurmctld >/dev/null; then
		echo "slurmctld is not running:"
		tail -n 30 "$SANDBOX/log/slurmctld.out"
		# Spare the file's other tests.
		daemon start slurmctld && cancel_all
		return 1
	fi
	[[ ${BATS_TEST_COMPLETED-}${BATS_TEST_SKIPPED-} || -e $BATS_TEST_TMPDIR/shown ]] || show_cluster
	cancel_all
}

setup() { cluster_setup; }
teardown() { cluster_teardown; }
teardown_file() { cluster_stop; }

# --- Users

# as_user COMMAND...
# shellcheck source=../../contrib/sandbox.d/users.bash
source "$SOURCE_DIR/contrib/sandbox.d/users.bash"

as_other_user() {
	run_as "${SANDBOX_OTHER_USER:?call needs_root first}" "$@"
}

# For a test that needs a second user, or a user who is refused an admin's rights.
needs_root() {
	((EUID == 0)) || skip "needs root, to act as users who are not Slurm's admin"
}

# --- Jobs

# submit [SBATCH OPTION]...: prints the id of a job that runs until cancelled,
# or runs --wrap's command. Set SUBMIT_AS=$SANDBOX_OTHER_USER for the second user.
submit() {
	local script=(--wrap 'exec sleep 3600')
	[[ " $* " != *" --wrap"[\ =]* ]] || script=()
	run_as "${SUBMIT_AS:-$SANDBOX_USER}" sbatch --parsable "${script[@]}" "$@"
}

# job_field JOB FIELD: a field of `squeue --Format`, such as QOS or Reason.
job_field() {
	squeue -h -t all -j "$1" -O "$2:" | sed 's/ *$//'
}

job_state() {
	job_field "$1" State
}

# in_state STATE JOB...: STATE is a regular expression, such as 'PENDING|RUNNING'.
in_state() {
	local job
	for job in "${@:2}"; do
		[[ $(job_state "$job" | sort -u) =~ ^($1)$ ]] || return 1
	done
}

no_jobs() {
	local jobs
	jobs=$(squeue -ah -o %i) && [[ -z $jobs ]]
}

cancel_all() {
	wait_until cancel_remaining
}

# Pending jobs go first, so that none starts in what the others free.
cancel_remaining() {
	no_jobs && return 0
	squeue -ah -t PENDING -o %F | sort -u | xargs -r scancel -Q -t PENDING
	squeue -ah -t RUNNING,SUSPENDED,CONFIGURING -o %i | xargs -r scancel -Q
	no_jobs
}

# --- Waiting and asserting

# wait_until COMMAND...: for up to WAIT_SECONDS.
wait_until() {
	local deadline=$((SECONDS + WAIT_SECONDS)) said
	until said=$("$@" 2>&1); do
		((SECONDS < deadline)) || {
			fail "after $WAIT_SECONDS s, still not: $*${said:+$'\n'$said}"
			return 1
		}
		sleep 0.2
	done
}

wait_state() {
	wait_until in_state "$@"
}

is_past() {
	((EPOCHSECONDS > $1))
}

# skip_requeue_delay JOB [as_user]: it only has to outlast the second in which the job ended.
skip_requeue_delay() {
	wait_state PENDING "$1"
	wait_until is_past "$EPOCHSECONDS"
	"${@:2}" scontrol update job "$1" StartTime=now || in_state RUNNING "$1"
}

assert_state() {
	in_state "$@" || fail "not all $1: ${*:2}"
}

# is_heard_of NODE: it has registered with this run of slurmctld.
is_heard_of() {
	[[ $(scontrol show node "$1") != *SlurmdStartTime=None* ]]
}

# scheduler_cycles main|backfill
scheduler_cycles() {
	sdiag | awk -v want="$1" '/^Main schedule/ { part = "main" } /^Backfilling/ { part = "backfill" }
		part == want && /Total cycles:/ { print $3; exit }'
}

cycles_reached() {
	(($(scheduler_cycles "$1") >= $2))
}

# Wait until the main scheduler has made a whole pass that began after this call.
wait_scheduler() {
	wait_until cycles_reached main $(($(scheduler_cycles main) + 2))
}

# The same for backfill, which makes a pass only when it has a job to try, and
# only after a change: a partition's update counts as one.
wait_backfill() {
	wait_until backfill_reached $(($(scheduler_cycles backfill) + 2))
}

backfill_reached() {
	local name state
	cycles_reached backfill "$1" && return 0
	read -r name state < <(sinfo -ah -o '%R %a')
	scontrol update "PartitionName=$name" "State=${state/inact/inactive}"
	return 1
}

# The jobs are still pending after the main scheduler has had its chance.
assert_stays_pending() {
	wait_scheduler && assert_state PENDING "$@"
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
	[[ $1 == "$2" ]] || fail "expected: $2"$'\n'"  actual: $1"
}

# assert_contains TEXT PART...
assert_contains() {
	local part
	for part in "${@:2}"; do
		[[ $1 == *"$part"* ]] || fail "no \"$part\" in: $1" || return 1
	done
}

# slurmctld's log since the test began, or since log_mark.
controller_log() {
	tail -c "+$((${LOG_MARK:-0} + 1))" "$SANDBOX/log/slurmctld.log"
}

log_mark() {
	LOG_MARK=$(stat -c %s "$SANDBOX/log/slurmctld.log")
}

# log_has REGEX
log_has() {
	controller_log | grep -aE -- "$1"
}

wait_log() {
	wait_until log_has "$1"
}

show_cluster() {
	[[ -d ${SANDBOX-} ]] || return 0
	touch "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/shown"
	timeout 10 squeue -a -o '%10i %14P %14q %8u %11T %16b %12N %r' || true
	controller_log | tail -n 30 | cut -c -300
}

fail() {
	{
		echo "$*"
		show_cluster
	} >&2
	return 1
}
