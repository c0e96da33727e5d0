#!/usr/bin/env bats
# The operators' controls (C1-C3), under a job_submit script that would refuse them.

load own_queues
load command

setup_file() {
	local etc=$BATS_FILE_TMPDIR/etc
	mkdir "$etc"
	cat >"$etc/job_submit.lua" <<-'END'
		local function judge(job)
			if job.name == "refused" or (job.partition == nil and job.user_id == 0) then return slurm.ERROR end
			if job.comment ~= nil then job.admin_comment = job.comment end
			return slurm.SUCCESS
		end
		function slurm_job_submit(job, parts, uid) return judge(job) end
		function slurm_job_modify(job, record, parts, uid) return uid == 0 and slurm.ERROR or slurm.SUCCESS end
	END
	own_queues_start --etc "$etc" --conf JobSubmitPlugins=lua,sclass --conf "$LONG_REQUEUE_DELAY" \
		--conf AccountingStorageEnforce=qos,limits --conf Licenses=solver \
		--sclass 'Queue=base1 GPUs=8' --sclass 'Queue=base2 Class=medium Patience=600'
	[[ -z $SANDBOX_OTHER_USER ]] || sacctmgr -i modify user "$SANDBOX_OTHER_USER" set AdminLevel=Operator
}

# The first two tests have settings of their own.
@test "C1: in a pause nobody is preempted, and order and quotas go on" {
	use_nodes "$NODE1" "$NODE2"
	low=$(running low 6)
	assert_equal "$(sclass pause -p "$BASE")" "Preemption is paused in queue $BASE."
	log_has "sclass: preemption is paused in queue $BASE, by $(id -un) \(uid $EUID\)"
	first=$(job high 8)
	second=$(job high 1)
	wait_reason "$first" paused
	wait_reason "$second" turn "$first"
	assert_waits_harmlessly "$first" "$second"
	assert_contains "$(as_user sclass why "$first")" "preemption is paused in queue $BASE, by $(id -un) since"
	assert_contains "$(as_user sclass why "$low")" 'Preemption is paused in its queue'
	assert_contains "$(as_user sclass)" "Preemption is paused in queue $BASE"
	answers "true $(id -un) false null" 'sort_by(.queue)[] | .paused, .paused_by' queues -p "$BASE,$OTHER"

	scancel "$second"
	sclass resume -p "$BASE"
	log_has "sclass: preemption is resumed in queue $BASE, by $(id -un)"
	assert_preempts "$first" "$low"
	assert_equal "$(sclass resume -p "$BASE")" "Preemption is not paused in queue $BASE."
}

@test "P6: why says that a job is patient, and until when" {
	running low 8
	patient=$(job medium 8)
	wait_reason "$patient" patience
	assert_contains "$(as_user sclass why "$patient")" 'its class has patience' ' at most, until '
	answers true ".[0].until - $(job_time "$patient" EligibleTime) | . >= 599 and . <= 602" why "$patient"
}

@test "C1: a grace that has begun goes on in a pause, and its preemptor starts" {
	set_queue "$BASE" GraceTime=4
	victim=$(running low 8)
	high=$(job high 8)
	wait_victims "$victim"
	sclass pause -p "$BASE"
	assert_preempts "$high" "$victim"
	assert_equal "$(job_field "$victim" RestartCnt)" 1
	assert_state PENDING "$victim"
}

@test "C1: the jobs of a paused shared queue are spared, and other queues go on" {
	fill shared-low '4 -t 60'
	wide=$(running shared-cluster 4)
	sclass pause -p "$SHARED"
	assert_preempts "$(job low 4)" "$wide"
	waiting=$(job low 4 -t 5)
	wait_reason "$waiting" paused
	assert_contains "$(as_user sclass why "$waiting")" "paused in queue $SHARED"
	is_forecast_late() { (($(job_time "$waiting" StartTime) > EPOCHSECONDS + 3000)); }
	wait_backfill
	wait_until is_forecast_late
	sclass resume -p "$SHARED"
	assert_preempts "$waiting" "$wide" "${FILLED[0]}"
}

