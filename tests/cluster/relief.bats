#!/usr/bin/env bats
# A5: victims that P1 allows bring a job within its limits and licenses.

load agreement

# Limits hold across the cluster, so no two tests share an account, a QOS with
# a limit or a license.
setup_file() {
	local limit
	own_queues_start --conf "$LONG_REQUEUE_DELAY" --conf AccountingStorageEnforce=qos,limits \
		--conf Licenses=pair:2,slow:1,foreign:1,asleep:1 --conf "Epilog=$BATS_FILE_TMPDIR/epilog"
	# shellcheck disable=SC2016  # for the epilog's shell
	printf '#!/bin/sh\nwhile [ -e "%s/hang$SLURM_JOB_ID" ]; do sleep 0.1; done\n' \
		"$BATS_FILE_TMPDIR" >"$BATS_FILE_TMPDIR/epilog"
	chmod +x "$BATS_FILE_TMPDIR/epilog"
	for limit in GrpJobs=1 GrpTRES=gres/gpu=8 MaxJobsPerUser=1 MaxJobsPerAccount=1 \
		MaxTRESPerUser=gres/gpu=8 MaxTRESPerAccount=gres/gpu=8; do
		sacctmgr -iQ add qos "${limit%%=*}" "$limit"
	done
	sacctmgr -iQ add account family GrpTRES=gres/gpu=8
	add_accounts brother,sister Parent=family
	add_accounts own,cheap,lowest,foreign,either,graced,equal,both,parts,whole GrpTRES=gres/gpu=8
	add_accounts few-jobs GrpJobs=2
	add_accounts one-each MaxJobs=1
	add_accounts one-node,same-node,heavy-node GrpTRES=node=1
	add_accounts minutes GrpTRESRunMins=gres/gpu=1000
	add_accounts two-limits GrpJobs=2 GrpTRES=gres/gpu=8
	wait_accounts two-limits
}

setup() {
	own_queues_setup
	use_nodes "$NODE1" "$NODE2"
}

@test "A5: a job preempts the lower class that fills its account's limit, even beside an idle node" {
	victim=$(running low 8 -A own)
	assert_preempts "$(job high 8 -A own)" "$victim"
}

@test "A5: and that of a sibling account under their parent's limit" {
	victim=$(running shared-low 8 -A brother)
	assert_preempts "$(job medium 8 -A sister)" "$victim"
}

@test "A5, V2, V3: only the cheapest jobs that count against the limit go" {
	fill low "4 -A cheap" "2 -A cheap" "2 -A cheap" 1
	assert_preempts_some "$(job high 1 -A cheap)" 1 "${FILLED[@]:1:2}"
}

@test "A5, V1: any number of lower jobs go before a higher one" {
	running medium 2 -A lowest
	fill low "5 -A lowest" "1 -A lowest"
	assert_preempts "$(job high 2 -A lowest)" "${FILLED[0]}"
}

@test "A5, V3: one victim makes room both in the limit and on the node" {
	running low 8 -w "$NODE1"
	victim=$(running low 8 -A both)
	assert_preempts "$(job high 8 -A both)" "$victim"
}

@test "A5: limits on the number of jobs" {
	fill low "1 -A few-jobs" "2 -A few-jobs" "1 -A one-each"
	assert_preempts "$(job high 1 -A few-jobs)" "${FILLED[0]}"
	assert_preempts "$(job high 1 -A one-each)" "${FILLED[0]}" "${FILLED[2]}"
}

@test "A5: two limits at once" {
	fill low "1 -A two-limits" "7 -A two-limits"
	assert_preempts "$(job high 4 -A two-limits)" "${FILLED[1]}"
}

@test "A5: each limit of the queue's QOS" {
	stopped=()
	for qos in grpjobs grptres maxjobsperuser maxjobsperaccount maxtresperuser maxtresperaccount; do
		set_queue "$BASE" "QOS=$qos"
		stopped+=("$(running low 8)")
		preemptor=$(job high 1)
		assert_preempts "$preemptor" "${stopped[@]}"
		scancel "${stopped[-1]}" "$preemptor"
		wait_state CANCELLED "$preemptor"
	done
}

