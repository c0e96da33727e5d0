#!/usr/bin/env bats
# sclass queues, jobs, why and metrics, against what the controller then does.

load helpers
load command

setup_file() {
	cluster_start --rest --nodes 'gpu[1-2]' --nodes 'gpu3 Gres=gpu:a100:4,gpu:h100:4' \
		--partition 'main Nodes=gpu[1-2] AllowQos=high,medium,low Default=YES' \
		--partition 'research Nodes=gpu3 AllowQos=high,medium,low GraceTime=600' \
		--partition 'shared Nodes=gpu[1-3] AllowQos=shared-medium,shared-low' \
		--partition 'shared-cluster Nodes=ALL AllowQos=shared-cluster' \
		--partition 'plain Nodes=gpu2 Hidden=YES' \
		--sclass 'Queue=research GPUs=6' \
		--conf Licenses=solver --conf AccountingStorageEnforce=qos,limits
}

teardown() {
	scontrol update NodeName=gpu2 State=RESUME 2>/dev/null || true
	cluster_teardown
}

follow_advice() {
	local command
	read -ra command < <(ask '.[0].command' why "$1")
	as_user "${command[@]}"
}

@test "queues counts GPUs by class, lent, unavailable and free, node by node" {
	high=$(submit -w gpu1 --gres=gpu:3 --qos=high)
	low=$(submit -w gpu1 --gres=gpu:1 --qos=low)
	borrower=$(submit -p shared -w 'gpu[1,3]' --gres=gpu:2)
	outsider=$(submit -p plain --gres=gpu:1)
	wait_state RUNNING "$high" "$low" "$borrower" "$outsider"
	submit -w gpu1 --gres=gpu:8 --qos=low --array=1-5:2
	submit --hold
	scontrol update NodeName=gpu2 State=DRAIN Reason=test

	fields='.[] | .kind, .gpus, .used, .lent, .other, .unavailable, .free, .quota'
	answers 'base 16 4 2 1 7 2 null base 8 0 2 0 0 6 6 shared 24 4 0 5 7 8 null' \
		"$fields" queues -p main,research,shared
	table=$(as_user sclass)
	answers '3 0 1 4 3' '.[] | .used_high, .used_medium, .used_low, .pending_jobs, .waiting_jobs' queues -p main
	assert_contains "$(tr -s ' ' <<<"$table")" 'main base 2 16 3 0 1 2 2 - 3 HHsoxxx.'
	[[ $table != *plain* ]]
	answers unmanaged '.[] | select(.queue == "plain").kind' queues --all
}

@test "O1, O3: jobs lists the order in which the controller then starts them" {
	big=(-w gpu1 --gres=gpu:8)
	current=$(submit "${big[@]}" --qos=high)
	wait_state RUNNING "$current"
	low=$(submit "${big[@]}" --qos=low)
	released=$(submit "${big[@]}" --qos=high --hold)
	held=$(submit "${big[@]}" --qos=high --hold)
	first=$(submit "${big[@]}" --qos=high --nice=1000)
	medium=$(submit "${big[@]}")
	array=$(submit "${big[@]}" --qos=high --array=4)
	wait_reason "$array" turn "$first"
	as_user scontrol release "$released"
	wait_reason "$released" turn "$first"
	wait_reason "$first" resources
	wait_reason "$low" higher-class "$first"
	assert_contains "$(as_user sclass why "$released")" "behind job $first (high, 8 GPUs)"
	assert_contains "$(as_user sclass jobs)" "behind $first" "yields to $first"

	answers "$current $first $array $released $medium $low $held" '.[].job | sub("_.*"; "")' jobs
	for next in "$first" "$array" "$released" "$medium" "$low"; do
		scancel "$current"
		wait_state RUNNING "$next"
		current=$next
	done
}

