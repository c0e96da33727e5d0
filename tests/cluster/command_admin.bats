#!/usr/bin/env bats
# sclass usage, setup and check; PrivateData; daemons that are down.

load helpers
load command

setup_file() {
	cluster_start --nodes 'gpu1 Gres=gpu:a100:4,gpu:h100:4' \
		--partition 'main Nodes=gpu1 AllowQos=high,medium,low Default=YES' \
		--partition 'shared Nodes=gpu1 AllowQos=shared-medium,shared-low' \
		--conf AccountingStorageTRES= --conf MinJobAge=2
	# Once slurmdbd has a TRES, the controller tracks it for good.
	sclass check >"$BATS_FILE_TMPDIR/without-gpus" || true
	# A copy of the plugins, which a test may damage.
	cp -a "$SANDBOX_PLUGINS" "$SANDBOX/plugins"
	sed -i "/^PluginDir=/s|$SANDBOX_PLUGINS|$SANDBOX/plugins|" "$SLURM_CONF"
	restart_with AccountingStorageTRES=gres/gpu,gres/gpu:a100
	cp "$SLURM_CONF" "$BATS_FILE_TMPDIR/slurm.conf"
}

teardown() {
	rm -f "$SANDBOX/etc/sclass.conf"
	cp "$BATS_FILE_TMPDIR/slurm.conf" "$SLURM_CONF"
	daemon pid slurmdbd >/dev/null || daemon start slurmdbd
	cluster_teardown
}

# restart_with KEY=VALUE...: they last until the next restart, so the tests that
# need the original settings come first.
restart_with() {
	conf_set "$@" && daemon restart slurmctld
}

# finds SEVERITY:NAME...: exactly these, and the exit status that goes with them.
finds() {
	local json status=0 expected=0
	json=$(sclass check --json) || status=$?
	[[ $* != *error:* ]] || expected=1
	assert_equal "$(jq -r '.findings[] | .severity + ":" + .name' <<<"$json" | sort | xargs)" \
		"$(printf '%s\n' "$@" | sort | xargs)"
	assert_equal "$status" "$expected"
}

# sacct_gpu_seconds STATE START END
sacct_gpu_seconds() {
	sacct -aDXTnP -S "$2" -E "$3" -o State,ElapsedRaw,AllocTRES | awk -F '|' -v state="$1" '
		$1 ~ state && match($3, /gres\/gpu=/) { sum += $2 * substr($3, RSTART + RLENGTH) }
		END { print sum + 0 }'
}

has_run() {
	(($(date +%s) >= $(date -d "$(job_field "$1" StartTime)" +%s) + $2))
}

