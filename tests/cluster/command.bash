# For the tests of the sclass command.

# ask FILTER ARGUMENT...: a jq filter over the rows that a user gets as JSON.
ask() {
	local json
	json=$(as_user sclass "${@:2}" --json) || return 1
	jq -r ".[] | $1" <<<"$json"
}

# answers EXPECTED FILTER ARGUMENT...: for wait_until, as reasons take a moment.
answers() {
	local answer
	answer=$(ask "${@:2}" | paste -sd ' ')
	echo "got: $answer; expected: $1"
	[[ $answer == "$1" ]]
}

# wait_reason JOB REASON [OTHER_JOB]
wait_reason() {
	wait_until answers "$2 ${3:-null}" '.[0] | .reason, .other_job' why "$1"
}

# fails_with STATUS TEXT COMMAND...: one line on stderr, and nothing on stdout.
# shellcheck disable=SC2154  # bats sets them
fails_with() {
	run --separate-stderr "${@:3}"
	assert_equal "$status" "$1"
	assert_equal "$output" ''
	assert_equal "${#stderr_lines[@]}" 1
	assert_contains "$stderr" 'sclass: ' "$2"
}

# on_terminal COMMAND: on one of 80 columns.
on_terminal() {
	TERM=xterm script -qec "stty cols 80; $1" /dev/null </dev/null | tr -d '\r'
}