@test "A1, P3: why names the quota, the grace that is awaited, and the preemptor" {
	victim=$(submit -p research --gres=gpu:6 --qos=low)
	wait_state RUNNING "$victim"
	assert_contains "$(as_user sclass why "$victim")" \
		'A high or medium job of its queue can preempt it; it would be requeued after a grace of 600 s'
	over=$(submit -p research --gres=gpu:1 --qos=low)
	wait_reason "$over" quota
	assert_contains "$(as_user sclass why "$over")" 'quota of 6 GPUs (6 in use)'
	scancel "$over"

	high=$(submit -p research --gres=gpu:4 --qos=high)
	wait_reason "$high" victims "$victim"
	wait_reason "$victim" grace "$high"
	assert_contains "$(as_user sclass why "$high")" "has preempted job $victim" 'whose grace ends in'
	assert_equal "$(ask '.[0].until' why "$high")" $(($(SLURM_TIME_FORMAT=%s job_field "$victim" PreemptTime) + 600))

	scancel "$victim"
	wait_state RUNNING "$high"
	assert_contains "$(as_user sclass why "$high")" 'No job can preempt it'
}

@test "O4, P4, A3: why and metrics tell who was preempted, and jobs puts it first" {
	requeued=$(submit -p shared -w gpu1 --gres=gpu:4 --nice=1000)
	ended=$(submit -w gpu1 --gres=gpu:4 --qos=low --no-requeue)
	wait_state RUNNING "$requeued" "$ended"
	answers high,medium,low,shared-medium '.[0].preemptible_by' why "$requeued"
	assert_contains "$(as_user sclass why "$ended")" 'it would be ended'

	high=$(submit -w gpu1 --gres=gpu:8 --qos=high)
	wait_state RUNNING "$high"
	wait_until answers "pending 1 $high" '.[0] | .state, .preemptions, .preempted_by' why "$requeued"
	wait_until answers "preempted 1 $high" '.[0] | .state, .preemptions, .preempted_by' why "$ended"
	assert_contains "$(as_user sclass why "$requeued")" "It was preempted once, by job $high (high, 8 GPUs, queue main) at $(date +%Y)"

	has_metric() { as_user sclass metrics | grep -Fx "$1"; }
	wait_until has_metric 'sclass_recent_preemptions{queue="shared",class="shared-low"} 1'
	has_metric 'sclass_used_gpus{queue="main",class="high"} 8'
	has_metric 'sclass_pending_jobs{queue="shared",class="shared-low"} 1'
	has_metric 'sclass_quota_gpus{queue="research"} 6'

	rival=$(submit -p shared -w gpu1 --gres=gpu:8)
	skip_requeue_delay "$requeued"
	wait_until answers "$requeued resources $rival resources" '.[] | .job, .reason' jobs -p shared
	scancel "$high"
	wait_state RUNNING "$requeued"
	assert_state PENDING "$rival"
}

@test "O3: why tells a job how to raise its class, and it then runs as jobs said" {
	running=$(submit -w gpu1 --gres=gpu:6 --qos=high)
	wait_state RUNNING "$running"
	large=$(submit -w gpu1 --gres=gpu:8)
	small=$(submit -w gpu1 --gres=gpu:2 --comment priority_class=low)
	wait_reason "$small" higher-class "$large"
	assert_stays_pending "$small"
	follow_advice "$small"
	wait_state RUNNING "$small"
	wait_until answers "$running null $small null $large resources" '.[] | .job, .reason' jobs
}

@test "a high job that why says is not waiting holds nobody back" {
	sacctmgr -i modify qos high set MaxTRESPerUser=gres/gpu=4
	holder=$(submit --qos=high --gres=gpu:3 --licenses=solver)
	wait_state RUNNING "$holder"
	scontrol create reservation ReservationName=later "Users=$SANDBOX_USER" \
		StartTime=now+1hour Duration=60 Nodes=gpu3
	scontrol update NodeName=gpu2 State=DRAIN Reason=test
	stopped=(
		"$(submit --qos=high --licenses=solver)"
		"$(submit --qos=high --gres=gpu:2)"
		"$(submit --qos=high -w gpu2)"
		"$(submit --qos=high -p research --reservation=later --time=5)"
	)
	run wait_until answers 'null licenses limit impossible reservation' '.[].reason' jobs
	said=$(for job in "${stopped[@]}"; do as_user sclass why "$job"; done)
	last=$(submit --qos=high --gres=gpu:1)
	wait_state RUNNING "$last"
	assert_state PENDING "${stopped[@]}"
	scancel "${stopped[@]}"
	scontrol delete ReservationName=later
	sacctmgr -i modify qos high set MaxTRESPerUser=gres/gpu=-1
	((status == 0)) || fail "$output"
	assert_contains "$said" 'lacks licenses' 'is at a limit' 'even if its queue were empty' 'reservation'
}

