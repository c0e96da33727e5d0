# For tests that sclass agrees with Slurm about one of Slurm's features: as
# own_queues, but a test also fails if it took the safety net (O7) to pass.

load "${BASH_SOURCE[0]%/*}/own_queues"
load "${BASH_SOURCE[0]%/*}/command"

teardown() {
	local caught=
	[[ -d ${SANDBOX-} ]] || return 0
	[[ -z ${BATS_TEST_COMPLETED-} ]] || caught=$(own_jobs -t all -O 'JobID: ,admin_comment:' |
		grep -E ' (set_aside|misjudged)=') || true
	[[ -z $caught ]] || fail "the safety net caught: $caught" || true
	own_queues_teardown && [[ -z $caught ]]
}

# by_other COMMAND...: job or running, as the second user.
by_other() {
	SUBMIT_AS=$SANDBOX_OTHER_USER "$@"
}

# add_accounts NAME,... [KEY=VALUE]...: for both users. Call wait_accounts after the last.
add_accounts() {
	sacctmgr -iQ add account "$@" &&
		sacctmgr -iQ add user "$SANDBOX_USER${SANDBOX_OTHER_USER:+,$SANDBOX_OTHER_USER}" "account=$1"
}

# wait_accounts LAST_NAME: slurmctld hears of changes later, but in order.
wait_accounts() {
	wait_until submit --test-only -p base1 -A "$1"
}

# assert_holds_nobody JOB [SBATCH OPTION]...: later jobs start beside it, at
# nobody's cost. Three GPUs must be idle.
assert_holds_nobody() {
	local class small=()
	for class in shared-low low high; do
		small+=("$(running "$class" 1 -t 1 "${@:2}")") || return
	done
	assert_waits_harmlessly "$1" && assert_state RUNNING "${small[@]}"
}

# assert_keeps_turn JOB [SBATCH OPTION]...: later jobs that would fit wait for it.
assert_keeps_turn() {
	local high low
	high=$(job high 1 -t 1 "${@:2}") && low=$(job low 1 -t 1 "${@:2}") || return
	assert_waits_harmlessly "$1" "$high" "$low" || return
	[[ ${STOCK-} ]] || wait_reason "$high" turn "$1"
}

victim_count_is() {
	(($(victims | wc -w) == $1))
}

assert_victim_count() {
	wait_until victim_count_is "$1"
	wait_both_schedulers
	victim_count_is "$1" || fail "the victims are $(victims), and should be $1"
}