@test "A3: usage agrees with sacct -D for every window, and why outlasts the controller's memory" {
	low=$(submit --gres=gpu:a100:3 --qos=low)
	ended=$(submit -p shared --gres=gpu:h100:2 --no-requeue --array=5)
	wait_state RUNNING "$low" "$ended"
	wait_until has_run "$low" 3
	high=$(submit --gres=gpu:8 --qos=high)
	wait_state RUNNING "$high"
	wait_until has_run "$high" 2
	scancel "$low" "$high"
	is_stored() {
		[[ $(sacct -aDXnP -o State | cut -d ' ' -f 1 | sort | xargs) == 'CANCELLED CANCELLED PREEMPTED PREEMPTED' ]]
	}
	wait_until is_stored

	times=$(SLURM_TIME_FORMAT=%s sacct -aDXnP -o Start,End | tr '|' '\n' | grep '^[0-9]' | sort -n)
	first=$(head -n 1 <<<"$times") last=$(tail -n 1 <<<"$times")
	for window in '-60 60' '1 2' '2 60' '0 4' "$((last - first - 1)) 60"; do
		start=$(date -d "@$((first + ${window% *}))" +%FT%T)
		end=$(date -d "@$((first + ${window#* }))" +%FT%T)
		used=$(sacct_gpu_seconds . "$start" "$end")
		((used > 0))
		for by in queue,class user,account gpu-type; do
			answers "$used $(sacct_gpu_seconds PREEMPTED "$start" "$end")" \
				'(map(.gpu_seconds) | add), (map(.preempted_gpu_seconds) | add)' \
				usage --start "$start" --end "$end" --by "$by"
		done
	done
	answers 'high 0 low 1 shared-low 1' '.[] | .class, .preemptions' usage -S now-1hour --by class
	# Windows that meet where a run was preempted count it once.
	edge=$(sacct -nDXP -j "$low" -o End | head -n 1)
	answers 0 'map(.preemptions) | add' usage -S now-1hour -E "$edge" --by class
	answers 1 '.[] | select(.class == "low").preemptions' usage -S "$edge" --by class
	answers 'a100 2 untyped 2' '.[] | .gpu_type, .runs' usage -S now-1hour --by gpu-type
	answers "$low 1 ${ended}_5 1 $high 0" '.[] | .job, .preemptions' usage -S now-1hour --me --by job
	answers "$(sacct_gpu_seconds PREEMPTED now-1hour now)" 'map(.preempted_gpu_seconds) | add' \
		usage -S now-1hour -u "4242,$SANDBOX_USER" --by job
	answers 0 length usage -S now-1hour -u 4242
	[[ -z $SANDBOX_OTHER_USER ]] || assert_equal "$(as_other_user sclass usage -S now-1hour --me -Pn)" ''
	IFS='|' read -r eligible start < <(SLURM_TIME_FORMAT=%s sacct -nXP -j "$high" -o Eligible,Start)
	answers $((start - eligible)) '.[0].max_wait_seconds' usage -S now-1hour --by class

	# A restart drops the finished jobs that are older than MinJobAge.
	is_forgotten() { ! scontrol show job "$ended" || { daemon restart slurmctld && false; }; }
	wait_until is_forgotten
	answers "${ended}_5 preempted shared-low 2 $high" \
		'.[] | .job, .state, .class, .gpus, .preempted_by' why "${ended}_5"
}

@test "a complete set-up passes check, and setup finds nothing to do" {
	assert_equal "$(as_user sclass check)" 'The set-up has no mistakes.'
	assert_equal "$(as_user sclass setup | grep -c 'needs no change')" 2
}

@test "check finds that GPUs are not accounted for" {
	assert_contains "$(<"$BATS_FILE_TMPDIR/without-gpus")" \
		'Fix, in slurm.conf: AccountingStorageTRES=gres/gpu' '1 error,'
}

@test "setup --apply adds a missing QOS once, and keeps a class that is granted to few" {
	echo 'Class=shared-cluster QOS=scavenger' >"$SANDBOX/etc/sclass.conf"
	finds error:missing-qos error:qos-not-granted advice:grace-signal
	assert_contains "$(as_user sclass setup)" 'sacctmgr -i add qos scavenger' 'qos+=scavenger' send_user_signal
	if ((EUID == 0)); then
		run -1 as_user sclass setup --apply
		assert_contains "$output" 'needs a Slurm administrator'
	fi
	finds error:missing-qos error:qos-not-granted advice:grace-signal

	sclass setup --apply
	finds advice:grace-signal
	assert_equal "$(sacctmgr -nP show qos low,scavenger format=gracetime | xargs)" '00:00:00 00:01:00'
	assert_contains "$(sacctmgr -nP show assoc user="$SANDBOX_USER" format=qos)" scavenger
	sacctmgr -i add qos rare
	sacctmgr -i modify user "$SANDBOX_USER" set qos+=rare
	echo 'Class=shared-cluster QOS=rare' >"$SANDBOX/etc/sclass.conf"
	changes=$(sacctmgr -nP show transactions)
	sclass setup --apply
	assert_equal "$(sacctmgr -nP show transactions)" "$changes"
}

@test "Q4: check names the line of a bad sclass.conf, and the listings go on with a warning" {
	printf '# quotas\nQueue=main GPUs=many\n' >"$SANDBOX/etc/sclass.conf"
	finds error:sclass-conf
	run -1 as_user sclass check
	assert_contains "$output" sclass.conf:2 many
	run -0 --separate-stderr as_user sclass
	# shellcheck disable=SC2154  # bats sets it
	assert_contains "$stderr" warning sclass.conf:2
	fails_with 1 sclass.conf:2 sclass setup --apply
}

