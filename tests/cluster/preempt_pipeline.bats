#!/usr/bin/env bats
# P4 and A3: what surrounds a victim survives it: dependents, mail, chains, crontabs.

load graces

setup_file() {
	own_queues_start --conf SlurmctldParameters=preempt_send_user_signal --conf ScronParameters=enable \
		--conf AccountingStorageEnforce=qos,limits
	cat >"$SANDBOX/mail" <<-END
		#!/bin/sh
		echo "\$2 (\$SLURM_JOB_STATE)" >>"$SANDBOX/work/mail-\$3"
	END
	chmod 755 "$SANDBOX/mail"
	conf_set "MailProg=$SANDBOX/mail"
	! slurm_at_least 23.02 || conf_set MaxBatchRequeue=1
	reconfigure
}

setup() {
	own_queues_setup
	set_queue "$BASE" GraceTime=600
}

# script [SBATCH OPTION]... <SCRIPT: the id of a low job of 8 GPUs, once it has
# called `ready`. `await FILE` waits for the test's `touch $BASE.FILE`.
script() {
	local id
	{
		cat <<-END
			#!/bin/bash
			#SBATCH -p $BASE --qos=low --gres=gpu:8 --open-mode=append
			run=\${SLURM_RESTART_COUNT:-0}
			ready() { touch "ready-\$SLURM_JOB_ID-\$run"; }
			await() { until [[ -e $BASE.\$1 ]]; do sleep 0.2; done; }
			export run; export -f ready await
		END
		cat
	} >"$BASE.sh"
	id=$(as_user sbatch --parsable "$@" "$BASE.sh")
	wait_until test -e "ready-$id-0" && echo "$id"
}

# dependent DEPENDENCY: a job that takes no GPU.
dependent() {
	job low 0 --dependency="$1" --wrap true
}

never_runs() {
	[[ $(job_field "$1" Reason) == DependencyNeverSatisfied ]]
}

has_runs() {
	local states
	states=$(runs "$1" state | cut -d' ' -f1 | xargs) && echo "$states" && [[ $states == "$2" ]]
}

# wait_mail TEXT: prints all the test's mail.
wait_mail() {
	wait_until grep -F -- "$1" "mail-$BASE" && cat "mail-$BASE"
}

# wait_notice FILE TEXT
wait_notice() {
	wait_until grep -F -- "$2" "$1" && assert_equal "$(grep -c 'sclass: ' "$1")" 1
}

# --- scrontab. First, as its jobs start on the minute.

@test "P4: a scrontab job stays in its crontab, whatever its grace and mode" {
	command -v scrontab >/dev/null || skip "this Slurm has no scrontab"
	((EUID == 0)) || skip "needs root, for slurmd to start a scrontab job"
	use_nodes "$NODE1" "$NODE2"
	set_queue "$OTHER" PreemptMode=CANCEL
	# Slurm logs in as the user for such a job, and the sandbox's users cannot.
	scrontab - <<-END
		#SCRON -p $BASE -w $NODE1 --qos=low --gres=gpu:8 -D $PWD -J signalled
		* * * * * $(command -v srun) sh -c 'touch ready-$BASE; exec sleep 3600'
		#SCRON -p $OTHER -w $NODE2 --qos=low --gres=gpu:8 -D $PWD -J cancelled
		* * * * * touch ready-$OTHER; exec sleep 3600
	END
	WAIT_SECONDS=150 wait_until test -e "ready-$BASE" -a -e "ready-$OTHER"
	mapfile -t victims < <(own_jobs -o %A)
	wait_state RUNNING "$(job high 8 -w "$NODE1")" "$(job high 8 -w "$NODE2" -p "$OTHER")"
	wait_state PENDING "${victims[@]}"
	run scrontab -l
	[[ $output == *signalled*cancelled* && $output != *DISABLED* ]]
	for victim in "${victims[@]}"; do
		assert_contains "$(scontrol show job "$victim")" CronJob=Yes
		wait_until has_preempted_run "$victim"
	done
}

# --- Arrays

# array [SBATCH OPTION]...: two tasks of 4 GPUs. On the signal, task 0 exits with 143 and
# task 1 with 0. Run again, each exits with the status in $BASE.status.
array() {
	script --array=0-1 --gres=gpu:4 --signal=B:USR1 "$@" <<-END
		((run == 0)) || exit "\$(<$BASE.status)"
		trap 'exit \$((143 - 143 * SLURM_ARRAY_TASK_ID))' USR1
		touch "task-$BASE-\$SLURM_ARRAY_TASK_ID"; ready; await never
	END
	wait_until test -e "task-$BASE-0" -a -e "task-$BASE-1"
}

