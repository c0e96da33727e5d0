#!/usr/bin/env bats
# A site's defaults, and its own submit plugin (S3, S7).

load helpers
load submitting

setup_file() {
	cluster_start --nodes gpu1 --etc "$BATS_TEST_DIRNAME/guarded" --conf ScronParameters=enable \
		--partition 'main Nodes=ALL AllowQos=high,medium,low Default=YES' \
		--partition 'calm Nodes=ALL AllowQos=high,medium' \
		--partition 'shared Nodes=ALL AllowQos=shared-medium,shared-low' \
		--partition 'plain Nodes=ALL'
	sacctmgr -i add account thrifty defaultqos=low
	sacctmgr -i add account lowly qos=low
	sacctmgr -i add user "$SANDBOX_USER" account=thrifty,lowly
	wait_until submit --test-only --account=lowly --qos=low
}

plugins() {
	needs_lua
	grep -qx "JobSubmitPlugins=$1" "$SLURM_CONF" && return
	conf_set "JobSubmitPlugins=$1"
	daemon restart slurmctld
}

guard_refuses() {
	refused "$@"
	assert_contains "$output" 'site: high needs approval'
}

assert_defaults_yield() {
	local name
	for name in default-normal default-low; do
		assert_class high -J "$name" --priority-class=high
		assert_class high -J "$name" --comment priority_class=high
		assert_class high -J "$name" --workload=jupyter
		assert_class medium -J "$name" --qos=medium
		assert_class shared-low -J "$name" -p shared
		assert_qos high "$(submit_script -H -J "$name" <<<'#SBATCH --priority-class=high')"
		assert_qos high "$(submit_script -H -J "$name" --priority-class=high : -J "$name" <<<true)"
	done
	assert_class medium -J default-normal
	assert_class low -J default-low
	assert_class low -J default-low -p plain
	assert_class medium -J default-medium --account=thrifty
	assert_equal "$(as_user srun -Q -J default-low --priority-class=high printenv SLURM_JOB_QOS)" high
	refused -J default-low --qos=medium --priority-class=high
	refused -J default-low --qos=normal
}

@test "S3: an association's DefaultQOS is the default wherever the queue offers it" {
	assert_class low --account=thrifty
	assert_class low --account=lowly
	assert_class medium --account=thrifty -p calm
	assert_class medium --account=thrifty -p main,calm
	assert_class shared-low --account=thrifty -p shared
	assert_class medium --account=thrifty --priority-class=medium
	assert_class high --account=thrifty --workload=jupyter
	job=$(submit --hold --account=thrifty -p shared)
	update "$job" Partition=main
	assert_qos low "$job"
	update "$job" Partition=shared
	assert_qos shared-low "$job"
}

@test "S3: a QOS that a script ahead of sclass gives to a job without one is a default" {
	plugins lua,sclass
	assert_defaults_yield
}

@test "S3: so it is after pre_sclass" {
	plugins pre_sclass,lua,sclass
	assert_defaults_yield
}

@test "S7: the site's script sees a class, however it is asked for" {
	plugins pre_sclass,lua,sclass
	guard_refuses --qos=high
	guard_refuses --priority-class=high
	guard_refuses --comment priority_class=HIGH
	guard_refuses --workload=jupyter
	guard_refuses --comment workload=jupyter
	guard_refuses -J return -p shared --priority-class=high
	guard_refuses -J return -p nowhere --priority-class=high
	assert_class medium -J return -p shared --workload=jupyter
	assert_class high -J approved --priority-class=high
	assert_class high -J approved --workload=jupyter
	run ! submit_script -H -J approved --priority-class=high : -J second <<<true
	assert_contains "$output" 'site: high needs approval'
	run ! as_user salloc -Q -J approved --priority-class=high sbatch -H -J child --wrap true
	assert_contains "$output" 'site: high needs approval'
}

@test "S7: it sees the class of a #SCRON line" {
	command -v scrontab || skip 'this Slurm has no scrontab'
	plugins pre_sclass,lua,sclass
	printf '#SCRON --priority-class=high\n@yearly true\n' >table
	run as_user scrontab table
	assert_contains "$output" 'issue with the job submission'
	printf '#SCRON --priority-class=high -J approved\n@yearly true\n' >table
	as_user scrontab table
	qos=$(squeue -h -o %q)
	as_user scrontab -r
	assert_equal "$qos" high
}

@test "S7: it sees the class that an update leads to" {
	plugins pre_sclass,lua,sclass
	job=$(submit --hold -p shared --workload=jupyter)
	run ! update "$job" Partition=main
	job=$(submit --hold)
	run ! update "$job" Comment=priority_class=high
	run ! update "$job" Comment=workload=jupyter
	assert_qos medium "$job"
	update "$job" Comment=priority_class=low
	assert_qos low "$job"
	job=$(submit --hold -J approved --array=1-2)
	update "$job" Comment=priority_class=high
	assert_qos high "$job"
}

@test "S7: what the script changes stands, and is checked" {
	plugins pre_sclass,lua,sclass
	assert_class low -J demoted --priority-class=high
	assert_class low -J demoted --workload=jupyter
	assert_class shared-low -J borrow
	refused -J borrow --priority-class=low
	assert_contains "$output" 'queue shared allows'
	refused -J demoted --priority-class=high -p calm
	refused -p plain --priority-class=low
	assert_class normal -p plain --workload=jupyter
}
