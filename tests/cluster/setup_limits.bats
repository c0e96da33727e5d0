#!/usr/bin/env bats
# sclass setup widens nobody's rights, on a cluster that does not run sclass yet.

load stock_site

LIMITS=(MaxWall=1-0 'MaxTRESPerUser=gres/gpu=4,mem=60G' MaxJobsPerUser=9 MaxSubmitJobsPerUser=50
	MaxJobsAccruePerUser=8 MaxTRESRunMinsPU=cpu=900000 MaxTRESPerJob=cpu=12 MaxTRESPerNode=cpu=10
	MaxTRESMinsPerJob=cpu=800000 MinTRESPerJob=cpu=1 MinPrioThresh=1 MaxTRESPerAccount=cpu=40
	MaxJobsPerAccount=30 MaxSubmitJobsPerAccount=60 MaxJobsAccruePerAccount=20
	MaxTRESRunMinsPA=cpu=700000 GrpTRES=cpu=50 GrpTRESMins=cpu=6000000 GrpTRESRunMins=cpu=5000000
	GrpJobs=70 GrpJobsAccrue=71 GrpSubmitJobs=72 GrpWall=900-0:30 UsageFactor=1.5 'Flags=NoReserve,NoDecay')

setup_file() {
	stock_site_start --nodes 'gpu[1-2]' --partition 'main Nodes=ALL Default=YES' \
		--conf PreemptType=preempt/qos --conf PreemptMode=REQUEUE
	sacctmgr -i modify qos normal set "${LIMITS[@]}"
	sacctmgr -i add qos brief maxwall=10
	sacctmgr -i add qos boss preempt=normal
	sacctmgr -i add account own qos=brief
	sacctmgr -i add account swapped
	sacctmgr -i modify account swapped set qos+=brief
	sacctmgr -i modify account swapped set qos-=normal
	sacctmgr -i add user "$SANDBOX_USER" account=own,swapped
	daemon restart slurmctld
	sclass setup --apply >"$BATS_FILE_TMPDIR/said"
	! grep -q 'scontrol reconfigure' "$BATS_FILE_TMPDIR/said" || reconfigure
	wait_until submit --test-only --qos=low
}

teardown() {
	rm -f "$SANDBOX/etc/sclass.conf"
	cluster_teardown
}

# limits_of QOS: every field that sacctmgr shows, but for its name and preemption.
limits_of() {
	sacctmgr -P show qos "$1" format="$(IFS=, && echo "${LIMITS[*]%%=*}")" | tail -n 1
}

waits_for() {
	wait_until has_reason "$@"
}

qos_of() {
	sacctmgr -nP show assoc user="$SANDBOX_USER" account="$1" format=qos
}

@test "setup gives each class all the limits of the usual QOS, and says so" {
	assert_contains "$(limits_of normal)" 1-00:00:00 NoReserve 900-00:30:00
	for class in high medium low shared-medium shared-low shared-cluster; do
		assert_equal "$(limits_of "$class")" "$(limits_of normal)"
	done
	assert_contains "$(<"$BATS_FILE_TMPDIR/said")" 'limits of the QOS normal must be carried over' \
		'MaxWall=1-00:00:00' 'MaxTRESPerAccount=cpu=40' 'Put QOS=normal on those partitions'
	waits_for QOSMaxWall "$(submit --qos=low --time=30-0)"
	waits_for 'QOSMaxGRES|AssocGrpGRES' "$(submit --qos=low --gres=gpu:8)"
	changes=$(sacctmgr -nP show transactions)
	assert_contains "$(sclass setup --apply)" 'accounting needs no change'
	assert_equal "$(sacctmgr -nP show transactions)" "$changes"
}

@test "a user's limit does not add up over the classes" {
	running --gres=gpu:3
	running --gres=gpu:1 --qos=low
	waits_for AssocGrpGRES "$(submit --gres=gpu:1 --qos=medium)"
}

@test "an association with only stricter QOS gets no class" {
	for account in own swapped; do
		assert_equal "$(qos_of "$account")" brief
		assert_class brief --account="$account"
		refused --account="$account" --qos=low
	done
	assert_contains "$(qos_of students)" low
}

@test "until the switch, a class is no way out of preempt/qos" {
	assert_equal "$(sacctmgr -nP show qos boss format=preempt)" \
		high,low,medium,normal,shared-cluster,shared-low,shared-medium
}

@test "setup does not grant a QOS that the admin has made looser, and completes one that is not" {
	sacctmgr -i add qos roomy maxwall=2-0
	sacctmgr -i add qos tight maxwall=5
	printf '%s\n' 'Class=high QOS=roomy' 'Class=low QOS=tight' >"$SANDBOX/etc/sclass.conf"
	run -1 sclass setup --apply
	assert_contains "$output" 'roomy, and it allows more than normal, which has MaxWall=1-00:00:00'
	assert_equal "$(qos_of students | grep -oE 'roomy|tight')" tight
	assert_equal "$(sacctmgr -nP show qos tight format=maxwall,maxjobspu)" '00:05:00|9'
}

@test "setup opens no partition that denies the usual QOS" {
	scontrol create PartitionName=guarded Nodes=gpu1 DenyQos=normal
	echo 'Class=low QOS=extra' >"$SANDBOX/etc/sclass.conf"
	run -1 sclass setup --apply
	assert_contains "$output" 'Partition guarded denies the QOS normal'
	[[ $(qos_of students) != *extra* ]]
	scontrol update PartitionName=guarded DenyQos=normal,extra
	sclass setup --apply
	scontrol delete PartitionName=guarded
	assert_contains "$(qos_of students)" extra
}

@test "check names a limit that a class lifts, and its fix mends that" {
	lifted='.[] | select(.name == "limit-lifted")'
	sacctmgr -i modify qos high,low set maxwall=-1
	assert_contains "$(sclass check --json | jq -r ".[] | $lifted.problem")" \
		'may also use high,low, where its limits do not apply: MaxWall=1-00:00:00.'
	sclass check --json | jq -r ".[] | $lifted.fix" | sh -e
	assert_equal "$(sclass check --json | jq -r ".[] | $lifted.problem")" ''
}
