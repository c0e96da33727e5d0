#!/usr/bin/env bats
# P4: a grace ends on time, at Slurm's default scheduler intervals.

load own_queues

setup_file() {
	own_queues_start --slurm-intervals --sclass 'Class=low QOS=low,graceful'
	sacctmgr -i add qos graceful GraceTime=8
	sacctmgr -i modify user "$SANDBOX_USER" set qos+=graceful
}

# stubborn [SBATCH OPTION]...: a running job whose step notes the time of the
# grace signal, and leaves only on the next one.
stubborn() {
	local id
	id=$(job low 8 "$@" --wrap "exec srun bash -c '
		trap \"date +%s >signalled-\$SLURM_JOB_ID; trap - TERM\" TERM
		touch ready-\$SLURM_JOB_ID
		while :; do sleep 3600 & wait; done'")
	wait_until test -e "ready-$id" && echo "$id"
}

# By Slurm's own clock.
assert_grace_of_8_seconds() {
	local due end
	wait_until test -s "signalled-$1"
	due=$(($(job_time "$1" PreemptTime) + 8))
	end=$(preempted_runs "$1" end)
	((end >= due && end <= due + 3)) || fail "stopped $((end - due)) s after the grace's end"
}

@test "P4: a victim is signalled, and stopped within 3 s of the end of its queue's grace" {
	set_queue "$BASE" GraceTime=8
	victim=$(stubborn)
	preemptor=$(job high 8)
	assert_grace_of_8_seconds "$victim"
	assert_preempts "$preemptor" "$victim"
}

@test "P4: the grace of a QOS ends on time too" {
	set_queue "$BASE" AllowQos=high,medium,low,graceful
	victim=$(stubborn --qos=graceful)
	preemptor=$(job high 8)
	assert_grace_of_8_seconds "$victim"
	assert_preempts "$preemptor" "$victim"
}

@test "P4: a grace ends on time although its preemptor has gone" {
	set_queue "$BASE" GraceTime=8
	victim=$(stubborn)
	preemptor=$(job high 8)
	wait_victims "$victim"
	scancel "$preemptor"
	assert_grace_of_8_seconds "$victim"
}
