# Gives each test of a file its own nodes and queues, so that they can run at once.
#
#	$NODE1, $NODE2    8 GPUs, 16 cores and 64000 MB each
#	$BASE, $OTHER     two base queues
#	$SHARED, $WIDE    a shared queue and a shared-cluster queue
#
# All four queues have only $NODE1, until the test calls use_nodes.
# shellcheck disable=SC2034  # the tests read these variables

load "${BASH_SOURCE[0]%/*}/helpers"

# For --conf. Victims stay out of line, where they could preempt in their turn.
LONG_REQUEUE_DELAY=AuthInfo=socket=@DIR@/run/munge.socket,cred_expire=3600

# The sandbox's own, for a --conf that adds to them.
SHORT_INTERVALS=SchedulerParameters=sched_interval=1,bf_interval=1,batch_sched_delay=0,sched_min_interval=0

# own_queues_start [OPTION]...: as cluster_start. Every $BASE gets $BASE_QUOTA, if set.
# With STOCK=1 the tests run without sclass, to show which of them stock Slurm fails.
own_queues_start() {
	local count=${#BATS_TEST_NAMES[@]} number options=()
	for ((number = 1; number <= count; number++)); do
		name_own "$number"
		options+=(
			--partition "$BASE Nodes=$NODE1 AllowQos=high,medium,low"
			--partition "$OTHER Nodes=$NODE1 AllowQos=high,medium,low"
			--partition "$SHARED Nodes=$NODE1 AllowQos=shared-medium,shared-low"
			--partition "$WIDE Nodes=$NODE1 AllowQos=shared-cluster"
		)
		[[ -z ${BASE_QUOTA-} ]] || options+=(--sclass "Queue=$BASE GPUs=$BASE_QUOTA")
	done
	cluster_start ${STOCK:+--stock} --nodes "a[1-$count] Features=any,first" \
		--nodes "b[1-$count] Features=any,second" "${options[@]}" "$@" || return
	unset BATS_NO_PARALLELIZE_WITHIN_FILE
}

name_own() {
	NODE1=a$1 NODE2=b$1
	BASE=base$1 OTHER=other$1 SHARED=shared$1 WIDE=wide$1
	OWN_QUEUES=$BASE,$OTHER,$SHARED,$WIDE
}

own_queues_setup() {
	name_own "$BATS_TEST_NUMBER"
	cluster_setup
}

setup() {
	own_queues_setup
}

teardown() {
	own_queues_teardown
}

own_queues_teardown() {
	if [[ -z ${BATS_TEST_COMPLETED-}${BATS_TEST_SKIPPED-} ]]; then
		[[ -e $BATS_TEST_TMPDIR/shown ]] || show_cluster
	fi
	daemon pid slurmctld >/dev/null || fail "slurmctld is not running" || return
	own_jobs -t PENDING -o %F | xargs -r scancel -Q
	own_jobs -o %i | xargs -r scancel -Q
}

own_jobs() {
	squeue -h -p "$OWN_QUEUES" "$@"
}

show_cluster() {
	local ids
	touch "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/shown"
	own_jobs -t all -O 'JobArrayID:8,Partition:10,QOS:15,StateCompact:4,NodeList:8,tres-per-node:14,Reason:18,system_comment:45,admin_comment:' || true
	sinfo -hN -n "$NODE1,$NODE2" -o '%N %T %E' | sort -u || true
	ids=$(own_jobs -t all -o %A | paste -sd'|')
	controller_log | grep -aE "error|fatal|(JobId=|\()($ids)\b" | tail -n 30 | cut -c -200
}

# set_queue QUEUE KEY=VALUE...
set_queue() {
	scontrol update "PartitionName=$1" "${@:2}"
}

# use_nodes NODE...: for all four queues.
use_nodes() {
	local queue IFS=,
	for queue in $OWN_QUEUES; do
		set_queue "$queue" "Nodes=$*" || return
	done
}

# reserve NODES [KEY=VALUE]...: a reservation named $BASE, from now on.
reserve() {
	scontrol create reservation "ReservationName=$BASE" "Users=$SANDBOX_USER" \
		StartTime=now Duration=600 "Nodes=$1" "${@:2}" >/dev/null
}

# --- Jobs

queue_for() {
	case $1 in
	shared-cluster) echo "$WIDE" ;;
	shared-*) echo "$SHARED" ;;
	*) echo "$BASE" ;;
	esac
}