@test "P4: afterok on an array runs when its preempted tasks complete at last" {
	echo 0 >"$BASE.status"
	tasks=$(array --mail-type=ALL --mail-user="$BASE")
	ok=$(dependent "afterok:$tasks") not_ok=$(dependent "afternotok:$tasks")
	urge
	wait_state COMPLETED "$ok"
	wait_until never_runs "$not_ok"
	mail=$(wait_mail 'COMPLETED, ExitCode [0-0], with requeued tasks')
	assert_equal "$(grep -c 'Ended\|Failed' <<<"$mail")" 1
}

@test "P4: afternotok on an array runs when a task's final run fails" {
	echo 3 >"$BASE.status"
	tasks=$(array)
	ok=$(dependent "afterok:$tasks") not_ok=$(dependent "afternotok:$tasks")
	urge
	wait_state COMPLETED "$not_ok"
	wait_until never_runs "$ok"
}

@test "P4: an array keeps the failure of one task during another's grace" {
	tasks=$(script --array=0-1 --gres=gpu:4 --signal=B:USR1 --mail-type=FAIL --mail-user="$BASE" <<-END
		((run == 0)) || exit 0
		trap 'touch $BASE.told; await saved; exit 143' USR1
		touch "task-$BASE-\$SLURM_ARRAY_TASK_ID"; ready; await told; exit 3
	END
	)
	wait_until test -e "task-$BASE-0" -a -e "task-$BASE-1"
	job high 4 --wrap true
	has_failed_task() { own_jobs -t FAILED | grep .; }
	wait_until has_failed_task
	touch "$BASE.saved"
	wait_mail 'Failed, Mixed, ExitCode [0-3]'
}

# --- A job that no signal reaches

@test "P4: a victim that got no signal and finishes in its grace has simply finished" {
	worker=$(script --gres=gpu:2 --mail-type=ALL --mail-user="$BASE" <<<'ready; await done')
	fragile=$(script --gres=gpu:2 --no-requeue <<<'ready; await done')
	stepless=$(script --gres=gpu:2 --signal=USR1 <<<'srun true; ready; await done')
	broken=$(script --gres=gpu:2 <<<'ready; await done; exit 3')
	next=$(dependent "afterok:$worker:$fragile:$stepless")
	preemptor=$(job high 8)
	wait_notice "slurm-$worker.out" 'It has 600 s left, and will run again unless it finishes by then.'
	wait_notice "slurm-$fragile.out" 'It has 600 s left, and will not run again.'
	touch "$BASE.done"
	wait_state RUNNING "$preemptor"
	wait_state COMPLETED "$worker" "$fragile" "$stepless" "$next"
	assert_state FAILED "$broken"
	wait_until has_runs "$worker" COMPLETED
	[[ $(runs "$worker" admincomment) != *preempt* ]]
	mail=$(wait_mail 'COMPLETED, ExitCode 0')
	[[ $mail != *Requeued* ]]
}

@test "P4: a victim that got no signal and outlasts its grace runs again" {
	set_queue "$BASE" GraceTime=2
	victim=$(script <<<'ready; await never')
	urge
	skip_requeue_delay "$victim"
	wait_until has_runs "$victim" 'PREEMPTED RUNNING'
}

@test "P4: a heterogeneous victim that got no signal finishes too" {
	use_nodes "$NODE1" "$NODE2"
	het=$(het_job low 8 8 --wrap "until [ -e $BASE.done ]; do sleep 0.2; done")
	wait_state RUNNING "$het"
	job high 8
	wait_victims "$het" $((het + 1))
	touch "$BASE.done"
	wait_state COMPLETED "$het"
}

# --- Mail

@test "P4: the mail of a victim says that it was preempted and requeued, and later that it ended" {
	victim=$(script --mail-type=END,FAIL,REQUEUE --mail-user="$BASE" --signal=B:USR1 \
		<<<'trap "exit 0" USR1; ready; ((run)) || await never')
	urge
	skip_requeue_delay "$victim"
	wait_mail Requeued
	mail=$(wait_mail Ended)
	assert_equal "$(sed -E 's/.*Name=[^ ]+ //; s/, Run time [0-9:]+//' <<<"$mail" | sort)" \
		$'Ended, COMPLETED, ExitCode 0 (COMPLETED)\nPreempted and Requeued (PREEMPTED)'
	assert_equal "$(job_field "$victim" Name)" "$BASE.sh"
}

