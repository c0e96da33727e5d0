#!/usr/bin/env bats
# V6: how the controller learns of a job's saves, and what they change.

load saves

setup_file() {
	own_queues_start --conf "$LONG_REQUEUE_DELAY"
}

# A script's lines: one save, once the test says so.
ON_CUE='until [ -e cue ]; do sleep 0.1; done'

watchers() {
	pgrep -f "^sclass-watcher [0-9]+ [0-9]+ $PWD/"
}

no_watchers() {
	! watchers
}

@test "V6: the job that has just saved is the victim, and loses only what came after" {
	old=$(running low 4 --wrap "$ON_CUE; sclass saved; exec sleep 3600")
	wait_run_for 2 "$old"
	young=$(running low 4 --saves-to=never)
	wait_run_for 3 "$young"
	answers 'null true' '.[0] | .saved_at, .unsaved_seconds >= 5' why "$old"
	touch cue
	wait_until fact "$old" saved_at
	saved=$(fact "$old" saved_at)
	assert_equal "$(fact "$old" save_interval)" $((saved - $(job_time "$old" StartTime)))
	answers "$saved true" ".[] | select(.job == \"$old\") | .saved_at, .unsaved_seconds < .run_seconds" jobs
	assert_contains "$(as_user sclass why "$old")" 'It last saved'
	assert_preempts "$(job high 4)" "$old"
	wait_rows 1
	assert_equal "$(row '.saved_at, .lost_gpu_seconds == 4 * (.ended_at - .saved_at)')" "$saved true"
	loss_agrees "$old"
	answers "$saved $((4 * (saved - $(row .started_at))))" ".[] | select(.job == \"$old\") | .saved_at, .saved_gpu_seconds" \
		usage -S now-1hour -p "$BASE" --by job

	# The save was of that run. That the job reports, and how often, is kept.
	rm cue
	own_jobs -q high -o %i | xargs scancel
	skip_requeue_delay "$old"
	wait_state RUNNING "$old"
	run ! fact "$old" saved_at
	fact "$old" reports_saves
	fact "$old" save_interval
}

@test "V6: only the owner or an operator reports, and only of a job that runs" {
	array=$(job low 8 --array=1-2)
	wait_state RUNNING "${array}_1"
	fails_with 2 'SLURM_JOB_ID is not set' as_user sclass saved
	fails_with 2 'is not the id of one job' as_user sclass saved "${array}_[1-2]"
	fails_with 4 'no job 99999' as_user sclass saved 99999
	for _ in 1 2; do
		fails_with 1 'is not running' as_user sclass saved "$array"
	done
	needs_root
	fails_with 1 'only its owner or an operator' as_other_user sclass saved "${array}_1"
	run ! fact "${array}_1" saved_at
	sclass saved "${array}_1"
	fact "${array}_1" saved_at
}

@test "V6: a path is watched for sbatch, srun and salloc, by the option or the comment" {
	mkdir -m 777 sub 'd%j'
	save='mkdir -p "$0" && date >"$0/a.tmp" && mv "$0/a.tmp" "$0/a"; exec sleep 3600'
	printf '#!/bin/sh\n%s\n' "${save//\$0/\$1}" >save && chmod 755 save
	own=(-Q -p "$BASE" --qos=low --gres=gpu:1 --mem=100)
	# NONE takes a login shell, which the user lacks; later releases hold the job for that.
	nothing=$(slurm_at_least 23.02 && echo NIL || echo NONE)
	option=$(job low 1 --saves-to=a/b --chdir='d%j' "--export=$nothing" --wrap "exec $PWD/save a/b/c")
	comment=$(job low 1 --hold --wrap 'exec srun ./save "my runs"')
	scontrol update job "$comment" "Comment=x, saves_to='my runs'"
	scontrol release "$comment"
	array=$(job low 1 --array=3-4%1 --comment 'saves_to=%A_%a' --wrap 'exec ./save "${SLURM_ARRAY_JOB_ID}_3"')
	step=$(job low 1 --wrap 'exec srun --saves-to step ./save step')
	as_user srun "${own[@]}" -J srun --comment saves_to=srun ./save srun &>/dev/null 3>&- &
	as_user salloc "${own[@]}" -J salloc --saves-to salloc srun -D sub "$PWD/save" ../salloc &>/dev/null 3>&- &
	wait_saved "$option" 'd%j/a/b/c/a'
	wait_saved "$comment" 'my runs/a'
	wait_saved "${array}_3" "${array}_3/a"
	wait_saved "$step" step/a
	wait_saved "$(own_jobs -n srun -o %i)" srun/a
	wait_saved "$(own_jobs -n salloc -o %i)" salloc/a

	# One each, but for the step's, whose path is relative; all as the user.
	assert_equal "$(watchers | xargs ps -o user:32= -p | uniq -c | xargs)" "5 $SANDBOX_USER"
	scancel "${array}_4"
	own_jobs -o %i | xargs scancel
	wait_until no_watchers
}

@test "V6: a heterogeneous job saves as a whole, and a job that it submits is not watched" {
	use_nodes "$NODE1" "$NODE2"
	het=$(submit -p "$BASE" --qos=low --gres=gpu:4 --wrap "
		sbatch --parsable -p $BASE --gres=gpu:1 --wrap 'touch started; exec sleep 3600' >child
		date >model; exec sleep 3600" : -p "$BASE" --qos=low --gres=gpu:4 --saves-to=model)
	wait_saved "$het+1" model
	wait_saved "$het+0" model
	wait_until test -e started
	assert_equal "$(watchers | wc -l)" 1
	run ! fact "$(<child)" reports_saves
}

@test "V6: a save in the grace counts, though the job exits or requeues itself at once" {
	set_queue "$BASE" GraceTime=60
	cat >train <<-'END'
		#!/bin/bash
		trap "$1" TERM
		touch "ready-$SLURM_JOB_ID"
		sleep 3600 & wait
	END
	chmod 755 train
	exits=$(job low 2 --saves-to=exits --wrap "srun ./train 'date >exits; exit 0'")
	requeues=$(job low 2 --saves-to=requeues --wrap "srun ./train 'trap - TERM
		date >new; mv new requeues; scontrol requeue \$SLURM_JOB_ID; sleep 3600'")
	reports=$(job low 2 --wrap "srun ./train 'sclass saved; exit 1'")
	touch old
	silent=$(job low 2 --saves-to=old --wrap "srun ./train 'exit 0'")
	for id in "$exits" "$requeues" "$reports" "$silent"; do
		wait_until test -e "ready-$id"
	done
	wait_run_for 2 "$silent"
	urge
	wait_rows 4
	wait_until answers 'true true true false' 'sort_by(.victim | tonumber)[] | .saved_at >= .preempted_at' \
		preemptions -S now-1hour -p "$BASE"
	wait_until loss_agrees "$exits" "$requeues" "$reports" "$silent"
}

@test "V6: a path that cannot be one is refused, and one that cannot be read is said to be" {
	run ! job low 1 --saves-to=
	assert_contains "$output" '--saves-to is empty'
	run ! job low 1 --comment 'saves_to=""'
	assert_contains "$output" 'saves_to is empty'
	run ! job low 1 --saves-to "$(printf %05000d 0)"
	assert_contains "$output" '--saves-to has 5000 bytes'
	mkdir -m 0 secret
	run as_user srun -p "$BASE" --saves-to=secret echo 'done'
	assert_contains "$output" "cannot watch 'secret' for saves: Permission denied" 'done'
}
