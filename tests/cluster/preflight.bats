#!/usr/bin/env bats
# sclass check --slurm-conf, on a cluster that does not run sclass yet.

load stock_site

setup_file() {
	stock_site_start --nodes 'gpu[1-2] Gres=gpu:a100:8 Features=fast' --nodes 'gpu3 Gres=gpu:h100:8' \
		--conf PreemptType=preempt/qos --conf PreemptMode=REQUEUE \
		--partition 'main Nodes=gpu[1-2] Default=YES' --partition 'debug Nodes=gpu3'
	sacctmgr -i add qos scavenger,urgent,debug
	sacctmgr -i modify qos debug set maxwall=30
	sacctmgr -i modify qos normal set preempt=scavenger
	sacctmgr -i modify cluster sandbox set qos+=scavenger,urgent,debug
	sacctmgr -i add account guests qos=debug
	sacctmgr -i add user "$SANDBOX_USER" account=guests
	set_lines "$SLURM_CONF" <<<'PartitionName=debug Nodes=gpu3 AllowQos=normal,debug'
	daemon restart slurmctld
	sclass setup --apply
	export SCAVENGER NORMAL QUEUED
	SCAVENGER=$(running -w gpu1 --gres=gpu:8 --qos=scavenger)
	NORMAL=$(running -w gpu2 --gres=gpu:8 --no-requeue)
	QUEUED=$(submit -w gpu2 --gres=gpu:8)
}

# A sound proposal, for each test to spoil. The jobs stay for all of them.
setup() {
	cluster_setup
	NEW=$BATS_TEST_TMPDIR/new
	mkdir "$NEW"
	cp "$SLURM_CONF" "$NEW"
	mapfile -t lines < <(sclass setup | grep '^[A-Z]')
	propose "${lines[@]}" 'PartitionName=main Nodes=gpu[1-2] AllowQos=high,medium,low,normal,scavenger Default=YES'
	echo 'optional spank_sclass.so' >"$NEW/plugstack.conf"
}

teardown() { :; }

propose() {
	printf '%s\n' "$@" | set_lines "$NEW/slurm.conf"
}

settings() {
	printf '%s\n' "$@" >"$NEW/sclass.conf"
}

# preflight STATUS: $output is for people, and $json for programs.
preflight() {
	run "-$1" sclass check --slurm-conf "$NEW/slurm.conf" --json
	json=$output
	run "-$1" sclass check "--slurm-conf=$NEW/slurm.conf"
}

# has SEVERITY:NAME[:SUBJECT] PART...: the rows of that kind have each part.
has() {
	assert_contains "$(rows "$1")" "${@:2}"
}

rows() {
	jq -r --arg key "$1" '.findings[] | select("\(.severity):\(.name):\(.subject):" | startswith($key + ":")) |
		.problem + " " + .fix' <<<"$json"
}

errors_are() {
	assert_equal "$(jq -r '.findings[] | select(.severity == "error").name' <<<"$json" | sort -u | xargs)" "$*"
}

state() {
	cksum "$SANDBOX"/etc/* "$NEW"/*
	sacctmgr -nP show transactions
	scontrol show partition
	holding "$SCAVENGER" "$NORMAL"
}

@test "pre-flight: a sound proposal passes, all that changes is said, and nothing is changed" {
	before=$(state)
	preflight 0
	assert_equal "$(state)" "$before"
	has change:partition:main 'becomes a base queue with high, medium, low; its default class is medium'
	has change:partition:debug 'stays unmanaged'
	has "change:job:$NORMAL" 'running: goes on in main with no class (QOS normal), and cannot be preempted'
	has "change:job:$QUEUED" 'pending: waits in main with no class'
	has advice:job-unpreemptible ": $SCAVENGER."
	has change:limit:main 'MaxWall=30:00 of the QOS debug does not apply to jobs with high,medium,low'
	[[ $(rows change:limit) != *normal* ]]
	has change:submit:main "can no longer submit there: $SANDBOX_USER (guests)." 'QOS normal,scavenger,urgent,debug is refused'
	has change:preempt:normal 'no longer preempts scavenger' "$SANDBOX_USER (users)"
	has change:restart 'Stop slurmctld' 'every slurmd' 'now 10 s'
	slurm_at_least 25.05 || has change:restart:1 PluginDir=
	assert_contains "$output" Partitions Jobs 'Limits that stop applying' 'right to submit' 'right to preempt' \
		'Order of restarts' '0 errors'
}

@test "pre-flight: it reads the sclass.conf and plugstack.conf beside the proposal" {
	settings 'Class=high QOS=urgent' 'Class=medium QOS=normal' 'Class=low QOS=scavenger'
	propose 'PartitionName=main Nodes=gpu[1-2] AllowQos=urgent,normal,scavenger Default=YES' \
		'PartitionName=debug Nodes=gpu3 DenyQos=urgent'
	rm "$NEW/plugstack.conf"
	preflight 0
	has change:partition:main 'high (QOS urgent), medium (QOS normal), low (QOS scavenger)'
	has "change:job:$SCAVENGER" 'as class low' 'by high, medium, and is then requeued'
	has "change:job:$NORMAL" 'as class medium' 'by high, and is then ended'
	has advice:no-spank plugstack.conf
	assert_equal "$(rows advice:job-unpreemptible)" ''
	settings '' 'Queue=main GPUs=many'
	preflight 1
	has error:sclass-conf "$NEW/sclass.conf:2"
	has change:restart 'Stop slurmctld'
}

@test "pre-flight: Slurm's parser gives it Include, defaults, node sets and continued lines" {
	sed -i '/^PartitionName=/d' "$NEW/slurm.conf"
	echo 'include queues.conf' >>"$NEW/slurm.conf"
	printf '%s\n' 'NodeSet=quick Feature=fast' 'PartitionName=debug Nodes=gpu[2-3]' \
		'partitionname=DEFAULT allowqos=HIGH,Low,normal' $'PartitionName=main \\\n Nodes=quick # fast' >"$NEW/queues.conf"
	preflight 0
	has change:partition:main 'base queue with high, low; its default class is low'
	has advice:unmanaged-overlap 'Partition debug is unmanaged and shares nodes with main' 'nodes of its own'
	cd "$NEW"
	run -0 sclass check --slurm-conf=slurm.conf
}

@test "pre-flight: a file that Slurm refuses is one quick error" {
	echo 'include nowhere.conf' >>"$NEW/slurm.conf"
	run -1 timeout 30 sclass check --slurm-conf="$NEW/slurm.conf"
	assert_contains "$output" nowhere.conf
	sed -i 's/^include.*/PartitionName=lab Nodes=gpu3 AlowQos=low/' "$NEW/slurm.conf"
	preflight 1
	has error:slurm-conf AlowQos
	run -2 sclass check --slurm-conf="$NEW/missing.conf"
	run -2 sclass check --slurm-conf="$NEW"
}

