#!/usr/bin/env bats
# O7 and the decision trace, on a build with the faults of careless.c.

load own_queues
load command

setup_file() {
	CARELESS_TREE=$(mktemp -d /tmp/sclass-tree.XXXXXX)
	export CARELESS_TREE
	chmod 755 "$CARELESS_TREE"
	(umask 022 && install_in "$CARELESS_TREE")
	find "$CARELESS_TREE" -name libsclass_controller.so \
		-exec cp "$BUILD_DIR/tests/cluster/.libs/libsclass_controller.so" {} \;
	own_queues_start --tree "$CARELESS_TREE" --conf "$LONG_REQUEUE_DELAY" --conf DebugFlags=TraceJobs
}

teardown_file() {
	cluster_stop
	rm -rf "$CARELESS_TREE"
}

has_logged() {
	controller_log | grep -aE "sclass: $1"
}

has_metric() {
	sclass metrics | grep -E "^$1\{.*queue=\"$BASE\".*\} [1-9]"
}

@test "O7: a job that Slurm does not start is set aside, is tried again, and keeps its place" {
	array=$(job high 2 --array=0-1%1)
	wait_state RUNNING "${array}_0"
	place=$(job_field "$array" admin_comment | grep -o 'since=[0-9]*')
	running high 4
	has_logged "JobId=$array is set aside for 10 s"
	assert_contains "$(sclass why "$array")" 'set aside'
	has_metric sclass_times_set_aside
	wait_until has_logged "JobId=$array is set aside for 20 s"
	wait_until answers 'set-aside true' '.[0] | .reason, .until > now' why "${array}_1"
	assert_contains "$(as_user sclass why "${array}_1")" 'is set aside, as it has been ' 'is tried again in 0:'
	assert_contains "$(as_user sclass jobs -p "$BASE")" ' set-aside 0:'
	has_metric sclass_set_aside_jobs
	assert_equal "$(job_field "$array" admin_comment | grep -o 'since=[0-9]*')" "$place"
	scancel "${array}_0"
	wait_state RUNNING "${array}_1"
}

@test "O7: a job that has preempted in vain preempts nobody more, and gives up its claim" {
	fill low 2 2 2
	array=$(job high 2 --array=0-1%1)
	wait_until has_logged "JobId=[0-9]+ is set aside for 120 s"
	stopped=$(victims)
	assert_equal "$(wc -w <<<"$stopped")" 1
	running medium 2
	assert_victims "$stopped"
}

@test "O7: the start of a job that was called impossible is counted" {
	blocker=$(running high 8)
	overrated=$(job high 3 -J overrated)
	wait_until eval "job_field $overrated system_comment | grep impossible"
	scancel "$blocker"
	wait_state RUNNING "$overrated"
	has_logged "JobId=$overrated was called impossible, and Slurm started it"
	has_metric sclass_misjudged_jobs
}

@test "the trace says who was considered, what Slurm answered and what was decided" {
	victim=$(running low 8)
	preemptor=$(running high 8)
	has_logged "trace: considering JobId=$preemptor, class high"
	has_logged "trace: JobId=$preemptor on 1 nodes without 1 jobs: it starts"
	has_logged "trace: JobId=$preemptor claims room on 1 nodes, with 1 victims"
	assert_victims "$victim"
}

@test "jobs that differ only in their names, comments and scripts share Slurm's answers" {
	running high 8
	twins=()
	for number in {1..12}; do
		twins+=("$(job high 1 -J "name$number" --comment="text$number" --wrap "sleep 9$number")")
	done
	other=$(job high 1 --tmp=0 --contiguous)
	wait_until has_logged "trace: JobId=$other could use 1 nodes"
	asked=$(has_logged "trace: JobId=($(IFS='|' && echo "${twins[*]}")) could use" | grep -o 'JobId=[0-9]*' | sort -u | wc -l)
	((asked >= 1 && asked <= 3))
}