@test "A5: a limit on nodes takes all jobs of a counted node" {
	fill low "1 -A one-node -w $NODE1" "1 -A one-node -w $NODE1"
	running high 6 -w "$NODE1"
	assert_preempts "$(job high 8 -A one-node)" "${FILLED[@]}"
}

@test "A5, V3: and nobody where a counted node has room" {
	running low 4 -A same-node -w "$NODE2"
	assert_preempts "$(job high 4 -A same-node)"
}

@test "A5, O7: the job gets that node even where Slurm would pick another" {
	running low 4 -A heavy-node -w "$NODE2"
	scontrol update "NodeName=$NODE2" Weight=1000
	assert_preempts "$(job high 4 -A heavy-node --prefer=first)"
}

@test "A5: a limit on running minutes" {
	victim=$(running low 8 -A minutes -t 120)
	assert_preempts "$(job high 8 -A minutes -t 60)" "$victim"
}

@test "A5: a heterogeneous job" {
	! slurm_at_least 26.05 || skip "this Slurm lowers the usage of limits as such a job is submitted"
	first=$(running low 4 -A parts)
	preemptor=$(submit -p "$BASE" --qos=high --gres=gpu:3 -A parts : -p "$BASE" --qos=high --gres=gpu:3 -A parts)
	assert_preempts "$preemptor+1" "$first"
}

@test "A5: a job that is charged for its whole node" {
	victim=$(running low 1 -A whole)
	assert_preempts "$(job high 1 --exclusive -A whole)" "$victim"
}

@test "A5: licenses" {
	fill low "4 --licenses=pair" "1 --licenses=pair" 1
	assert_preempts "$(job high 1 --licenses=pair)" "${FILLED[1]}"
}

@test "A5, P3: a license comes back only after its epilog, and the claim waits for that" {
	victim=$(running low 1 -w "$NODE1" --licenses=slow)
	touch "$BATS_FILE_TMPDIR/hang$victim"
	preemptor=$(job high 1 -w "$NODE2" --licenses=slow)
	wait_state COMPLETING "$victim"
	wait_until is_past $((EPOCHSECONDS + 6))
	wait_reason "$preemptor" victims "$victim"
	rm "$BATS_FILE_TMPDIR/hang$victim"
	assert_preempts "$preemptor" "$victim"
}

@test "A5, P3: during the grace others start, but not on the limit that is claimed" {
	set_queue "$SHARED" GraceTime=600
	victim=$(running shared-low 8 -A graced -w "$NODE1")
	preemptor=$(job high 4 -A graced -w "$NODE1")
	wait_victims "$victim"
	running high 1 -p "$OTHER" -w "$NODE2"
	rival=$(job high 6 -A graced -p "$OTHER" -w "$NODE2")
	assert_held_back "$rival"
	scancel "$victim"
	assert_preempts "$preemptor" "$victim"
	wait_reason "$rival" limit
}

@test "A5, P1: another base queue's job fills the limit: the job waits, and holds nobody back" {
	running low 6 -p "$OTHER" -A foreign --licenses=foreign
	running low 2 -A foreign
	capped=$(job high 4 -A foreign)
	unlicensed=$(job high 1 --licenses=foreign)
	assert_holds_nobody "$capped"
	wait_reason "$capped" limit
	wait_reason "$unlicensed" licenses
}

@test "A5, P1: a job in two queues does not preempt in one so as to start in the other" {
	set_queue "$BASE" "Nodes=$NODE1"
	set_queue "$OTHER" "Nodes=$NODE2"
	running low 8 -p "$OTHER" -A either
	capped=$(job high 4 -p "$BASE,$OTHER" -w "$NODE1" -A either)
	assert_waits_harmlessly "$capped"
	wait_reason "$capped" limit
}

@test "A5, P2: a limit that no victim can relieve costs none" {
	running high 6 -A equal
	running low 2 -A equal
	assert_holds_nobody "$(job high 4 -A equal)"
}

@test "A5, P2: a job that has just been suspended is no victim, wherever it runs" {
	needs_root
	holder=$(running low 1 -w "$NODE1" --licenses=asleep)
	preemptor=$(job high 1 -w "$NODE2" --licenses=asleep --hold)
	scontrol suspend "$holder"
	scontrol release "$preemptor"
	assert_waits_harmlessly "$preemptor"
	wait_reason "$preemptor" licenses
}
