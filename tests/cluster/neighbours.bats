#!/usr/bin/env bats
# sclass beside what a site already runs.

load helpers
load submitting

setup_file() {
	local site=$BATS_TEST_DIRNAME/site
	cluster_start --nodes 'gpu[1-4]' --etc "$site" \
		--partition 'main Nodes=ALL AllowQos=high,medium,low Default=YES' \
		--partition 'one Nodes=gpu1 AllowQos=high,medium,low' \
		--partition 'shared Nodes=ALL AllowQos=shared-medium,shared-low' \
		--conf PriorityType=priority/multifactor --conf PriorityWeightFairshare=100000 \
		--conf TopologyPlugin=topology/tree --conf SlurmctldParameters=enable_configless \
		--sclass 'Queue=one GPUs=8'
	sacctmgr -i add account poor fairshare=0
	sacctmgr -i add user "$SANDBOX_USER" account=poor
	wait_until submit --test-only --account=poor
}

teardown() {
	local status=0
	cluster_teardown || status=$?
	if [[ ${configless_node-} ]]; then
		kill "$configless_node"
		wait "$configless_node" || true
		daemon start gpu4
	fi
	return "$status"
}

# restart_with KEY=VALUE...
restart_with() {
	conf_set "$@"
	daemon restart slurmctld
}

# starts_first FIRST SECOND BLOCKER: once the blocker has gone.
starts_first() {
	wait_scheduler
	scancel "$3"
	wait_state RUNNING "$1"
	assert_state PENDING "$2"
}

# has_higher_priority JOB OTHER
has_higher_priority() {
	(($(job_field "$1" PriorityLong) > $(job_field "$2" PriorityLong)))
}

@test "adoption: a site's job_submit/lua routes a job before sclass gives it a class" {
	needs_lua
	restart_with JobSubmitPlugins=lua,sclass
	assert_class shared-low -J borrow
	refused -J borrow --priority-class=high
	assert_contains "$output" 'site: sent to shared' 'queue shared allows'
	run ! submit_script -J demoted --priority-class=high <<<'#SBATCH --qos=medium'
	assert_contains "$output" '--priority-class gives class high, but --qos gives low'
	job=$(submit --hold -J noted)
	assert_equal "$(job_field "$job" Admin_Comment)" 'site note'
}

@test "adoption: the options work beside another SPANK plugin" {
	cc -shared -fPIC -I "$(dirname "$(command -v sbatch)")/../include" -o spank_site.so "$SANDBOX/etc/spank_site.c"
	echo "required $PWD/spank_site.so" >>"$SANDBOX/etc/plugstack.conf"
	run -0 as_user srun -Q --site-tag=blue --priority-class=low printenv SITE_TAG SLURM_JOB_QOS
	assert_equal "$output" $'blue\nlow'
}

@test "adoption: fair share orders medium jobs, and never high ones (O1, O4)" {
	# Or the shares would be worked out only in five minutes.
	daemon restart slurmctld
	for class in medium high; do
		blocker=$(submit -p one --gres=gpu:8 --qos=high)
		wait_state RUNNING "$blocker"
		poor=$(submit -p one --gres=gpu:8 "--qos=$class" --account=poor)
		rich=$(submit -p one --gres=gpu:8 "--qos=$class" --account=users)
		wait_until has_higher_priority "$rich" "$poor"
		if [[ $class == medium ]]; then
			starts_first "$rich" "$poor" "$blocker"
		else
			starts_first "$poor" "$rich" "$blocker"
		fi
		cancel_all
	done
}

@test "adoption: topology/tree keeps a job under one switch, and a preemptor starts (T3)" {
	wait_state RUNNING "$(submit -w gpu1 --gres=gpu:8 --qos=high)"
	low=$(submit -N2 --gres=gpu:8 --qos=low)
	wait_state RUNNING "$low"
	assert_equal "$(job_field "$low" NodeList)" 'gpu[2,4]'
	high=$(submit -N2 --switches=1 --gres=gpu:8 --qos=high)
	wait_state RUNNING "$high"
	assert_equal "$(job_field "$high" NodeList)" 'gpu[2,4]'
	assert_state PENDING "$low"
}

@test "adoption: a configless node and client need no sclass.conf" {
	needs_root
	unshare --mount true || skip 'needs a mount namespace'
	local configless=$SANDBOX/etc/configless variables
	daemon stop gpu4
	mapfile -t variables <"$SANDBOX/launch/gpu4.env"
	"$configless" env "${variables[@]}" sh -c 'exec slurmd -D -N gpu4 --conf-server "$SLURM_CONF_SERVER"' \
		&>"$SANDBOX/log/configless.out" 3>&- &
	configless_node=$!
	wait_until grep -a 'slurmd started' "$SANDBOX/log/configless.out"

	low=$(submit -w gpu4 --gres=gpu:8 --qos=low)
	wait_state RUNNING "$low"
	run -0 "$configless" setpriv "--reuid=$SANDBOX_USER" "--regid=$(id -g "$SANDBOX_USER")" --clear-groups \
		timeout "$WAIT_SECONDS" srun -Q -w gpu4 --gres=gpu:8 --priority-class=high printenv SLURM_JOB_QOS
	assert_equal "$output" high
	assert_equal "$(job_field "$low" RestartCnt)" 1
	run ! "$configless" sbatch -p one --gpus=9 --wrap true
	assert_contains "$output" 'the quota is 8'
}

@test "adoption: order and preemption hold with sched/builtin and priority/basic (O1, P1)" {
	restart_with SchedulerType=sched/builtin PriorityType=priority/basic
	low=$(submit -p one --gres=gpu:8 --qos=low)
	wait_state RUNNING "$low"
	blocker=$(submit -p one --gres=gpu:8 --qos=high)
	wait_state RUNNING "$blocker"
	assert_state PENDING "$low"
	medium=$(submit -p one --gres=gpu:8)
	high=$(submit -p one --gres=gpu:8 --qos=high)
	starts_first "$high" "$medium" "$blocker"
	starts_first "$medium" "$low" "$high"
}
