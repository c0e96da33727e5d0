#!/usr/bin/env bats
# sclass preemptions and usage: each preempted run, and one figure for its work lost.

load saves

setup_file() {
	own_queues_start --conf "$LONG_REQUEUE_DELAY" --conf PrivateData=jobs
}

# Until then, sacct may never get the run's start.
has_row() {
	runs "$1" state | grep -x RUNNING
}

@test "A3: a row has the victim, the preemptor, and the work lost that the log and usage have" {
	set_queue "$SHARED" TRESBillingWeights=GRES/gpu=100
	victim=$(running shared-low 8)
	wait_run_for 2 "$victim"
	wait_until has_row "$victim"
	preemptor=$(running high 6)
	wait_rows 1
	IFS='|' read -r start end seconds < <(preempted_runs "$victim" start,end,elapsedraw)
	assert_equal "$(row '.victim, .victim_user, .victim_account, .victim_class, .victim_queue, .gpus')" \
		"$victim $SANDBOX_USER users shared-low $SHARED 8"
	wait_until answers "$preemptor $SANDBOX_USER high $BASE 6" \
		'.[] | .preemptor, .preemptor_user, .preemptor_class, .preemptor_queue, .preemptor_gpus' preemptions -p "$SHARED" -S "now-1hour"
	assert_equal "$(row '.started_at, .ended_at, .saved_at, .unsaved_seconds, .lost_gpu_seconds, .lost_billing_seconds')" \
		"$start $end null $seconds $((8 * seconds)) $((800 * seconds))"
	assert_equal "$(row '.grace_used_seconds <= 1')" true
	loss_agrees "$victim"
	answers "$((800 * seconds)) $((800 * seconds))" '.[] | .billing_seconds, .lost_billing_seconds' \
		usage -S now-1hour -p "$SHARED" -A USERS --by gpu-type

	assert_contains "$(as_user sclass preemptions -S now-1hour -p "$SHARED" --parsable)" \
		'|victim|victim_user|' "|$end|$victim|$SANDBOX_USER|"
	assert_contains "$(as_user sclass preemptions -S now-1hour -p "$SHARED" | tr -s ' ')" \
		"$victim $SANDBOX_USER shared-low $SHARED 8" "$preemptor $SANDBOX_USER high $BASE"
	# shellcheck disable=SC2016  # Markdown
	mapfile -t fields < <(ask '.[0] | keys[] | "`" + . + "`"' preemptions -S now-1hour -p "$SHARED")
	assert_contains "$(<"$SOURCE_DIR/doc/command.md")" "${fields[@]}"
	edge=$(date -d "@$end" +%FT%T)
	answers 1 length preemptions -p "$SHARED" -S "$edge"
	answers 0 length preemptions -p "$SHARED" -S now-1hour -E "$edge"
	answers 0 length preemptions -p "$BASE" -S now-1hour
}

@test "usage and preemptions filter by queue and account, also by one that is gone" {
	sacctmgr -Qi add account physics
	sacctmgr -Qi add user "$SANDBOX_USER" account=physics
	wait_until job low 4 -A physics --test-only
	fill low '4 -A physics' 4
	urge
	wait_rows 2
	scancel "${FILLED[@]}"
	scontrol delete "PartitionName=$BASE"
	# shellcheck disable=SC2034  # for the teardown
	OWN_QUEUES=$OTHER
	answers "${FILLED[0]}" '.[].victim' preemptions -S now-1hour -p "$BASE" -A physics
	answers "${FILLED[0]} 1" '.[] | .job, .preemptions' usage -S now-1hour --queue "$BASE,$OTHER" --account physics --by job
	answers 0 length usage -S now-1hour -p "$OTHER" -A physics
	for command in usage preemptions; do
		fails_with 4 "no queue 'nowhere'" as_user sclass "$command" -S now-1hour -p "$BASE,nowhere"
		fails_with 4 "no account 'o'clock'" as_user sclass "$command" -A "physics,o'clock"
		fails_with 2 "'soon' is no time" as_user sclass "$command" -E soon
	done
}

@test "A3: the grace counts as far as it is used, and a victim without GPUs loses none" {
	set_queue "$BASE" GraceTime=3
	stays=$(running low 4)
	leaves=$(saver 0 --gres=gpu:4)
	plain=$(running low 0 -c 4 --mem=100)
	wait_until has_row "$stays"
	running high 8 --exclusive
	wait_rows 3
	loss_agrees "$stays" "$leaves" "$plain"
	assert_equal "$(logged_loss "$plain")" 0
	assert_equal "$(row "select(.victim == \"$stays\") | .grace_used_seconds >= 3, .lost_gpu_seconds")" \
		"true $((4 * $(preempted_runs "$stays" elapsedraw)))"
	assert_equal "$(row "select(.victim == \"$leaves\") | .grace_used_seconds == .ended_at - .preempted_at")" true
}

@test "A3: each task of an array and each run has a row, and a heterogeneous job has one" {
	use_nodes "$NODE1" "$NODE2"
	array=$(job low 8 --array=4-5)
	wait_state RUNNING "${array}_4" "${array}_5"
	het=$(het_job medium 8 2)
	wait_state RUNNING "$het"
	wait_run_for 1 "$het"
	scancel "$array"
	tasks=$(job high 8 --array=7)
	wait_state RUNNING "$tasks"
	wait_rows 3
	wait_until answers "${array}_4 8 $het 10 ${array}_5 8 $het 10 $het 10 ${tasks}_7 8" \
		'sort_by(.victim_class, .victim)[] | .victim, .gpus, .preemptor, .preemptor_gpus' preemptions -S now-1hour -p "$BASE"
	assert_equal "$(row "select(.victim == \"$het\").lost_gpu_seconds")" "$(logged_loss "$het")"

	scancel "$tasks"
	wait_state PENDING "$het"
	wait_until is_past "$EPOCHSECONDS"
	wait_until restart_now "$het"
	urge
	wait_rows 4
	assert_equal "$(row "select(.victim == \"$het\").gpus")" '10 10'
}

restart_now() {
	scontrol update job "$1" StartTime=now
	in_state RUNNING "$1"
}

@test "PrivateData hides others' preemptions, and all of a preemptor but its id" {
	needs_root
	victim=$(running low 8)
	preemptor=$(SUBMIT_AS=$SANDBOX_OTHER_USER running high 8)
	wait_rows 1
	wait_until eval "sclass preemptions -S now-1hour -p $BASE -Pn | grep '|$SANDBOX_OTHER_USER|'"
	assert_equal "$(row '.victim, .preemptor, .preemptor_user, .preemptor_class, .preemptor_queue, .preemptor_gpus')" \
		"$victim $preemptor null null null null"
	rows=(as_other_user sclass preemptions -S now-1hour -p "$BASE" -Pn)
	assert_equal "$("${rows[@]}")" ''
	sacctmgr -Qi add coordinator account=users "names=$SANDBOX_OTHER_USER"
	assert_contains "$("${rows[@]}")" "|$victim|$SANDBOX_USER|"
}
