#!/usr/bin/env bats
# P4 and A3: what becomes of a victim, and what is recorded.

load graces
load command

setup_file() {
	own_queues_start --sclass 'Class=low QOS=low,disposable'
	sacctmgr -i add qos disposable PreemptMode=cancel
	sacctmgr -i modify user "$SANDBOX_USER" set qos+=disposable
}

assert_runs_again() {
	local preemptor
	preemptor=$(job high 8)
	assert_preempts "$preemptor" "$1"
	scancel "$preemptor"
	wait_state RUNNING "$1"
	assert_equal "$(preempted_runs "$1" jobid)" "$1"
}

assert_is_ended() {
	assert_preempts "$(job high 8)" "$1"
	wait_state PREEMPTED "$1"
}

@test "P4: a job that saves and exits on the signal ten times still runs" {
	set_queue "$BASE" GraceTime=600
	victim=$(saver 0)
	for round in {1..10}; do
		urge
		skip_requeue_delay "$victim"
		wait_until test -e "ready-$victim-$round"
	done
	assert_contains "$(job_field "$victim" admin_comment)" preemptions=10
	wait_until has_ten_preempted_runs "$victim"
}

has_ten_preempted_runs() {
	[[ $(runs "$1" state | grep -cx PREEMPTED) == 10 ]]
}

@test "P4: a job that is stopped without a grace ten times still runs" {
	victim=$(saver 0)
	for round in {1..10}; do
		urge
		skip_requeue_delay "$victim"
		wait_until test -e "ready-$victim-$round"
	done
	wait_until has_ten_preempted_runs "$victim"
}

@test "P4: the example job saves on the grace signal and resumes where it stopped" {
	set_queue "$BASE" GraceTime=600
	victim=$(as_user sbatch --parsable -p "$BASE" <"$SOURCE_DIR/contrib/examples/checkpoint.sbatch")
	out=slurm-$victim.out
	wait_until grep -x 'step 2' "$out"
	urge
	saved=$(sed -n 's/^saved step //p' "$out" | tail -n 1)
	((saved >= 2))
	wait_until grep -x "starting from step $saved" "$out"
	wait_until grep -x "step $((saved + 1))" "$out"
	assert_equal "$(grep '^step ' "$out" | sort | uniq -d)" ''
}

@test "P4: a batch victim is requeued and runs again" {
	assert_runs_again "$(running low 8)"
}

@test "P4: a victim that exits 0 on the grace signal is requeued" {
	set_queue "$BASE" GraceTime=600
	assert_runs_again "$(saver 0)"
}

@test "P4: a victim that fails on the grace signal is requeued" {
	set_queue "$BASE" GraceTime=600
	assert_runs_again "$(saver 143)"
}

@test "P4: a heterogeneous victim that exits on the grace signal is requeued whole" {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$BASE" GraceTime=600
	het=$(het_job low 8 8 --wrap "srun sh -c 'touch ready-$BASE; exec sleep 3600'; true")
	wait_until test -e "ready-$BASE"
	urge
	wait_state RUNNING "$het"
	assert_equal "$(job_field "$het" RestartCnt | xargs)" '1 1'
}

@test "P4: a victim that its user cancels during the grace stays cancelled" {
	set_queue "$BASE" GraceTime=600
	victim=$(running low 8)
	preemptor=$(job high 8)
	wait_victims "$victim"
	as_user scancel "$victim"
	wait_state RUNNING "$preemptor"
	wait_scheduler
	assert_state CANCELLED "$victim"
}

@test "P4: a --no-requeue victim is ended" {
	assert_is_ended "$(running low 8 --no-requeue)"
}

@test "P4: a --no-requeue victim that exits on the grace signal is not requeued" {
	set_queue "$BASE" GraceTime=600
	assert_is_ended "$(SBATCH_NO_REQUEUE=1 saver 0)"
}

@test "P4: an interactive victim is ended" {
	as_user salloc -p "$BASE" --qos=low --gres=gpu:8 --no-shell
	assert_is_ended "$(own_jobs -o %A)"
}

@test "P4: PreemptMode=CANCEL on the partition ends the victim" {
	set_queue "$BASE" PreemptMode=CANCEL
	assert_is_ended "$(running low 8)"
}

@test "P4: PreemptMode on the QOS overrides the partition's" {
	set_queue "$BASE" PreemptMode=REQUEUE AllowQos=high,medium,low,disposable
	assert_is_ended "$(running low 8 --qos=disposable)"
}

@test "A3: squeue and sacct show the class and the GPUs" {
	id=$(running low 0 --gpus=3)
	assert_equal "$(job_field "$id" QOS)" low
	assert_contains "$(job_field "$id" tres-alloc)" gres/gpu=3
	has_its_row() { runs "$id" qos,alloctres | grep -E '^low\|.*gres/gpu=3(,|$)'; }
	wait_until has_its_row
}

@test "A3: a preempted run names its preemptor, and keeps the admin's text" {
	victim=$(running low 8)
	scontrol update job "$victim" AdminComment='ticket 17'
	preemptor=$(job high 8)
	assert_preempts "$preemptor" "$victim"
	for comment in "$(preempted_runs "$victim" admincomment)" "$(job_field "$victim" admin_comment)"; do
		assert_contains "$comment" 'ticket 17' "preempted_by=$preemptor" preemptions=1
	done
}

@test "A3: a victim that exits during its grace, or is ended, names its preemptor too" {
	set_queue "$BASE" GraceTime=600
	saved=$(saver 0)
	ended=$(running shared-low 0 --no-requeue)
	preemptor=$(job high 8 --exclusive)
	assert_preempts "$preemptor" "$saved" "$ended"
	for victim in "$saved" "$ended"; do
		assert_contains "$(preempted_runs "$victim" admincomment)" "preempted_by=$preemptor" preemptions=1
	done
}

@test "A3: one log line gives the preemptor, its victims and the work lost" {
	fill low 4 4
	preemptor=$(job high 8)
	assert_preempts "$preemptor" "${FILLED[@]}"
	line=$(log_has "sclass: JobId=$preemptor .* preempts ")
	assert_equal "$(wc -l <<<"$line")" 1
	either="(${FILLED[0]},${FILLED[1]}|${FILLED[1]},${FILLED[0]})"
	[[ $line =~ \(high,\ $BASE\)\ preempts\ JobId=$either:\ ([0-9]+)\ GPU-seconds\ of\ work\ lost ]]
	lost=${BASH_REMATCH[2]}
	wait_until answers "2 $lost" 'length, (map(.lost_gpu_seconds) | add)' preemptions -S now-1hour -p "$BASE"
}
