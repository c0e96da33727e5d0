#!/usr/bin/env bats
# expected_start and sclass when, and the cluster's own history in sclass simulate.

load own_queues
load command

setup_file() {
	own_queues_start --conf AccountingStorageEnforce=qos \
		--sclass 'Queue=other2 GPUs=4' --sclass 'Queue=other3 Class=medium Patience=1800'
}

# The minutes from $ORIGIN to a row's expected start.
minutes() {
	echo "(.expected_start | if . then (. - $ORIGIN) / 60 | round else . end)"
}

# expects MINUTES JOB...
expects() {
	local job got=()
	for job in "${@:2}"; do
		got+=("$(ask ".[0] | $(minutes)" why "$job")")
	done
	echo "got: ${got[*]}"
	[[ ${got[*]} == "$1" ]]
}

# offers EXPECTED OPTION...: class, minutes and victims of each row.
offers() {
	answers "$1" ".[] | .class, $(minutes), .preempts" when "${@:2}"
}

@test "high jobs are expected in their order, and when offers the time after them" {
	low=$(running low 2 -t 600)
	high=$(running high 6 -t 30)
	ORIGIN=$(job_time "$high" StartTime)
	first=$(job high 8 -t 60)
	second=$(job high 8 -t 60)
	held=$(job high 1 --hold)
	answers "$high null $low null $first 30 $second 90 $held null" ".[] | .job, $(minutes)" jobs -p "$BASE"
	expects '30 90 null' "$first" "$second" "$held"
	assert_contains "$(as_user sclass why "$second")" 'It is expected to start at'
	assert_contains "$(as_user sclass jobs -p "$BASE")" ' START '

	offers 'high 150 null medium 150 null low 750 null' -p "$BASE" --gpus=8
	offers 'high null null medium null null low null null' -p "$BASE" --gpus=9
	assert_equal "$(own_jobs -t all -o %i | wc -l)" 5
}

@test "A1: a forecast keeps to the quota, and knows no end for a job without a limit" {
	current=$(running low 4 -p "$OTHER" -t 20)
	ORIGIN=$(job_time "$current" StartTime)
	endless=$(job low 4 -p "$OTHER")
	last=$(job low 1 -p "$OTHER" -t 10)
	expects '20 null' "$endless" "$last"
}

@test "P6: when names the victims, and counts patience" {
	victim=$(running low 8 -p "$OTHER" -t 100)
	ORIGIN=$EPOCHSECONDS
	offers "high 0 $victim medium 30 $victim low 100 null" -p "$OTHER" --gpus=2 -t 5
	patient=$(job medium 8 -p "$OTHER" -t 5)
	ORIGIN=$(job_time "$patient" SubmitTime)
	wait_reason "$patient" patience
	expects 30 "$patient"
}

@test "dependencies, start times, arrays and constraints are followed" {
	use_nodes "$NODE1" "$NODE2"
	current=$(running medium 8 -C second -t 40)
	ORIGIN=$(job_time "$current" StartTime)
	constrained=$(job medium 8 -C 'any&second' -t 10)
	after=$(job medium 1 -d "afterok:$constrained" -t 10)
	array=$(job medium 1 --begin=now+2hours --array=1-4%2 -t 15)
	expects '40 50 120 120 135' "$constrained" "$after" "$array" "${array}_2" "${array}_3"
}

@test "a job that would run into a reservation is expected after it" {
	ORIGIN=$EPOCHSECONDS
	reserve "$NODE1" StartTime=now+1hour Duration=60 Flags=maint
	long=$(job high 8 -t 90)
	expects 120 "$long"
	offers 'high 0 null medium 0 null low 0 null' -p "$BASE" --gpus=1 -t 30
	scontrol delete "ReservationName=$BASE"
}

@test "C1, C2, C3: a forecast follows pauses, promotions and protection" {
	low=$(running low 8 -t 50)
	ORIGIN=$(job_time "$low" StartTime)
	sclass pause -p "$BASE"
	first=$(job high 8 -t 10)
	second=$(job high 8 -t 20)
	expects '50 60' "$first" "$second"
	sclass promote "$second"
	sclass protect "$low"
	sclass resume -p "$BASE"
	expects '70 50' "$first" "$second"
}

@test "V5: when takes the job that has just saved" {
	older=$(running low 4 -t 100)
	wait_older "$older"
	younger=$(running low 4 -t 100)
	wait_older "$younger"
	answers "$younger" '.[0].preempts' when -p "$BASE" --gpus=4
	as_user sclass saved "$older"
	wait_until answers "$older" '.[0].preempts' when -p "$BASE" --gpus=4
}

@test "when offers only the classes that the user may use" {
	sacctmgr -i add account "$BASE" qos=low,medium defaultqos=low
	sacctmgr -i add user "$SANDBOX_USER" "account=$BASE"
	set_queue "$OTHER" AllowQos=high,low
	wait_until answers 'medium low' '.[].class' when -p "$BASE" --gpus=1 -A "$BASE"
	answers 'high low' '.[].class' when -p "$OTHER" --gpus=1
	answers 'shared-medium shared-low' '.[].class' when -p "$SHARED" --gpus=1
	fails_with 1 'none of the classes' as_user sclass when -p "$SHARED" --gpus=1 -A "$BASE"
	fails_with 4 "no queue 'nowhere'" as_user sclass when -p nowhere --gpus=1
	fails_with 2 'no time limit' as_user sclass when -p "$BASE" --gpus=1 -t soon
	fails_with 2 'give --gpus' as_user sclass when -p "$BASE"
}

@test "simulate plays the accounting, from slurmdbd as from sacct's output" {
	low=$(running low 8 --no-requeue)
	wait_older "$low"
	high=$(job high 4 --wrap true)
	has_ended() { runs "$high" state | grep -x COMPLETED; }
	wait_until has_ended
	own='select(.queue == "'$BASE'") | .policy, .class, .jobs'
	both='recorded high 1 sclass high 1 recorded low 1 sclass low 1'
	# slurmdbd can hear of a short job's end before it hears the rest.
	wait_until answers "$both" ".[] | $own" simulate
	seconds=$(preempted_runs "$low" elapsedraw)
	lost='select(.queue == "'$BASE'" and .policy == "recorded") | .lost_gpu_hours * 3600 | round'
	sacct -aDXP -S now-1days -o JobID,Partition,QOS,Submit,Start,End,State,AllocTRES >"$BASE.jobs"
	sinfo -N -o '%N|%P|%c|%m|%G' >"$BASE.nodes"
	for files in '' "--sacct=$BASE.jobs --sinfo=$BASE.nodes"; do
		read -ra options <<<"$files"
		answers "$both" ".[] | $own" simulate "${options[@]}"
		answers "0 $((8 * seconds))" ".[] | $lost" simulate "${options[@]}"
	done
}