# job CLASS GPUS [SBATCH OPTION]...: prints the id of a job in the class's queue,
# with GPUS on each node. With 0, the options say what it wants.
job() {
	local gpus=("--gres=gpu:$2")
	[[ $2 != 0 ]] || gpus=()
	submit -p "$(queue_for "$1")" --qos="$1" "${gpus[@]}" "${@:3}"
}

# As job, and waits until it runs.
running() {
	local id
	id=$(job "$@") && wait_state RUNNING "$id" && echo "$id"
}

# het_job CLASS GPUS GPUS [SBATCH OPTION]...: two components, which Slurm puts on
# different nodes. The options are for the first.
het_job() {
	local each=(-p "$(queue_for "$1")" --qos="$1")
	submit "${each[@]}" --gres="gpu:$2" "${@:4}" \
		: "${each[@]}" --gres="gpu:$3"
}

# fill CLASS GPUS...: a running job of each size, with their ids in $FILLED.
fill() {
	local gpus
	FILLED=()
	for gpus in "${@:2}"; do
		# shellcheck disable=SC2086  # options may follow the number
		FILLED+=("$(job "$1" $gpus)")
	done
	wait_state RUNNING "${FILLED[@]}"
}

# job_time JOB FIELD: a time of squeue's, in Unix seconds; fails if it is not set.
job_time() {
	SLURM_TIME_FORMAT=%s job_field "$1" "$2" | grep -m1 -xE '[0-9]+'
}

# is_past_its FIELD JOB
is_past_its() {
	local time
	time=$(job_time "$2" "$1") && is_past "$time"
}

# Slurm's clock has whole seconds: what starts after this is younger than the job.
wait_older() {
	wait_until is_past_its StartTime "$1"
}

# A requeued job is back in line once Slurm's delay is over.
wait_eligible() {
	wait_state PENDING "$1" && wait_until is_past_its EligibleTime "$1"
}

# --- Order

# Wait until both schedulers have made a whole pass that began after this call.
wait_both_schedulers() {
	local main
	main=$(scheduler_cycles main) && wait_backfill && wait_until cycles_reached main $((main + 2))
}

assert_held_back() {
	wait_both_schedulers && assert_state PENDING "$@"
}

# assert_next BLOCKER WINNER LOSER: which of two jobs gets the blocker's room.
assert_next() {
	scancel "$1" && wait_state RUNNING "$2" && assert_state PENDING "$3"
}

# --- Preemption

# The test's jobs that Slurm has signalled, requeued or ended for a preemptor.
victims() {
	SLURM_TIME_FORMAT=%s own_jobs -t all -O 'JobID: ,State: ,RestartCnt: ,PreemptTime:' |
		awk '$2 == "PREEMPTED" || $3 > 0 || $4 ~ /^[0-9]+$/ { print $1 }' | sort -n | xargs
}

# victims_are [JOB]...
victims_are() {
	local actual
	actual=$(victims) && echo "the victims are: $actual" &&
		[[ $actual == "$(printf '%s\n' "$@" | sort -n | xargs)" ]]
}

assert_victims() {
	local said
	said=$(victims_are "$@") || fail "$said; expected: ${*:-none}"
}

wait_victims() {
	wait_until victims_are "$@"
}

# assert_preempts PREEMPTOR [VICTIM]...: it starts, at the cost of exactly these.
assert_preempts() {
	wait_state RUNNING "$1" && assert_victims "${@:2}"
}

# assert_preempts_some PREEMPTOR COUNT JOB...: any COUNT of these, and no other.
assert_preempts_some() {
	local stopped victim
	wait_state RUNNING "$1" && stopped=$(victims) || return
	assert_equal "$(wc -w <<<"$stopped")" "$2" || return
	for victim in $stopped; do
		assert_contains " ${*:3} " " $victim " || return
	done
}

assert_waits_harmlessly() {
	assert_held_back "$@" && assert_victims
}

# runs JOB FIELDS: a line for each of the job's runs in accounting.
runs() {
	SLURM_TIME_FORMAT=%s sacct -nPDX -S now-1days -j "$1" -o "$2"
}

has_preempted_run() {
	runs "$1" state | grep -x PREEMPTED
}

# preempted_runs JOB FIELDS: waits for the first, as slurmdbd hears of it later.
preempted_runs() {
	wait_until has_preempted_run "$1" && runs "$1" "state,$2" | sed -n 's/^PREEMPTED|//p'
}