@test "C2: promoted high jobs go first, the latest of them before all, until that is undone" {
	blocker=$(running high 8)
	old=$(job high 8) middle=$(job high 8) young=$(job high 8) undone=$(job high 8)
	sclass promote "$young" "$middle" "$undone"
	log_has "sclass: JobId=$young is promoted, by $(id -un)"
	sclass promote --undo "$undone"
	log_has "sclass: JobId=$undone is no longer promoted, by $(id -un)"
	wait_reason "$old" turn "$middle"
	assert_contains "$(as_user sclass why "$old")" 'which an operator has promoted'
	assert_contains "$(as_user sclass why "$young")" "It is promoted in its class, by $(id -un)"
	answers "$blocker false $middle true $young true $old false $undone false" '.[] | .job, .promoted' jobs -p "$BASE"
	assert_next "$blocker" "$middle" "$young"
	assert_next "$middle" "$young" "$old"
	assert_next "$young" "$old" "$undone"
}

# promoted_starts_first CLASS: against priority, backfill and a start at submission.
promoted_starts_first() {
	local blocker rival promoted small
	blocker=$(running "$1" 6 -t 60)
	rival=$(job "$1" 8 -t 5)
	promoted=$(job "$1" 8 -t 5 --nice=5000)
	sclass promote "$promoted"
	small=$(job "$1" 1 -t 1)
	wait_reason "$small" turn "$promoted"
	assert_held_back "$small"
	assert_next "$blocker" "$promoted" "$rival"
}

@test "C2: a promoted medium job starts first" {
	promoted_starts_first medium
}

@test "C2: a promoted shared-low job starts first" {
	promoted_starts_first shared-low
}

@test "C2: a promotion does not cross classes, and ends if the job is changed" {
	blocker=$(running high 8)
	high=$(job high 8)
	raised=$(job low 8) grown=$(job high 1) moved=$(job high 8) renamed=$(job medium 8 --hold)
	sclass promote "$raised" "$grown" "$moved" "$renamed"
	as_user scontrol update job "$raised" qos=high
	as_user scontrol update job "$grown" gres=gpu:8
	as_user scontrol update job "$moved" "partition=$BASE,$OTHER"
	as_user scontrol update job "$renamed" name=other
	as_user scontrol release "$renamed"
	wait_until answers "$renamed" '.[] | select(.promoted).job' jobs -p "$BASE"
	log_has "the promotion of JobId=$raised ends"
	scancel "$moved"
	assert_next "$blocker" "$high" "$renamed"
}

@test "C2: one task of an array can be promoted, or all of it" {
	blocker=$(running high 8)
	old=$(job high 8)
	array=$(job high 8 --array=1-5)
	assert_contains "$(sclass promote "${array}_4")" "Job ${array}_4 is promoted"
	assert_next "$blocker" "${array}_4" "$old"
	sclass promote "$array"
	fails_with 1 'promoted with its array' sclass promote --undo "${array}_2"
	assert_next "${array}_4" "${array}_1" "$old"
	assert_next "${array}_1" "${array}_2" "$old"
	sclass promote --undo "$array"
	assert_next "${array}_2" "$old" "${array}_3"
}

@test "C2, C3: a heterogeneous job is promoted and protected whole" {
	use_nodes "$NODE1" "$NODE2"
	blocker=$(running medium 8 -N2)
	rival=$(job medium 8 -N2)
	parts=$(het_job medium 8 8)
	sclass promote "$parts+1"
	assert_next "$blocker" "$parts" "$rival"
	scancel "$rival"
	sclass protect $((parts + 1))
	answers 'true true' '.[].protected' why "$parts"
	assert_waits_harmlessly "$(job high 8)"
}

@test "C3: others are chosen instead of a protected job, until that is undone" {
	protected=$(running low 4)
	medium=$(running medium 4)
	sclass protect "$protected"
	log_has "sclass: JobId=$protected is protected, by $(id -un)"
	assert_contains "$(as_user sclass why "$protected")" 'This run is protected' 'No job can preempt it'
	assert_contains "$(as_user sclass jobs -p "$BASE")" protected
	answers "true $(id -un) null" '.[0] | .protected, .protected_by, .preemptible_by' why "$protected"
	assert_preempts "$(job high 4)" "$medium"
	second=$(job high 4)
	assert_held_back "$second"
	assert_contains "$(as_user sclass why "$second")" "may not preempt job $protected (low, 4 GPUs), which an operator"
	sclass protect --undo "$protected"
	assert_preempts "$second" "$medium" "$protected"
}