@test "P4: the mail of a victim that does not run again says why" {
	ended=$(saver 0 --gres=gpu:4 --no-requeue --mail-type=END --mail-user="$BASE")
	cancelled=$(running low 4 --mail-type=END --mail-user="$BASE")
	job high 8
	wait_victims "$ended" "$cancelled"
	as_user scancel "$cancelled"
	wait_mail ', CANCELLED'
	mail=$(wait_mail ', PREEMPTED')
	assert_equal "$(wc -l <<<"$mail")" 2
}

# --- Victims that look after themselves

@test "A3, O2: a victim that requeues itself was preempted, and keeps its place" {
	victim=$(script --signal=B:USR1 <<<'trap "scontrol requeue $SLURM_JOB_ID" USR1; ready; await never')
	preemptor=$(job high 8)
	rival=$(job low 8)
	assert_preempts "$preemptor" "$victim"
	comment=$(preempted_runs "$victim" admincomment)
	[[ $comment =~ ^\[sclass\ preempted_by=$preemptor\ preemptions=1\ preempted_at=[0-9]+\ started_at=[0-9]+\ v=1\]$ ]]
	skip_requeue_delay "$victim"
	wait_eligible "$victim"
	assert_next "$preemptor" "$victim" "$rival"
	wait_until has_runs "$victim" 'PREEMPTED RUNNING'
}

@test "A3: a heterogeneous victim that requeues itself was preempted whole" {
	use_nodes "$NODE1" "$NODE2"
	het=$(het_job low 8 8 --signal=B:USR1 --mail-type=REQUEUE --mail-user="$BASE" \
		--wrap "trap 'scontrol requeue \$SLURM_JOB_ID' USR1; touch ready-$BASE; sleep 3600 & wait")
	wait_until test -e "ready-$BASE"
	wait_state RUNNING "$(job high 8)"
	wait_until has_preempted_run "$het+0"
	wait_until has_preempted_run "$het+1"
	wait_mail 'Preempted and Requeued'
	scancel "$het"
	wait_state CANCELLED "$het"
}

live_links() {
	own_jobs -q low -t PENDING,RUNNING -o %A
}

# assert_one_chain ARGUMENTS: through two preemptions of a script that calls sbatch
# with these on its signal.
assert_one_chain() {
	local link next
	link=$(script --signal=B:USR1 <<<"trap 'sbatch --signal=B:USR1 $1; exit 0' USR1; ready; await never")
	for _ in 1 2; do
		urge
		wait_state PREEMPTED "$link"
		next=$(live_links)
		assert_contains "$(job_field "$next" admin_comment)" "continues=$link"
		wait_until has_runs "$link" PREEMPTED
		wait_until test -e "ready-$next-0"
		assert_equal "$(live_links)" "$next"
		link=$next
	done
}

@test "P4: a victim that submits \$0 again makes one chain" {
	assert_one_chain '$0 --resume'
}

@test "P4: a victim that submits its file again, to follow its success, makes one chain" {
	assert_one_chain "-d afterok:\$SLURM_JOB_ID $BASE.sh"
}

@test "P4: a victim that submits itself and outlasts its grace makes one chain" {
	set_queue "$BASE" GraceTime=5
	victim=$(script --signal=B:USR1 <<<'trap "sbatch -H $0" USR1; ready; await never')
	urge
	assert_state PREEMPTED "$victim"
	assert_contains "$(job_field "$(live_links)" admin_comment)" "continues=$victim"
}

@test "P4: a victim that submits itself only when it is stopped makes one chain" {
	set_queue "$BASE" GraceTime=0
	victim=$(script <<<'trap "sbatch $0; exit 0" TERM; ready; await never')
	urge
	assert_contains "$(<"slurm-$victim.out")" "job $victim was preempted and is requeued already"
	assert_equal "$(live_links)" "$victim"
}

