#!/usr/bin/env bats
# O3 to O6: order between classes, within the classes below high, and between queues.

load own_queues

setup_file() {
	own_queues_start --conf PriorityType=priority/multifactor --conf PriorityWeightJobSize=1 \
		--nodes 'small RealMemory=8000'
}

# assert_holds_back WAITING_CLASS CLASS...: short jobs fit, and start only once
# the waiting job is gone.
assert_holds_back() {
	local class waiting later=()
	running high 4 -t 60
	waiting=$(job "$1" 8 -t 60)
	for class in "${@:2}"; do
		later+=("$(job "$class" 1 -t 1)")
	done
	assert_held_back "${later[@]}"
	scancel "$waiting"
	wait_state RUNNING "${later[@]}"
}

# assert_steers WAITING_CLASS CLASS: the later job takes the node that the
# waiting one cannot use, although Slurm would fill the other first.
assert_steers() {
	local later
	use_nodes "$NODE1" "$NODE2"
	running high 4 -w "$NODE1"
	job "$1" 8 --constraint=first
	later=$(running "$2" 1 -t 1)
	assert_equal "$(job_field "$later" NodeList)" "$NODE2"
}

@test "O3, O5: a waiting high job holds back medium, low, shared-low and shared-cluster" {
	assert_holds_back high medium low shared-low shared-cluster
}

@test "O3, O5: a waiting medium job holds back low and shared-low" {
	assert_holds_back medium low shared-low
}

@test "O5: a waiting low job holds back shared-low and shared-cluster" {
	assert_holds_back low shared-low shared-cluster
}

@test "O3: a waiting shared-medium job holds back shared-low" {
	assert_holds_back shared-medium shared-low
}

@test "O3: a lower class starts on a node that the waiting job cannot use" {
	assert_steers high low
}

@test "O5: a borrower starts on a node that the waiting job cannot use" {
	assert_steers medium shared-low
}

@test "O3: a node with too little memory for the waiting job is open to lower classes" {
	use_nodes "$NODE1" small
	running high 4 -w "$NODE1"
	job high 8 --mem=32000
	running low 1 -w small
}

@test "O3: a waiting job holds back no higher class" {
	running high 4
	job low 8
	running medium 1
	running high 1
}

@test "O3: a job that waits in a reservation holds back only those in it" {
	use_nodes "$NODE1" "$NODE2"
	reserve "$NODE2"
	running high 4 --reservation="$BASE"
	job high 8 --reservation="$BASE"
	inside=$(job low 1 -t 1 --reservation="$BASE")
	running low 1
	running shared-low 1
	assert_held_back "$inside"
}

@test "O4: a job that was preempted goes before others of its class" {
	victim=$(running low 8 --nice=10000)
	preemptor=$(running high 8)
	fresh=$(job low 8)
	scontrol update job "$fresh" Priority=4000000000
	wait_eligible "$victim"
	assert_next "$preemptor" "$victim" "$fresh"
}

@test "O4: Slurm's priority orders medium jobs" {
	blocker=$(running high 8)
	older=$(job medium 8)
	newer=$(job medium 8)
	scontrol update job "$newer" Priority=1000000
	assert_next "$blocker" "$newer" "$older"
}

@test "O4: a short medium job is backfilled, and a long one is not" {
	running high 4 -t 60
	job medium 8 -t 60
	long=$(job medium 1 -t 600)
	running medium 1 -t 5
	assert_held_back "$long"
}

@test "O5: shared-medium is backfilled beside a waiting base job" {
	running high 4 -t 60
	waiting=$(job high 8 -t 60)
	running shared-medium 2 -t 5
	assert_waits_harmlessly "$waiting"
}

@test "O6: all six classes run side by side" {
	for class in shared-cluster shared-low shared-medium low medium high; do
		running "$class" 1
	done
	assert_equal "$(own_jobs -t RUNNING | wc -l)" 6
	assert_victims
}

@test "O6: between base queues on one node, class decides before priority" {
	blocker=$(running high 8)
	low=$(job low 8)
	scontrol update job "$low" Priority=1000000
	medium=$(job medium 8 -p "$OTHER")
	assert_next "$blocker" "$medium" "$low"
}

@test "O6: between high jobs of two base queues, Slurm's priority decides" {
	blocker=$(running high 8)
	older=$(job high 8)
	newer=$(job high 8 -p "$OTHER")
	scontrol update job "$newer" Priority=1000000
	assert_next "$blocker" "$newer" "$older"
}

@test "O6: a job that cannot start does not stop another queue from preempting" {
	victim=$(running low 8 -p "$OTHER" -t 60)
	stuck=$(job high 8 -t 60)
	assert_preempts "$(job medium 4 -p "$OTHER" -t 600)" "$victim"
	assert_state PENDING "$stuck"
}

@test "O6: a job that waits for its turn keeps no nodes from another queue" {
	use_nodes "$NODE1" "$NODE2"
	running high 8 -w "$NODE1" -t 60
	job high 8 -w "$NODE1" -t 60
	behind=$(job high 8 -w "$NODE2" -t 60)
	running low 8 -p "$OTHER" -t 600
	assert_state PENDING "$behind"
}

@test "O6: srun does not take at submission what a higher class of another queue waits for" {
	blocker=$(running high 4 -t 60)
	waiting=$(job high 8 -t 60)
	scontrol update job "$waiting" Priority=1
	run ! as_user srun --immediate=3 -p "$OTHER" --qos=low --gres=gpu:4 -t 600 true
	run ! as_user srun --immediate=3 -p "$SHARED" --qos=shared-medium --gres=gpu:4 -t 600 true
	scancel "$waiting"
	as_user srun -p "$OTHER" --qos=low --gres=gpu:4 -t 600 true
}
