# A cluster before sclass: limits, a Lua script, a second account, and no class.

load "${BASH_SOURCE[0]%/*}/helpers"
load "${BASH_SOURCE[0]%/*}/submitting"

# stock_site_start [OPTION]...: as cluster_start. Its partitions are the caller's.
stock_site_start() {
	cluster_start --disabled --etc "$SOURCE_DIR/tests/cluster/guarded" \
		--conf AccountingStorageEnforce=limits,qos --conf MinJobAge=2 \
		--conf PreemptType=preempt/none --conf PreemptMode=OFF "$@" || return
	{
		sacctmgr -i modify cluster sandbox set qos=normal
		sacctmgr -i delete qos high,medium,low,shared-medium,shared-low,shared-cluster
		sacctmgr -i modify cluster sandbox set qos=normal
		sacctmgr -i modify qos normal set MaxWall=1-0 MaxTRESPerUser=gres/gpu=24
		sacctmgr -i add account students
		sacctmgr -i add user "$SANDBOX_USER" account=students
	} >>"$SANDBOX/log/accounting.out" || true
	assert_equal "$(sacctmgr -nP show qos format=name,maxwall)" 'normal|1-00:00:00'
	export PLUGIN_DIR_LINE
	PLUGIN_DIR_LINE=$(grep ^PluginDir= "$SLURM_CONF")
	conf_set "${PLUGIN_DIR_LINE%:*}"
	! has_lua || conf_set JobSubmitPlugins=lua
}

# set_lines FILE <LINES: each replaces the line with its key, or of its partition.
set_lines() {
	local line key
	while read -r line; do
		key=${line%%=*}=
		[[ $key != PartitionName= ]] || key="${line%% *} "
		sed -i "/^$key/d" "$1"
		[[ $line == "$key" ]] || echo "$line" >>"$1"
	done
}

# running [SBATCH OPTION]...: prints the id of a job, once it runs.
running() {
	local job
	job=$(submit "$@") && wait_state RUNNING "$job" && echo "$job"
}

# What each job holds, and how often it has been started.
holding() {
	local job
	for job; do
		scontrol -d show job "$job" | grep -oE 'JobState=\S+|Restarts=\S+|StartTime=\S+|GRES=gpu\S+'
	done
}

# has_reason REGEX JOB
has_reason() {
	[[ $(job_field "$2" Reason) =~ $1 ]]
}