@test "why tells jobs that are not waiting what stops them, and its advice works" {
	held=$(submit --hold)
	dependent=$(submit --dependency="afterok:$held")
	deferred=$(submit --begin=now+1hour)
	wait_reason "$held" held
	wait_reason "$dependent" dependency
	wait_reason "$deferred" begin-time
	answers '0 3' '.[0] | .waiting_jobs, .pending_jobs' queues -p main

	for job in "$dependent" "$deferred" "$held"; do
		follow_advice "$job"
	done
	wait_state RUNNING "$held" "$dependent" "$deferred"
}

@test "why takes the ids of array tasks and heterogeneous components" {
	array=$(submit --array=1-9:2%1 --gres=gpu:1)
	parts=$(submit --gres=gpu:1 : --gres=gpu:2)
	wait_until answers 'running 2' '.[] | .state, .gpus' why "$parts+1"
	answers "$parts+0 $parts+1" '.[].job' why "$parts"
	wait_reason "${array}_7" throttle
	answers running '.[].state' why "${array}_1"
	answers 'pending running' '.[].state' why "$array"
	answers '1 4' ".[] | select(.job | startswith(\"${array}_\")).tasks" jobs
	fails_with 4 "no job ${array}_2" as_user sclass why "${array}_2"
	fails_with 4 "no job $parts+2" as_user sclass why "$parts+2"
}

# those FIELD VALUE JOB: the job's tasks or components with this value in squeue.
those() {
	squeue -hr -j "$3" -O "JobArrayID: ,$1:" | awk -v value="$2" '$2 == value { print $1 }' | sort -V | xargs
}

@test "the advice of why changes only the tasks that were asked about" {
	wait_state RUNNING "$(submit -w gpu1 --gres=gpu:8 --qos=high)"
	array=$(submit -w gpu1 --gres=gpu:8 --qos=low --array=0-3,6-10:2)
	for tasks in 0 '[3-8]'; do
		wait_until answers true '.[0].command // "" | test("qos=high")' why "${array}_$tasks"
		follow_advice "${array}_$tasks"
	done
	assert_equal "$(those QOS high "$array")" "$(echo "$array"_{0,3,6,8})"

	for case in --hold:JobHeldUser --begin=now+1hour:BeginTime "--dependency=afterok:$array:Dependency"; do
		parked=$(submit -w gpu1 --gres=gpu:8 --qos=low --array=0-5 "${case%:*}")
		wait_until answers "${case##*:}" ".[] | select(.job | test(\"^${parked}_\")).slurm_reason" jobs
		follow_advice "${parked}_1"
		answers "${parked}_[3-4] 1" '.[] | .job, .gpus / 8' why "${parked}_[3-4]"
		follow_advice "${parked}_[3-4]"
		wait_until answers "${parked}_[0,2,5]" '.[] | select(.reason | test("held|begin|depend")).job' why "$parked"
	done
}

@test "the advice of why changes only the component that was asked about" {
	wait_state RUNNING "$(submit -N2 --gres=gpu:8 --qos=high)"
	parts=$(submit --qos=low --gres=gpu:1 : --gres=gpu:2)
	for part in "$parts+0" "$parts+1" $((parts + 1)); do
		wait_until answers "sclass why $parts" '.[0].command' why "$part"
	done
	follow_advice "$parts"
	answers 'high high' '.[].class' why "$parts"

	late=$(submit --begin=now+1hour : --begin=now+1hour)
	wait_reason "$late+1" begin-time
	answers "scontrol update job $late+1 starttime=now" '.[0].command' why "$late+1"
	held=$(submit --hold : --hold)
	answers "sclass why $held" '.[0].command' why "$held+0"
	follow_advice "$held+1"
	assert_equal "$(squeue -h -j "$held" -o '%i %Q' | sed -n 's/ 0$//p')" "$held+0"
}

