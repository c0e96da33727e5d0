#!/usr/bin/env bats
# Queues, and how a job gets its class or is refused (Q1-Q3, S1-S6, A1).

load helpers
load submitting

IN_MAIN='queue main allows high, medium, low'
IN_SHARED='queue shared allows shared-medium, shared-low'

setup_file() {
	cluster_start --rest --conf ScronParameters=enable \
		--nodes 'gpu1 Gres=gpu:a100:8' --nodes 'gpu2 Gres=gpu:h100:8' \
		--partition 'main Nodes=ALL AllowQos=high,medium,low Default=YES' \
		--partition 'calm Nodes=ALL AllowQos=medium,low' \
		--partition 'small Nodes=ALL AllowQos=high,medium,low' \
		--partition 'typed Nodes=ALL AllowQos=high,medium,low' \
		--partition 'shared Nodes=ALL AllowQos=shared-medium,shared-low' \
		--partition 'wide Nodes=ALL AllowQos=shared-cluster' \
		--partition 'closed Nodes=ALL State=INACTIVE Alternate=shared' \
		--partition 'plain Nodes=ALL' \
		--sclass 'Queue=small GPUs=4' --sclass 'Queue=typed GPUs=a100:2,h100:4'
	sacctmgr -i add account modest qos=normal,medium,low
	sacctmgr -i add user "$SANDBOX_USER" account=modest
	wait_until submit --test-only --account=modest
}