@test "P4: a victim is requeued if what it submits is another job, or is refused" {
	victim=$(script --signal=B:USR1 <<-END
		answer() {
			sbatch -H -p $BASE -q low --wrap true
			sbatch -H -J evaluate \$0
			sbatch --test-only \$0
			sbatch --gres=gpu:9 \$0
			exit 0
		}
		trap answer USR1; ready; await never
	END
	)
	urge
	skip_requeue_delay "$victim"
	wait_until has_runs "$victim" 'PREEMPTED RUNNING'
	assert_equal "$(live_links | wc -l)" 3
}

# --- Signals

# listener OPTION: a job whose script and step write down their signals, and stay.
listener() {
	script "$1" <<-END
		listen() {
			trap "echo \$1 USR1 >>$BASE.heard" USR1
			trap "echo \$1 TERM >>$BASE.heard" TERM
			[[ \$1 == script ]] || ready
			while :; do sleep 3600 & wait \$!; done
		}
		export -f listen
		srun bash -c 'listen step' &
		listen script
	END
}

has_heard() {
	[[ $(sort "$BASE.heard" | xargs) == "$1" ]]
}

@test "P4: with --signal=B:, the script gets that signal and the steps get SIGTERM" {
	listener --signal=B:USR1@60
	job high 8
	wait_until has_heard 'script USR1 step TERM'
}

@test "P4: with --signal for the steps, they get that signal alone" {
	listener --signal=USR1@60
	job high 8
	wait_until has_heard 'step USR1'
	wait_scheduler
	has_heard 'step USR1'
}

@test "P4: with no grace, a victim does not get its --signal" {
	set_queue "$BASE" GraceTime=0
	listener --signal=USR1@60
	urge
	assert_equal "$(cut -d' ' -f2 "$BASE.heard" | sort -u)" TERM
}

# --- Settings

@test "P4: a change of PreemptMode during a grace does not change the victims' fate" {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$SHARED" GraceTime=8
	set_queue "$WIDE" GraceTime=8
	stays=$(running shared-cluster 8)
	exits=$(script --gres=gpu:4 --signal=B:USR1 <<<'trap "await saved; exit 0" USR1; ready; await never')
	borrower=$(running shared-low 4)
	preemptor=$(job high 8 -N2)
	wait_victims "$stays" "$exits" "$borrower"
	set_queue "$BASE" PreemptMode=OFF
	set_queue "$WIDE" PreemptMode=OFF
	set_queue "$SHARED" PreemptMode=CANCEL
	assert_contains "$(sclass why "$exits" | xargs)" 'and then it is requeued'
	touch "$BASE.saved"
	wait_state RUNNING "$preemptor"
	wait_state PENDING "$stays" "$exits" "$borrower"
}

@test "P4: exits in a grace count against neither MaxBatchRequeue nor MaxSubmitJobs" {
	sacctmgr -i add account "$BASE"
	sacctmgr -i add user "$SANDBOX_USER" account="$BASE" MaxSubmitJobs=1
	wait_until as_user sbatch --test-only -p "$BASE" -A "$BASE" --wrap true
	victim=$(saver 0 -A "$BASE")
	for round in 1 2; do
		urge
		skip_requeue_delay "$victim"
		wait_until test -e "ready-$victim-$round"
	done
	run ! job low 0 -A "$BASE"
	scancel "$victim"
	wait_until job low 0 -A "$BASE"
	run ! job low 0 -A "$BASE"
}

# --- The notice

@test "P4: a line in a victim's output says that it is preempted, for how long it may run, and that it returns" {
	victim=$(script <<<"srun bash -c 'trap \"\" TERM; ready; await never'")
	preemptor=$(job high 8)
	wait_notice "slurm-$victim.out" "sclass: this job is preempted by job $preemptor. It has 600 s left, and will run again."
}

@test "P4: the line reaches the terminals of salloc and srun" {
	as_user salloc -p "$BASE" --qos=low --gres=gpu:4 --kill-command sh -c "touch $BASE.salloc; exec sleep 3600" &>"$BASE-salloc.out" 3>&- &
	as_user srun -p "$BASE" --qos=low --gres=gpu:4 sh -c "trap '' TERM; touch $BASE.srun; exec sleep 3600" &>"$BASE-srun.out" 3>&- &
	wait_until test -e "$BASE.salloc" -a -e "$BASE.srun"
	job high 8
	for client in salloc srun; do
		wait_notice "$BASE-$client.out" 'It has 600 s left, and will not run again.'
	done
}