@test "jobs filters by queue and user, and a job in two queues is in both" {
	needs_root
	mine=$(submit --hold -p main,research)
	theirs=$(SUBMIT_AS=$SANDBOX_OTHER_USER submit --hold -p shared)
	answers "$mine" '.[].job' jobs --me
	answers "$mine" '.[].job' jobs -p research
	answers "$theirs" '.[].job' jobs -u "$SANDBOX_OTHER_USER"
	answers "$mine $theirs" '.[].job' jobs -u "$SANDBOX_OTHER_USER,$(id -u "$SANDBOX_USER")"
	answers 0 length jobs -p shared --me
	assert_equal "$(as_user sclass jobs -Pn --me | cut -d '|' -f 1-4)" "$mine|main,research|medium|$SANDBOX_USER"
}

@test "names cannot steer a terminal or break JSON, fields or labels" {
	name=$'a\e[2J\n"\\|\xff\xc2\x9b\xc3\xa9'
	job=$(submit --hold --job-name="$name" --comment="$name")
	answers $'a?[2J?"\\|??\xc3\xa9' '.[].name' jobs
	as_user sclass jobs -P | awk -F '|' 'NR == 1 { fields = NF } NF != fields { exit 1 } END { exit NR != 2 }'
	for command in jobs "why $job" "why '$name'"; do
		run on_terminal "NO_COLOR=1 sclass $command"
		[[ $output && $output != *$'\e'* && $output != *$'\x9b'* ]]
	done

	scontrol create 'PartitionName=odd\one' Nodes=gpu1 AllowQos=low
	metrics=$(as_user sclass metrics)
	scontrol delete 'PartitionName=odd\one'
	assert_contains "$metrics" 'sclass_gpus{queue="odd\\one"} 8'
}

@test "output fits 80 columns, with colour only on a terminal and without NO_COLOR" {
	job=$(submit --hold -p shared-cluster --job-name="$(printf 'long%.0s' {1..50})" --array=1,3,7-90)
	for command in queues jobs "why $job" usage check; do
		width=$(on_terminal "NO_COLOR=1 sclass $command" | wc -L)
		((width > 20 && width <= 80)) || fail "$command is $width wide"
	done
	assert_contains "$(on_terminal 'NO_COLOR=1 sclass jobs')" 'shared-cluster shared-cluster' +
	[[ $(on_terminal 'sclass jobs') == *$'\e['* ]]
	[[ $(on_terminal 'NO_COLOR=1 sclass jobs')$(on_terminal 'sclass jobs --json')$(sclass jobs) != *$'\e'* ]]
}

@test "jobs makes seven RPCs, however many jobs there are" {
	calls() {
		sdiag | awk -v user="$SANDBOX_USER" '$1 == user { sub(/.*count:/, ""); print $1 }'
	}
	needs_root
	for _ in {1..10}; do submit --hold; done
	before=$(calls)
	as_user sclass jobs
	assert_equal $(($(calls) - before)) 7
}

@test "bad input gives one line and its own exit status" {
	fails_with 4 'no job 999999' as_user sclass why 999999
	fails_with 4 "no queue 'nowhere'" as_user sclass jobs -p main,nowhere
	fails_with 4 "no queue 'nowhere'" as_user sclass -p nowhere
	fails_with 4 "no user 'no-such-user'" as_user sclass jobs -u no-such-user
	fails_with 4 "no user 'no-such-user'" as_user sclass usage -u no-such-user
	fails_with 2 "'12x' is no job id" as_user sclass why 12x
	fails_with 2 'name a job' as_user sclass why
	fails_with 2 "unknown command 'jbos'" as_user sclass jbos
	fails_with 2 "unknown option '--fast'" as_user sclass jobs --fast
	fails_with 2 "unknown option '-z'" as_user sclass jobs -zn
	fails_with 2 "no value after '-p'" as_user sclass jobs -p
	fails_with 2 "unexpected argument 'main'" as_user sclass jobs main
	fails_with 2 "cannot group by 'colour'" as_user sclass usage --by user,colour
	fails_with 2 'is not before the end' as_user sclass usage -S now-1hour -E now-2hours
	fails_with 2 '--window takes' as_user sclass metrics --window 1h
	for time in yesterday '' 2025-13-01 2025-02-30 25:00 now-1fortnight; do
		fails_with 2 "'$time' is no time" as_user sclass usage --start "$time"
	done
	fails_with 1 'cannot read SLURM_CONF' env SLURM_CONF="$BATS_TEST_TMPDIR/none" sclass
	echo Nonsense=1 >"$BATS_TEST_TMPDIR/slurm.conf"
	fails_with 1 Nonsense env SLURM_CONF="$BATS_TEST_TMPDIR/slurm.conf" sclass
	fails_with 1 'cannot write' sh -c 'sclass >/dev/full'
}