@test "pre-flight: it names what would stop slurmctld or end a job" {
	propose "PluginDir=$SANDBOX_PLUGINS" JobSubmitPlugins=sclas,sclass ClusterName=other PartitionName=main\ Nodes=gpu1 \
		'PartitionName=debug Nodes=gpu[3-4] AllowQos=low,lo QOS=cap'
	echo 'PartitionName=debug Nodes=gpu3' >>"$NEW/slurm.conf"
	sed -i '/^PartitionName=main/d' "$NEW/slurm.conf"
	preflight 1
	errors_are duplicate-partition job-lost missing-plugin other-cluster unknown-node unknown-qos
	has error:unknown-node 'Partition debug has gpu4'
	has error:unknown-qos 'AllowQos of partition debug names lo,' 'QOS of partition debug names cap'
	has error:missing-plugin select_cons_tres.so job_submit_sclas.so
	has error:job-lost "$SCAVENGER,$NORMAL,$QUEUED"
	has change:partition:main 'goes away'
}

@test "pre-flight: it names what is missing, and what was dropped" {
	propose PreemptType=preempt/qos AccountingStorageEnforce=qos JobSubmitPlugins=sclass \
		'PartitionName=main Nodes=gpu[1-2] AllowQos=high,medium,low Default=YES'
	settings 'Class=shared-low QOS=unmade'
	preflight 1
	errors_are limits-to-carry missing-qos preempt-type qos-not-granted
	has advice:setting-dropped 'no longer has limits'
	! has_lua || has advice:setting-dropped 'no longer has lua'
	has change:limit:AccountingStorageEnforce 'no limit'
	has "change:job:$QUEUED" 'cannot start, as main does not allow the QOS normal'
	has advice:job-stranded "$QUEUED" 'Leave that QOS in AllowQos'
}

@test "pre-flight: it names a partition that mixes kinds, and one that becomes a queue untouched" {
	settings 'Class=high QOS=urgent' 'Class=medium QOS=normal' 'Class=shared-low QOS=scavenger'
	propose 'PartitionName=main Nodes=gpu[1-2] AllowQos=urgent,normal,scavenger Default=YES'
	preflight 1
	errors_are accidental-queue mixed-kinds
	has error:mixed-kinds 'Queue main' 'scavenger (shared-low)' 'Class=low'
	has error:accidental-queue 'Partition debug is a base queue only because its AllowQos lists normal (medium)' DenyQos
	has change:submit:debug 'QOS debug is refused'
}

@test "pre-flight: it names a script that comes first, and a GPU type that a queue lacks" {
	needs_lua
	propose JobSubmitPlugins=lua,sclass
	settings 'Queue=main GPUs=a100:2,h100:2'
	preflight 1
	errors_are job-submit-order quota-gpu-type
	has error:job-submit-order 'rule for the QOS high' JobSubmitPlugins=pre_sclass,lua,sclass
	has error:quota-gpu-type h100
	settings
	echo 'function slurm_job_submit(job) job.qos = job.qos or "" job.qos = "low" end' >"$NEW/job_submit.lua"
	preflight 0
	has advice:job-submit-order 'lua comes first'
}

@test "pre-flight: it asks the daemons that run, whatever the proposal says of them" {
	propose "SlurmctldPort=$SANDBOX_EMULATOR_PORT" "AccountingStoragePort=$SANDBOX_EMULATOR_PORT" "AuthInfo=socket=$NEW/none"
	preflight 0
	has "change:job:$NORMAL" running
}

# It changes the cluster, and so comes last.
@test "pre-flight: from preempt/partition_prio with nothing enforced, it says who loses what" {
	needs_root
	printf '%s\n' PreemptType=preempt/partition_prio AccountingStorageEnforce= \
		'PartitionName=debug Nodes=gpu[1-3] PriorityTier=2 MaxTime=30' | set_lines "$SLURM_CONF"
	daemon restart slurmctld
	stranger=$(SUBMIT_AS=bin submit --hold)
	preflight 1
	errors_are no-association
	has error:no-association ": $stranger."
	has change:submit:AccountingStorageEnforce 'without an association' 'a QOS that their association lacks'
	has change:preempt:debug 'no longer preempt those of main'
	has change:limit:debug MaxTime=30:00
	has advice:job-unpreemptible "$SCAVENGER,$NORMAL"
}