# rest_submit JSON: the members of a job for slurmrestd; prints its answer.
rest_submit() {
	local curl=(as_user curl -sS --unix-socket "$SANDBOX_REST_SOCKET") path
	local environment='["PATH=/bin"]'
	slurm_at_least 23.02 || environment='{"PATH": "/bin"}'
	path=$("${curl[@]}" http://localhost/openapi/v3 | grep -o 'v0\.0\.[0-9]*\\\?/job\\\?/submit' | sort | tail -n 1)
	printf '{"script": "#!/bin/sh\\ntrue", "job": {"hold": true, "environment": %s, "current_working_directory": "%s", %s}}' \
		"$environment" "$PWD" "$1" |
		"${curl[@]}" -H Content-Type:application/json -H Expect: --data-binary @- "http://localhost/slurm/${path//\\/}"
}

@test "Q1: a partition that is created or updated is a queue at once" {
	scontrol create PartitionName=new Nodes=gpu1 AllowQos=high,low
	assert_class low -p new
	scontrol update PartitionName=new AllowQos=shared-medium
	assert_class shared-medium -p new
	cancel_all
	scontrol delete PartitionName=new
}

@test "Q2: an unmanaged partition leaves the QOS alone and refuses a priority_class" {
	assert_class normal -p plain
	assert_class normal -p plain --comment workload=jupyter
	assert_class shared-low -p plain --qos=shared-low
	refused -p plain --comment priority_class=high
	assert_contains "$output" "class 'high'" 'partition plain allows no class'
	refused -p plain --priority-class=low
	assert_contains "$output" "class 'low'" 'partition plain allows no class'
}

@test "Q2: whatever their QOS, unmanaged jobs neither preempt nor are preempted" {
	borrower=$(submit -p plain -w gpu1 --gres=gpu:8 --qos=shared-cluster)
	shared=$(submit -p shared -w gpu2 --gres=gpu:8)
	wait_state RUNNING "$borrower" "$shared"
	outsider=$(submit -p plain -w gpu2 --gres=gpu:8 --qos=high)
	high=$(submit -w gpu1 --gres=gpu:8 --qos=high)
	assert_stays_pending "$outsider" "$high"
	assert_state RUNNING "$borrower" "$shared"
}

@test "Q3: a partition that mixes kinds refuses new jobs and keeps its running ones" {
	scontrol create PartitionName=odd Nodes=gpu1 AllowQos=shared-low
	running=$(submit -p odd --gres=gpu:8)
	wait_state RUNNING "$running"
	scontrol update PartitionName=odd AllowQos=high,shared-low
	refused -p odd --qos=high
	assert_contains "$output" "class 'high'" 'mixes kinds' 'odd allows high, shared-low'
	assert_stays_pending "$(submit -w gpu1 --gres=gpu:8 --qos=high)"
	assert_state RUNNING "$running"
	cancel_all
	scontrol delete PartitionName=odd
}

@test "S1: the comment, --priority-class and --qos work in sbatch, #SBATCH, srun and salloc" {
	for option in --comment=priority_class=low --priority-class=low --qos=low; do
		assert_class low "$option"
		assert_qos low "$(submit_script --hold <<<"#SBATCH $option")"
		assert_equal "$(as_user srun -Q "$option" printenv SLURM_JOB_QOS)" low
		assert_equal "$(as_user salloc -Q "$option" printenv SLURM_JOB_QOS)" low
	done
}

@test "S1: the command line overrides the script's class, in any spelling" {
	for line in --comment=priority_class=low '--comment "run 7, priority_class: low" # why' \
		'--priority-class low' -qlow --qos=normal; do
		for option in '--comment priority_class=high' --priority-class=high --qos=high '-Hq high'; do
			# shellcheck disable=SC2086  # one or two words
			assert_qos high "$(submit_script --hold $option <<<"#SBATCH $line")"
		done
	done
	job=$(submit_script --hold --qos=high --comment 'no class' <<<'#SBATCH --priority-class=low')
	update "$job" Partition=small Comment=moved
	assert_qos high "$job"
	assert_qos low "$(submit_script --hold --comment 'no class' <<<'#SBATCH --qos=low')"
	assert_qos high "$(submit_script --hold --workload=jupyter <<<'#SBATCH --comment workload=training')"
	assert_qos high "$(submit_script --hold --qos=high <<<$'#SBATCH --priority-class=low\n#SBATCH hetjob
#SBATCH --comment priority_class=low')"
}

@test "S1: SBATCH_QOS overrides the script's class, and the command line overrides both" {
	printf '#!/bin/sh\n#SBATCH --hold --comment priority_class=low\n' >low.sh
	assert_qos high "$(as_user env SBATCH_QOS=high sbatch --parsable low.sh)"
	assert_qos medium "$(as_user env SBATCH_QOS=high sbatch --parsable --priority-class=medium low.sh)"
}

@test "S1: #SCRON lines name a class in every way" {
	command -v scrontab >/dev/null || skip "this Slurm has no scrontab"
	for option in --priority-class=low '--priority-class high' --workload=jupyter --qos=low \
		--comment=priority_class=low -N1; do
		printf '#SCRON -D %s %s\n@yearly true\n' "$PWD" "$option"
	done | as_user scrontab -
	classes=$(squeue -h -S i -o %q | xargs)
	as_user scrontab -r
	assert_equal "$classes" 'low high high low low medium'
	run ! as_user scrontab - <<<$'#SCRON --priority-class=low --qos=high\n@yearly true'
	log_has 'priority-class gives class low, but --qos gives high'
}

@test "S1: sbatch, srun and salloc list the options in their help" {
	for command in sbatch srun salloc; do
		assert_contains "$("$command" --help)" --priority-class=CLASS --workload=KIND
	done
}

@test "S1: the class arrives through slurmrestd, and so does a refusal" {
	rest_submit '"name": "by-comment", "comment": "{\"priority_class\": \"high\"}"'
	rest_submit '"name": "by-qos", "qos": "low"'
	rest_submit '"name": "by-default", "partition": "shared"'
	assert_equal "$(squeue -h -S i -o %j=%q | xargs)" 'by-comment=high by-qos=low by-default=shared-low'
	run rest_submit '"partition": "shared", "comment": "priority_class=high"'
	assert_contains "$output" 'Invalid qos'
	log_has "class high is not allowed here; $IN_SHARED"
	assert_equal "$(squeue -h | wc -l)" 3
}

@test "S1: a step has its job's class" {
	run -0 as_user salloc -Q --priority-class=low srun --priority-class=high squeue -h -o %q
	assert_equal "$output" low
}

@test "S1: a job submitted from a job inherits its class only if it gives none" {
	submit_script --priority-class=low --workload=jupyter >parent <<-'END'
		sbatch -H -J inherits --wrap true
		sbatch -H -J option --priority-class=high --wrap true
		sbatch -H -J comment --comment priority_class=high --wrap true
		sbatch -H -J qos --qos=medium --wrap true
		printf '#!/bin/sh\n#SBATCH --priority-class=high\n' | sbatch -H -J line
		sbatch -H -J shared -p shared --wrap true
		sbatch -H -J plain -p plain --wrap true
		srun sbatch -H -J step --wrap true
	END
	wait_state COMPLETED "$(<parent)"
	assert_equal "$(squeue -h -t PENDING -S i -o %j=%q | xargs)" \
		'inherits=low option=high comment=high qos=medium line=high shared=shared-low plain=normal step=low'
}

@test "S1: a job inherits its parent's class, not its grandparent's" {
	run -0 as_user salloc -Q --priority-class=high env -u SLURM_JOB_ID -u SLURM_JOBID \
		salloc -Q --qos=low sbatch --parsable --hold --wrap true
	assert_qos low "$output"
}

@test "S1: a job's facts outlast an admin's note, and the note cannot replace them" {
	running=$(submit -N2 --gres=gpu:8 --qos=high)
	wait_state RUNNING "$running"
	waiting=$(submit --gres=gpu:8 --qos=high)
	wait_scheduler
	facts=$(job_field "$waiting" Admin_Comment)
	assert_contains "$facts" '[sclass since='
	scontrol update "JobId=$waiting" 'AdminComment=checked [sclass preemptions=9 since=1 v=1]'
	assert_equal "$(job_field "$waiting" Admin_Comment)" "checked $facts"
}

@test "S2: the comment may be written in many ways, and is stored unchanged" {
	for comment in 'run 7; Priority-Class : "HIGH", by me' '{"priority_class": "high"}' \
		$'priority_class=high\r' 'priority_class=high priority_class=High' $'\xff\xfe priority_class=high'; do
		job=$(submit --hold --comment "$comment")
		assert_qos high "$job"
		assert_equal "$(squeue -h -j "$job" -o %k)" "$comment"
	done
	assert_class shared-medium -p shared --comment priority_class=shared_medium
	assert_class medium --comment old_priority_class=high
}

@test "S3: a job gets its queue's default class, in the default partition if it names none" {
	job=$(submit --hold)
	assert_equal "$(squeue -h -j "$job" -o %P/%q)" main/medium
	assert_class shared-low -p shared
	assert_class shared-cluster -p wide
}

@test "S3: the queue is the one that an Alternate or a reservation gives" {
	assert_class shared-low -p closed
	scontrol create ReservationName=later StartTime=now+1day Duration=1 \
		"Users=$SANDBOX_USER" Nodes=gpu1 PartitionName=wide
	assert_class shared-cluster --reservation=later
	cancel_all
	wait_until scontrol delete ReservationName=later
}

@test "S4: a class of another kind, or one that the queue does not list, is refused" {
	refused -p shared --comment priority_class=high
	assert_contains "$output" 'class high' "$IN_SHARED"
	refused --qos=shared-low
	assert_contains "$output" 'class shared-low' "$IN_MAIN"
	run ! as_user srun -p calm --priority-class=high true
	assert_contains "$output" 'class high' 'queue calm allows medium, low'
	run ! as_user salloc -p wide --qos=low true
	assert_contains "$output" 'class low' 'queue wide allows shared-cluster'
}

@test "S4: an unknown or empty class is refused, and its bytes reach no terminal or log" {
	for option in --comment=priority_class= --priority-class= --qos=; do
		refused "${option}urgent"
		assert_contains "$output" "unknown class 'urgent'" "$IN_MAIN"
		refused "$option"
		assert_contains "$output" 'empty class' "$IN_MAIN"
	done
	refused --comment $'priority_class=%s%n\e[2J\xff'
	assert_contains "$output" "'%s%n\\x1b[2J\\xff'" "$IN_MAIN"
	assert_contains "$(controller_log)" "'%s%n\\x1b[2J\\xff'"
}

@test "S4: two classes in a script are refused, whatever the script's arguments are" {
	printf '#!/bin/sh\n#SBATCH --hold --comment priority_class=high\n#SBATCH --qos=low\n' >two.sh
	run ! as_user sbatch two.sh --qos=low
	assert_contains "$output" 'the comment gives class high, but --qos gives low'
	run ! as_user sbatch --qos=low --priority-class=medium two.sh
	assert_contains "$output" '--priority-class gives class medium, but --qos gives low'
}

@test "S4: two sources that disagree are refused" {
	refused --comment priority_class=high --qos=low
	assert_contains "$output" 'the comment gives class high, but --qos gives low' "$IN_MAIN"
	refused --priority-class=medium --qos=low
	assert_contains "$output" '--priority-class gives class medium' "$IN_MAIN"
	refused --comment 'priority_class=high priority_class=low'
	assert_contains "$output" 'class high, but the comment gives low' "$IN_MAIN"
	assert_class low --comment priority_class=low --priority-class=LOW --qos=low
}

@test "S4: a class that the user's account may not use is refused" {
	refused --account=modest --comment priority_class=high
	assert_contains "$output" 'may not use class high' "$IN_MAIN"
	assert_class low --account=modest --comment priority_class=low
}

@test "S4: a list of queues must be of one kind" {
	assert_class low -p main,calm --qos=low
	refused -p main,shared --qos=low
	assert_contains "$output" "class 'low'" 'different kinds' "$IN_MAIN" "$IN_SHARED"
	refused -p plain,main
	assert_contains "$output" 'different kinds' "$IN_MAIN"
}

@test "S4: a heterogeneous job has one class and one queue" {
	assert_class low --priority-class=low : -N1
	assert_class normal -p plain : -p plain
	refused --qos=high : --qos=low
	assert_contains "$output" 'high in main and low in main' "$IN_MAIN"
	refused -p calm : -p main
	assert_contains "$output" 'medium in calm and medium in main' "$IN_MAIN"
	run ! as_user salloc -p plain : -p main true
	assert_contains "$output" 'none in plain and medium in main'
	run ! submit_script --hold <<-'END'
		#SBATCH --priority-class=high
		#SBATCH hetjob
		#SBATCH --priority-class=low
	END
	assert_contains "$output" 'high in main and low in main'
}

@test "S4: a comment of 1 MB is refused, and harms no running job" {
	running=$(submit --qos=low)
	wait_state RUNNING "$running"
	filler=$(head -c 1048576 /dev/zero | tr '\0' x)
	run ! submit_script <<<"#SBATCH --comment=$filler,priority_class=high"
	assert_contains "$output" 'high job has a comment of 1048596 bytes' "$IN_MAIN"
	run ! submit_script <<<"#SBATCH --comment=priority_class=$filler"
	assert_contains "$output" "unknown class 'xxx" "$IN_MAIN"
	assert_state RUNNING "$running"
}

@test "S5: a Jupyter server is high where the queue and the user have that class" {
	assert_class high --workload=jupyter
	assert_class high --comment workload=jupyter
	assert_class medium --workload=training
	assert_class low --workload=jupyter --qos=low
	assert_class medium --workload=jupyter -p calm
	assert_class medium --workload=jupyter --account=modest
	assert_class shared-low --workload=jupyter -p shared
}

@test "S5: a Jupyter server preempts a medium job" {
	medium=$(submit -N2 --gres=gpu:8)
	wait_state RUNNING "$medium"
	wait_state RUNNING "$(submit --gres=gpu:1 --workload=jupyter)"
	assert_state PENDING "$medium"
}

@test "S5: an unknown workload is refused as an option, and warned of in a comment" {
	refused --workload=jupiter
	assert_contains "$output" "'jupiter', not training, jupyter or playground"
	run -0 submit --hold --comment workload=jupiter
	assert_contains "$output" "ignoring the comment's workload 'jupiter'"
}

@test "S6: an update of a pending job's comment, QOS or partition gives its class" {
	job=$(submit --hold --priority-class=low)
	update "$job" Comment=priority_class=high
	assert_qos high "$job"
	update "$job" QOS=low
	update "$job" Comment=remark Partition=calm
	assert_qos low "$job"
	update "$job" Partition=shared Comment=priority_class=shared-medium
	assert_qos shared-medium "$job"
	job=$(submit --hold)
	update "$job" Partition=shared
	assert_qos shared-low "$job"
	update "$job" Partition=plain
	assert_qos normal "$job"
}

@test "S6: a job with a list of QOS enters a queue with one, the highest class that it can have" {
	needs_slurm 24.11 'a list of QOS'
	for case in normal,medium:main:medium medium,normal:main:medium low,high:main:high \
		high,low:calm:low normal,high:shared:shared-low; do
		IFS=: read -r list queue class <<<"$case"
		job=$(submit --hold -p plain --qos="$list")
		update "$job" "Partition=$queue"
		assert_qos "$class" "$job"
	done
	for class in low high; do
		job=$(submit --hold -p plain --qos=low,high --array=0-2)
		update "$job" Partition=main "QOS=$class"
		assert_qos "$class" "$job"
	done
}

@test "S6: a job keeps its list of QOS until it enters a queue, and gets none there" {
	needs_slurm 24.11 'a list of QOS'
	job=$(submit --hold -p plain --qos=normal,medium --gres=gpu:8)
	update "$job" Comment=workload=training
	update_refused 'too large' "$job" Partition=small
	run ! update "$job" Partition=main Account=none
	assert_qos normal,medium "$job"
	update "$job" Partition=main
	update_refused 'unknown class' "$job" QOS=low,medium
	refused --qos=low,medium
}

@test "S6, O3: a job that had a list of QOS does not start past a waiting high job" {
	needs_slurm 24.11 'a list of QOS'
	wait_state RUNNING "$(submit -w gpu1 --gres=gpu:4 --qos=high)"
	head=$(submit -w gpu1 --gres=gpu:8 --qos=high)
	job=$(submit --hold -p plain -w gpu1 --gres=gpu:1 -t 1 --qos=normal,medium)
	update "$job" Partition=main
	scontrol release "$job"
	wait_backfill
	assert_stays_pending "$head" "$job"
}

@test "S6: an update that a submission would not pass changes nothing" {
	job=$(submit --hold --account=modest --gpus=8 --comment priority_class=low)
	update_refused "class low is not allowed here; $IN_SHARED" "$job" Partition=shared
	update_refused 'partition plain allows no class' "$job" Partition=plain
	update_refused 'different kinds' "$job" Partition=main,shared
	update_refused 'needs 8 GPUs, and the quota is 4' "$job" Partition=small
	update_refused 'class shared-low is not allowed' "$job" QOS=shared-low
	update_refused "unknown class 'top'" "$job" Comment=priority_class=top
	assert_equal "$(squeue -h -j "$job" -o '%P %q %k')" 'main low priority_class=low'
}

@test "S6: an update cannot give a class that the user may not use" {
	needs_root
	job=$(submit --hold --account=modest --comment priority_class=low)
	update_refused 'may not use class high' "$job" Comment=priority_class=high
	assert_equal "$(squeue -h -j "$job" -o '%q %k')" 'low priority_class=low'
}

@test "S6: a running job's class and queue never change" {
	job=$(submit --qos=low)
	wait_state RUNNING "$job"
	for change in QOS=high Comment=priority_class=high Partition=calm; do
		update_refused "a running job's class and queue never change" "$job" "$change"
		run ! scontrol update "JobId=$job" "$change"
	done
	update "$job" 'Comment=priority_class=low workload=jupyter'
	assert_equal "$(squeue -h -j "$job" -o '%P %q')" 'main low'
}

@test "S6: each task of an array is judged by its own class" {
	array=$(submit --hold --array=1-3)
	update "${array}_2" QOS=low
	update "$array" Comment=workload=jupyter
	assert_equal "$(squeue -hr -j "$array" -o %K=%q | sort | xargs)" '1=high 2=low 3=high'
}

@test "S6: a heterogeneous job changes only as a whole" {
	job=$(submit --hold : -N1)
	update_refused 'only as a whole' "$job+1" QOS=high
	update_refused 'only as a whole' "$job+0" Partition=calm
	update "$job" Partition=shared
	assert_equal "$(squeue -h -o %P/%q | xargs)" 'shared/shared-low shared/shared-low'
}

@test "A1: a job larger than the quota is refused, however it asks" {
	for size in --gres=gpu:5 --gpus=5 '-N2 --gpus-per-node=3' '-n5 --gpus-per-task=1' \
		'--sockets-per-node=2 --gpus-per-socket=3' '--exclusive --gpus=1' '--array=1-2 --gpus=5'; do
		read -ra options <<<"$size"
		refused -p small "${options[@]}"
		assert_contains "$output" 'medium job is too large for small' 'the quota is 4'
	done
	refused -p small --gpus=3 : -p small --gpus=2
	assert_contains "$output" 'needs 5 GPUs'
	assert_class medium -p small --gpus=4 --array=1-9
	assert_class medium -p small,main --gpus=8
}

@test "A1: a quota by type refuses too many of a type, or of all together" {
	refused -p typed --gres=gpu:a100:3
	assert_contains "$output" 'needs 3 a100 GPUs, and the quota is 2'
	refused -p typed --gpus=7
	assert_contains "$output" 'needs 7 GPUs, and the quota leaves 6'
	assert_class medium -p typed --gpus=6
}
