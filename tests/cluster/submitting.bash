# For tests of what becomes of a submission. Load it after helpers.

# assert_class QOS [SBATCH OPTION]...: a held job with these options gets QOS.
assert_class() {
	local job
	job=$(submit --hold "${@:2}") || fail "refused: ${*:2}" || return
	assert_qos "$1" "$job"
}

# assert_qos QOS JOB: every task and component of the job has it.
assert_qos() {
	assert_equal "$(job_field "$2" QOS | sort -u)" "$1"
}

# refused [SBATCH OPTION]...: the submission fails, and $output says why.
refused() {
	run ! submit --hold "$@"
}

# submit_script [SBATCH OPTION]... <SCRIPT: the script needs no first line.
submit_script() {
	{
		echo '#!/bin/sh'
		cat
	} | as_user sbatch --parsable "$@"
}

# update JOB KEY=VALUE...: as the job's owner.
update() {
	as_user scontrol update "JobId=$1" "${@:2}"
}

# update_refused WHY JOB KEY=VALUE...: before 23.02 only the log can say why.
update_refused() {
	log_mark
	run ! update "${@:2}"
	assert_contains "$(controller_log)" "$1" || return
	# shellcheck disable=SC2154  # run sets it
	! slurm_at_least 23.02 || assert_contains "$output" "$1"
}

has_lua() {
	local folders
	IFS=: read -ra folders < <(sed -n 's/^PluginDir=//p' "$SLURM_CONF")
	find "${folders[@]}" -name job_submit_lua.so | grep -q .
}

needs_lua() {
	has_lua || skip 'this Slurm was built without Lua'
}