@test "C3: a protection is for the tasks that run, and for this run alone" {
	array=$(job low 4 --array=1-3)
	wait_state RUNNING "${array}_1" "${array}_2"
	assert_contains "$(sclass protect "$array")" 'leaves out each task that is not running'
	as_user scontrol requeue "${array}_1"
	wait_state RUNNING "${array}_3"
	skip_requeue_delay "${array}_1" as_user
	scancel "${array}_3"
	wait_state RUNNING "${array}_1"
	answers "${array}_2" '.[] | select(.protected).job' jobs -p "$BASE"
	wait_state RUNNING "$(job high 4)" "${array}_2"
	assert_state 'PENDING|COMPLETING' "${array}_1"
}

@test "C1-C3: the controller refuses a user, and obeys an operator" {
	needs_root
	forged="[sclass promoted_at=1 protected_at=1 v=1] protect at=1 by=0"
	low=$(running low 8 --comment "$forged")
	held=$(job low 8 --hold --comment "$forged")
	for order in pause resume "pause -p $BASE" "promote $held" "protect $low" "protect --undo $low"; do
		# shellcheck disable=SC2086  # a command and its arguments
		fails_with 1 "only Slurm's operators" as_user sclass $order
	done
	log_has "refused 'protect' to uid $(id -u "$SANDBOX_USER")"
	answers 'false false false false' '.[] | .promoted, .protected' jobs -p "$BASE"

	as_other_user sclass pause -p "$BASE"
	as_other_user sclass promote "$held"
	as_other_user sclass protect "$low"
	log_has "JobId=$low is protected, by $SANDBOX_OTHER_USER \(uid $(id -u "$SANDBOX_OTHER_USER")\)"
	answers "$SANDBOX_OTHER_USER $SANDBOX_OTHER_USER" '.[] | .promoted_by // .protected_by' jobs -p "$BASE"
	as_other_user sclass resume -p "$BASE"
	as_other_user sclass protect --undo "$low"
	assert_preempts "$(job high 8)" "$low"
}

@test "C1-C3: an order that cannot apply gets one line, and changes nothing" {
	set_queue "$BASE" GraceTime=600
	set_queue "$OTHER" AllowQos=normal
	leaving=$(running low 8)
	pending=$(job high 8)
	classless=$(submit -p "$OTHER" --hold)
	wait_victims "$leaving"
	fails_with 1 'is not pending' sclass promote "$leaving"
	fails_with 1 'is not running' sclass protect "$pending"
	fails_with 1 'is being preempted' sclass protect "$leaving"
	fails_with 1 'has no class' sclass promote "$classless"
	fails_with 1 'does not manage' sclass pause -p "$OTHER"
	fails_with 4 'no job 999999' sclass protect 999999
	fails_with 4 "no job ${pending}_[1-3,7]" sclass promote "${pending}_[1-3,7]"
	fails_with 4 "no queue 'no" sclass pause -p "$BASE,"$'no\e[2Jwhere'
	fails_with 2 'name is empty' sclass pause -p ''
	fails_with 2 "unexpected argument '$BASE'" sclass pause "$BASE"
	fails_with 2 "'12x' is no job id" sclass promote "$pending" 12x
	fails_with 2 'at most 1000 tasks' sclass promote "${pending}_[0-4000000000]"
	fails_with 2 'name a job' sclass protect
	answers 'false 0 0' '.[] | .paused, .promoted_jobs, .protected_jobs' queues -p "$BASE"
}

@test "A5: why says that a job preempts through a limit" {
	use_nodes "$NODE1" "$NODE2"
	set_queue "$BASE" GraceTime=600
	sacctmgr -i add account capped set GrpTRES=gres/gpu=8
	sacctmgr -i add user "$SANDBOX_USER" account=capped
	wait_until job low 8 -A capped --test-only
	low=$(running low 8 -A capped)
	high=$(job high 8 -A capped)
	wait_reason "$high" victims "$low"
	wait_until answers true '.[0].explanation | test("is at a limit .*AssocGrpGRES.*preemption makes room")' why "$high"
}