@test "check finds a plugin that is missing, damaged or built for another Slurm" {
	plugin=$SANDBOX/plugins/preempt_sclass.so
	mv "$plugin" "$plugin.kept"
	missing=$(sclass check) || true
	head -c 1000 "$plugin.kept" >"$plugin"
	damaged=$(sclass check) || true
	echo 'const unsigned plugin_version = 0x150809;' | cc -shared -xc -o "$BATS_TEST_TMPDIR/foreign.so" -
	cp "$BATS_TEST_TMPDIR/foreign.so" "$plugin"
	foreign=$(sclass check) || true
	mv "$plugin.kept" "$plugin"
	assert_contains "$missing" 'error:  No folder of PluginDir holds preempt_sclass.so'
	assert_contains "$damaged" 'cannot be read as a Slurm plugin'
	assert_contains "$foreign" 'was built for Slurm 21.08.9'

	stack=$SANDBOX/etc/plugstack.conf
	mv "$stack" "$stack.kept"
	echo "include $BATS_TEST_TMPDIR/*.conf" >"$stack"
	printf 'optional %s/spank_sclass.so\r\n' "$BATS_TEST_TMPDIR" >"$BATS_TEST_TMPDIR/sclass.conf"
	missing=$(sclass check) || true
	mv "$BATS_TEST_TMPDIR/foreign.so" "$BATS_TEST_TMPDIR/spank_sclass.so"
	foreign=$(sclass check) || true
	mv "$stack.kept" "$stack"
	assert_contains "$missing" 'spank_sclass.so, which is not on this host'
	assert_contains "$foreign" 'spank_sclass.so was built for Slurm 21.08.9'
}

@test "the lines that setup prints turn a stock cluster into one that passes check" {
	restart_with SelectType=select/cons_tres PreemptType=preempt/none PreemptMode=OFF \
		JobSubmitPlugins= AccountingStorageEnforce=limits,nosteps
	finds error:select-type error:preempt-type error:preempt-mode error:job-submit error:qos-not-enforced
	mapfile -t lines < <(as_user sclass setup | grep '^[A-Z]')
	assert_contains "${lines[*]}" AccountingStorageEnforce=limits,nosteps,qos
	restart_with "${lines[@]}"
	finds
}

@test "P4: setup leaves a site's own grace in force, and keeps its other parameters" {
	key=SlurmctldParameters other=idle_on_node_suspend
	! slurm_at_least 23.02 || key=PreemptParameters other=reclaim_licenses
	restart_with "$key=$other" 'PartitionName=own Nodes=gpu1 AllowQos=low GraceTime=9'
	echo 'Class=shared-cluster QOS=graceless' >"$SANDBOX/etc/sclass.conf"
	line=$(sclass setup --apply | grep "^$key=")
	assert_contains "$line" "send_user_signal,$other"
	assert_equal "$(sacctmgr -nP show qos graceless format=gracetime)" 00:00:00
	restart_with "$line"
	assert_contains "$(sclass setup)" 'slurm.conf needs no change'
}

@test "check finds the cluster's settings that defeat a rule" {
	restart_with JobRequeue=0 SchedulerType=sched/builtin \
		SchedulerParameters=assoc_limit_stop,preempt_youngest_first PreemptMode=REQUEUE,GANG \
		AccountingStorageEnforce=qos,nojobs PlugStackConfig="$SANDBOX/none"
	expected=(error:no-requeue advice:no-backfill error:scheduler-parameter advice:scheduler-parameter
		error:preempt-mode error:jobs-not-stored advice:no-spank)
	finds "${expected[@]}"
}

@test "check finds the settings of queues, QOS and quotas that defeat a rule" {
	restart_with AccountingStorageEnforce=qos,limits \
		'PartitionName=mixed Nodes=gpu1 AllowQos=high,shared-low' \
		'PartitionName=odd Nodes=gpu1 AllowQos=low,normal PreemptMode=OFF OverSubscribe=FORCE:2 PriorityTier=5 GraceTime=9'
	printf '%s\n' 'Queue=mian GPUs=4' 'Queue=main GPUs=a100:2,v100:2' >"$SANDBOX/etc/sclass.conf"
	sacctmgr -i modify qos low set PreemptMode=suspend
	run finds error:mixed-kinds error:queue-preempt-mode error:oversubscribe advice:priority-tier \
		advice:qos-without-class advice:grace-signal error:quota-unused error:quota-gpu-type \
		error:qos-preempt-mode
	sacctmgr -i modify qos low set PreemptMode=cluster
	((status == 0)) || fail "$output"
}