@test "completion offers commands, options, queues, keys and job ids" {
	# shellcheck source=/dev/null
	source "$SOURCE_DIR/contrib/sclass/completion/sclass"
	offers() {
		COMP_WORDS=(sclass "${@:2}") COMP_CWORD=$(($# - 1))
		_sclass sclass
		assert_equal "${COMPREPLY[*]}" "$1"
	}
	job=$(sbatch --parsable --hold --wrap true)
	offers 'why when' w
	offers '--partition --parsable' jobs --par
	offers 'main,shared main,shared-cluster' jobs -p main,sh
	offers user usage --by = u
	offers "$job" why ''
	offers users preemptions -A us
	offers "$job" promote --undo ''
	offers '' protect ''
	offers --undo protect --u
	offers research pause -p re
}

@test "the manual has every command, option and JSON field" {
	job=$(submit)
	wait_state RUNNING "$job"
	wait_until answers true 'length > 0' usage
	page=$(sed 's/\\-/-/g' "$SOURCE_DIR/doc/sclass.1")
	for command in $(sclass --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
		help=$(sclass "$command" --help)
		assert_contains "$help" Example
		mapfile -t options < <(grep -oP '^  ... \K--[a-z-]+' <<<"$help")
		assert_contains "$page" " $command" "${options[@]}"
	done
	for command in queues jobs "why $job" 'usage --by=queue,class,user,account,gpu-type,job'; do
		# shellcheck disable=SC2016,SC2086  # Markdown; a command and its argument
		mapfile -t fields < <(ask '.[0] | keys[] | "`" + . + "`"' $command)
		((${#fields[@]} > 10))
		assert_contains "$(<"$SOURCE_DIR/doc/command.md")" "${fields[@]}"
	done
}

@test "S5: the Jupyter example runs as high, and keeps its token private" {
	mkdir -p bin
	# shellcheck disable=SC2016  # for the stand-in to expand
	printf '#!/bin/sh\necho "$* $JUPYTER_TOKEN $CUDA_VISIBLE_DEVICES" >called\nexec sleep 3600\n' >bin/jupyter
	chmod 755 bin bin/jupyter
	job=$(PATH=$PWD/bin:$PATH as_user sbatch --parsable <"$SOURCE_DIR/contrib/examples/jupyter.sbatch")
	wait_until test -s called
	answers 'high 1' '.[] | .class, .gpus' why "$job"
	[[ $(<called) =~ ^lab\ .*--ip=127.0.0.1\ --port=([0-9]+)\ .*\ ([0-9a-f]{48})\ [0-7]$ ]]
	assert_contains "$(<"jupyter-$job.txt")" ":${BASH_REMATCH[1]}/?token=${BASH_REMATCH[2]}"
	assert_equal "$(stat -c %a "jupyter-$job.txt")" 600
}

@test "S1: the REST example submits with a class, and reports a refusal" {
	install -m 755 "$SOURCE_DIR/contrib/examples/rest-submit" .
	printf '#!/bin/sh\nexec sleep 3600\n' | install -m 644 /dev/stdin train.sh
	job=$(as_user ./rest-submit "unix:$SANDBOX_REST_SOCKET" low 2 train.sh)
	wait_until answers 'running low 2' '.[] | .state, .class, .gpus' why "$job"
	run -1 as_user ./rest-submit "unix:$SANDBOX_REST_SOCKET" shared-low 2 train.sh
	assert_contains "$output" refused
}
