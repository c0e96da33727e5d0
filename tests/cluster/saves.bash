# For the tests of saves, and of the work that preemption loses.

load "${BASH_SOURCE[0]%/*}/graces"
load "${BASH_SOURCE[0]%/*}/command"

setup() {
	own_queues_setup
	mkdir -m 777 "$BASE" && cd "$BASE" || return
}

# fact JOB KEY: from the job's AdminComment; fails if it has none.
fact() {
	job_field "$1" admin_comment | grep -m1 -oP " $2=\K[0-9]+"
}

# wait_saved JOB FILE: until its last save is of when the file was written.
wait_saved() {
	wait_until is_saved "$@"
}

is_saved() {
	local at written
	at=$(fact "$1" saved_at) && written=$(stat -c %Y "$2") && ((at >= written && at <= written + 1))
}

# row FILTER: of each preemption in the test's queues.
row() {
	ask ".[] | $1" preemptions -S now-1hour -p "$OWN_QUEUES" | paste -sd ' '
}

wait_rows() {
	wait_until answers "$1" length preemptions -S now-1hour -p "$OWN_QUEUES"
}

# logged_loss JOB...: the sum of the log's last figures for these victims.
logged_loss() {
	local job sum=0 figure
	for job; do
		figure=$(controller_log | grep -aE "(preempts JobId=$job:|sclass: JobId=$job (has left|saved))" |
			grep -oP '[0-9]+(?= GPU-seconds of work lost)' | tail -n 1)
		sum=$((sum + ${figure:?no figure for job $job}))
	done
	echo "$sum"
}

# loss_agrees JOB...: in the log, in usage and in preemptions.
loss_agrees() {
	local lost
	lost=$(logged_loss "$@") && echo "the log has $lost" &&
		answers "$lost" 'map(.preempted_gpu_seconds) | add' usage -S now-1hour -p "$OWN_QUEUES" &&
		answers "$lost" 'map(.lost_gpu_seconds) | add' preemptions -S now-1hour -p "$OWN_QUEUES"
}

# wait_run_for SECONDS JOB
wait_run_for() {
	wait_until is_past $(($(job_time "$2" StartTime) + $1 - 1))
}