@test "Q1, Q2: check names a partition that is a queue by accident, and one that passes the line" {
	restart_with 'PartitionName=debug Nodes=gpu1 AllowQos=normal' 'PartitionName=plain Nodes=gpu1'
	echo 'Class=medium QOS=medium,normal' >"$SANDBOX/etc/sclass.conf"
	finds advice:accidental-queue advice:unmanaged-overlap
	assert_contains "$(sclass check)" 'Partition debug is a base queue only because its AllowQos lists normal (medium)' \
		'Partition plain is unmanaged and shares nodes with main,shared,debug' 'Give plain nodes of its own'
	scontrol update PartitionName=debug AllowQos=high,medium,low
	scontrol delete PartitionName=plain
	finds
}

@test "A4, P6: check lists each quota and patience, and finds those that apply to nothing" {
	scontrol create PartitionName=second Nodes=gpu1 AllowQos=medium,low
	printf '%s\n' 'Queue=main,second GPUs=gpu:6' 'Queue=main Class=high GPUs=gpu:h100:2' 'Queue=second GPUs=7' \
		'Class=medium Patience=90' 'Queue=second Class=medium Patience=0' >"$SANDBOX/etc/sclass.conf"
	finds
	assert_contains "$(sclass check)" 'Queue=main,second GPUs=6: a quota for all jobs of these queues together.' \
		'Queue=main Class=high GPUs=h100:2: a quota for high jobs' \
		"GPUs=7: a quota for all jobs of this queue; 'Queue=main,second GPUs=6' binds first" \
		'  Class=medium Patience=90: such a job waits up to 1:30' 'Queue=second Class=medium Patience=0'
	printf '%s\n' 'Queue=main,secnod GPUs=6' 'Queue=second Class=high GPUs=2' 'Queue=main,second Class=low GPUs=a10:2' \
		'Queue=shared Class=low Patience=5' >"$SANDBOX/etc/sclass.conf"
	finds error:quota-unused error:quota-unused error:quota-gpu-type advice:patience-unused
}

@test "a slurmdbd or controller that is down gives one line and status 3" {
	daemon stop slurmdbd
	for command in usage check setup; do
		fails_with 3 'no answer from slurmdbd' as_user sclass "$command"
	done
	fails_with 3 'no answer from slurmdbd' as_user sclass why 999999
	daemon start slurmdbd

	conf_set MessageTimeout=1
	daemon stop slurmctld
	for command in queues jobs check; do
		fails_with 3 'no answer from slurmctld' as_user sclass "$command"
	done
	assert_contains "$(sclass setup --apply --offline sandbox)" 'needs no change'
	echo Nonsense=1 >"$SANDBOX/etc/sclass.conf"
	fails_with 3 sclass.conf:1 as_user sclass check
	rm "$SANDBOX/etc/sclass.conf"
	daemon start slurmctld
}

@test "PrivateData hides other users' jobs, and the free GPUs stay right" {
	needs_root
	restart_with PrivateData=jobs
	other=(--gres=gpu:a100:3 --qos=high --job-name=secret)
	running=$(SUBMIT_AS=$SANDBOX_OTHER_USER submit "${other[@]}")
	wait_state RUNNING "$running"
	ahead=$(SUBMIT_AS=$SANDBOX_OTHER_USER submit "${other[@]}")
	mine=$(submit --gres=gpu:1 --qos=high)
	wait_reason "$mine" turn "$ahead"
	answers "$mine null" '.[] | .job, .expected_start' jobs
	answers 'null null null' '.[].expected_start' when --gpus=1
	assert_contains "$(as_user sclass why "$mine")" 'no forecast'
	answers '0 3 5' '.[0] | .used, .other, .free' queues -p main
	assert_contains "$(as_user sclass why "$mine")" "behind job $ahead, which"
	fails_with 4 'that you may see' as_user sclass why "$ahead"

	restart_with PrivateData=jobs,nodes,partitions
	answers "$mine high" '.[] | .job, .class' jobs
	fails_with 1 PrivateData as_user sclass queues
}
