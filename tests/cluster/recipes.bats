#!/usr/bin/env bats
# P4: the recipes for plain Python and for submitit. tests/clients has the others.

load recipes

setup_file() {
	recipes_start submitit
	sacctmgr -i modify qos medium set GraceTime=0
	sacctmgr -i modify qos shared-low set GraceTime=2
}

@test "P4: submitit resumes from its checkpoint, and the preemption is recorded" {
	needs_module submitit submitit
	drive python3 task.py
	preempt_at_work
	assert_driver_prints 1000
	assert_resumed
	assert_contains "$(preempted_runs "$(own_jobs -t all -q low -o %A)" admincomment)" preemptions=1
}

@test "P4: submitit returns its result in a class with no grace" {
	needs_module submitit submitit
	sed -i s/priority_class=low/priority_class=medium/ task.py
	drive python3 task.py
	preempt_at_work
	assert_driver_prints 1000
	grep -x '1 0' steps-0
}

@test "P4: a Python trainer without srun resumes, and leaves before its grace is over" {
	assert_script_resumes plain.sbatch
	id=$(own_jobs -t all -q low -o %A)
	(($(preempted_runs "$id" elapsedraw) < 60))
	grep -F 'It has 60 s left, and will run again.' "slurm-$id.out"
}

@test "P4: it resumes with exec alone too" {
	sed -i '/--signal/d; s/=low/=shared-low/' plain.sbatch
	as_user sbatch -p "$SHARED" plain.sbatch
	preempt_at_work
	assert_resumed
}
