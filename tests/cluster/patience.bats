#!/usr/bin/env bats
# P6. Medium jobs have 10 minutes of patience, but 8 s in each $OTHER.

load saves

setup_file() {
	own_queues_start --conf "$LONG_REQUEUE_DELAY" --sclass 'Class=medium Patience=600' \
		--sclass "Queue=$(seq -s , -f other%g "${#BATS_TEST_NAMES[@]}") Class=medium Patience=8"
}

# The Unix time in the job's reason.
patient_until() {
	job_field "$1" system_comment | sed -n 's/.*why=patience.* until=\([0-9]*\).*/\1/p'
}

@test "P6: a patient job keeps its turn, and takes room that comes free" {
	fill low 4 3
	patient=$(job medium 4)
	wait_reason "$patient" patience
	behind=$(job low 1 -t 1)
	assert_waits_harmlessly "$patient" "$behind"
	scancel "${FILLED[1]}"
	assert_preempts "$patient"
}

@test "P6: it preempts as its patience ends, which a queue can set for itself" {
	victim=$(running low 8 -p "$OTHER")
	patient=$(job medium 8 -p "$OTHER")
	wait_state RUNNING "$patient"
	assert_victims "$victim"
	(($(fact "$victim" preempted_at) >= $(job_time "$patient" SubmitTime) + 8))
}

@test "P6: it preempts a victim that has just saved" {
	fill low 4 4
	wait_older "${FILLED[1]}"
	patient=$(job medium 4)
	wait_reason "$patient" patience
	assert_waits_harmlessly "$patient"
	as_user sclass saved "${FILLED[0]}"
	assert_preempts "$patient" "${FILLED[0]}"
}

@test "P6: shared work goes at once, and other classes do not wait" {
	borrower=$(running shared-medium 4)
	victim=$(running low 4)
	assert_preempts "$(job medium 4)" "$borrower"
	assert_preempts "$(job high 4)" "$borrower" "$victim"
}

@test "P6: the wait counts from when the job became eligible" {
	running low 8
	patient=$(job medium 8 --hold)
	wait_until is_past $(($(job_time "$patient" SubmitTime) + 2))
	released=$EPOCHSECONDS
	scontrol release "$patient"
	wait_reason "$patient" patience
	until=$(patient_until "$patient")
	((until >= released + 600 && until <= EPOCHSECONDS + 600))
}
