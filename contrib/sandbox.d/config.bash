# The sandbox's configuration files.
# shellcheck disable=SC2034,SC2154  # variables are shared with the other parts

readonly NODE_DEFAULTS='Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=64000 Gres=gpu:8'
# The backup needs a host name of its own. This one resolves without a hosts file.
readonly BACKUP_ADDRESS=127.0.0.2 BACKUP_HOST=0x7f000002

print_lines() {
	(($# == 0)) || printf '%s\n' "${@//@DIR@/$SANDBOX}"
}

# Slurm's own parser, before the real slurm.conf exists.
hostlist() {
	SLURM_CONF=$SANDBOX/private/hostlist.conf scontrol show "$@"
}

expand_nodes() {
	local line
	printf 'ClusterName=sandbox\nSlurmctldHost=localhost\n' >"$SANDBOX/private/hostlist.conf"
	real_nodes=() all_nodes=()
	for line in "${node_lines[@]}"; do
		mapfile -t -O "${#real_nodes[@]}" real_nodes < <(hostlist hostnames "${line%% *}")
	done
	all_nodes=("${real_nodes[@]}")
	for line in "${emulated_lines[@]}"; do
		mapfile -t -O "${#all_nodes[@]}" all_nodes < <(hostlist hostnames "${line%% *}")
	done
	((${#all_nodes[@]})) || die "--nodes names no node"
}

write_config() {
	local etc=$SANDBOX/etc number complaint
	for number in {0..63}; do
		# Slurm ignores a GPU whose file is not a device.
		ln -s /dev/null "$SANDBOX/dev/nvidia$number"
	done
	head -c 128 /dev/urandom >"$SANDBOX/private/munge.key"
	print_slurmdbd_conf >"$etc/slurmdbd.conf"
	chmod 600 "$SANDBOX/private/munge.key" "$etc/slurmdbd.conf"

	print_lines "${gres_lines[@]}" >"$etc/gres.conf"
	{
		print_daemon_settings
		print_scheduler_settings
		print_nodes
		print_partitions
	} >"$SLURM_CONF"
	set_slurm_conf "${conf_lines[@]}"

	((${#sclass_lines[@]} == 0)) || print_lines "${sclass_lines[@]}" >"$etc/sclass.conf"
	print_cgroup_conf >"$etc/cgroup.conf"
	if [[ $mode == sclass && -f $SANDBOX_PLUGINS/spank_sclass.so ]]; then
		echo "required $SANDBOX_PLUGINS/spank_sclass.so" >"$etc/plugstack.conf"
	fi
	[[ -z $etc_source ]] || cp -R "$etc_source/." "$etc"
	write_launch_files
	[[ -z $renamed ]] || write_client_wrappers
	complaint=$(scontrol show hostnames node 2>&1) || die "Slurm refuses the settings:"$'\n'"$complaint"
}

# Older releases cannot do without a plugin, but v1 touches nothing until it is
# used. Left to detect one, slurmd fails with no cgroups, and asks systemd with v2.
print_cgroup_conf() {
	if ((SANDBOX_SLURM_RELEASE < 2405)); then
		echo CgroupPlugin=cgroup/v1
	else
		echo CgroupPlugin=disabled
	fi
}

print_slurmdbd_conf() {
	cat <<END
AuthType=auth/munge
AuthInfo=socket=$SANDBOX/run/munge.socket
CommunicationParameters=NoInAddrAny
DbdHost=$host
DbdAddr=$address
DbdPort=$((base_port + 1))
SlurmUser=$(id -un)
PidFile=$SANDBOX/run/slurmdbd.own-pid
LogFile=$SANDBOX/log/slurmdbd.log
StorageType=accounting_storage/mysql
StorageHost=localhost
StorageUser=sandbox
END
}

print_daemon_settings() {
	echo "SlurmctldHost=$host($address)"
	if [[ ${extra_daemons[*]} == *backup* ]]; then
		echo "SlurmctldHost=$BACKUP_HOST($BACKUP_ADDRESS)"
		echo SlurmctldTimeout=10
	fi
	# The nodes share a munged, which takes a forwarded message for a replay.
	((${#emulated_lines[@]})) || echo TreeWidth=65533
	cat <<END
ClusterName=sandbox
SlurmctldPort=$base_port
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$SANDBOX/run/munge.socket,cred_expire=10
PluginDir=$plugin_path
StateSaveLocation=$SANDBOX/state
SlurmdSpoolDir=$SANDBOX/spool/%n
SlurmctldPidFile=$SANDBOX/run/slurmctld.own-pid
SlurmdPidFile=$SANDBOX/run/%n.own-pid
SlurmctldLogFile=$SANDBOX/log/slurmctld.log
SlurmdLogFile=$SANDBOX/log/%n.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/pgid
MailProg=/bin/true
MpiDefault=none
ReturnToService=2
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=$address
AccountingStoragePort=$((base_port + 1))
AccountingStoragePass=$SANDBOX/run/munge.socket
END
}

print_scheduler_settings() {
	cat <<END
AccountingStorageEnforce=qos
AccountingStorageTRES=gres/gpu
GresTypes=gpu
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
PreemptMode=REQUEUE
END
	if [[ $mode == sclass ]]; then
		print_lines SelectType=select/cons_tres_sclass PreemptType=preempt/sclass JobSubmitPlugins=sclass
		[[ -z $grace ]] || print_signal_setting
	else
		print_lines SelectType=select/cons_tres PreemptType=preempt/qos
	fi
	[[ -z $short_intervals ]] || print_lines KillWait=2 \
		SchedulerParameters=sched_interval=1,bf_interval=1,batch_sched_delay=0,sched_min_interval=0
}

print_signal_setting() {
	if ((SANDBOX_SLURM_RELEASE < 2302)); then
		echo SlurmctldParameters=preempt_send_user_signal
	else
		echo PreemptParameters=send_user_signal
	fi
}

print_nodes() {
	local line port=$((base_port + 3))
	for line in "${node_lines[@]}"; do
		print_node_group "$line" 1
	done
	port=$SANDBOX_EMULATOR_PORT
	for line in "${emulated_lines[@]}"; do
		print_node_group "$line" 0
	done
}

# print_node_group LINE STEP: moves the caller's port on by STEP for each node,
# and adds the GPUs to gres.conf.
print_node_group() {
	local words word key addresses='' ports='' settings=''
	local -A setting=()
	read -ra words <<<"$1"
	for word in $NODE_DEFAULTS "${words[@]:1}"; do
		key=${word%%=*}
		setting[${key,,}]=$word
	done
	for word in "${setting[@]}"; do
		[[ $word == *= ]] || settings+=" $word"
	done
	for _ in $(hostlist hostnames "${words[0]}"); do
		addresses+=,$address ports+=,$port
		port=$((port + $2))
	done
	(($2)) || ports=,$port
	echo "NodeName=${words[0]}$settings Port=${ports#,} NodeAddr=${addresses#,}"
	has_own_gres "${words[0]}" ||
		print_gres "${words[0]}" "${setting[gres]#*=}" "${setting[sockets]#*=}" \
			"${setting[corespersocket]#*=}" >>"$SANDBOX/etc/gres.conf"
}

has_own_gres() {
	local line
	while read -r line; do
		[[ " ${line,,} " == *" name=gpu "* && $line != \#* ]] || continue
		[[ $line =~ ^NodeName=([^ ]+) ]] || return 0
		! grep -qxFf <(hostlist hostnames "$1") <(hostlist hostnames "${BASH_REMATCH[1]}") || return 0
	done < <(print_lines "${gres_lines[@]}")
	return 1
}

# print_gres NODES GRES SOCKETS CORES: the GPUs, spread evenly over the sockets.
print_gres() {
	local gres type types=() gpu socket
	for gres in ${2//,/ }; do
		if [[ $gres =~ ^gpu(:([^:]+))?:([0-9]+)$ ]]; then
			type=${BASH_REMATCH[2]:+ Type=${BASH_REMATCH[2]}}
			for ((gpu = 0; gpu < BASH_REMATCH[3]; gpu++)); do
				types+=("$type")
			done
		elif [[ $gres =~ ^(shard|mps):([0-9]+)$ && ${gres_lines[*]} != *=${BASH_REMATCH[1]}* ]]; then
			echo "NodeName=$1 Name=${BASH_REMATCH[1]} Count=${BASH_REMATCH[2]}"
		fi
	done
	for gpu in "${!types[@]}"; do
		socket=$((gpu * $3 / ${#types[@]}))
		echo "NodeName=$1 Name=gpu${types[gpu]} File=$SANDBOX/dev/nvidia$gpu" \
			"Cores=$((socket * $4))-$(((socket + 1) * $4 - 1))"
	done
}

print_partitions() {
	local half=$(((${#all_nodes[@]} + 1) / 2)) first second IFS=,
	if ((${#partition_lines[@]} == 0)); then
		first=$(hostlist hostlist "${all_nodes[*]:0:half}")
		second=$(hostlist hostlist "${all_nodes[*]:half-(${#all_nodes[@]} == 1)}")
		partition_lines=(
			"main Nodes=$first AllowQos=high,medium,low Default=YES"
			"research Nodes=$second AllowQos=high,medium,low"
			"shared Nodes=ALL AllowQos=shared-medium,shared-low"
			"shared-cluster Nodes=ALL AllowQos=shared-cluster"
		)
	fi
	print_lines "${partition_lines[@]/#/PartitionName=}"
}

set_slurm_conf() {
	local line key
	while read -r line; do
		key=${line%%=*}
		case ${key,,} in
		nodename | partitionname | nodeset | slurmctldhost | *[^a-z]* | '') ;;
		*) sed -i "/^$key=/Id" "$SLURM_CONF" ;;
		esac
		[[ $line == "$key=" ]] || echo "$line" >>"$SLURM_CONF"
	done < <(print_lines "$@")
}

# launch/NAME.env holds a daemon's variables, one a line, and launch/wrapper the
# command around slurmctld. Both are read each time the daemon starts.
write_launch_files() {
	local name variable launch=$SANDBOX/launch
	print_lines "$wrapper" >"$launch/wrapper"
	for name in munged mariadb slurmdbd slurmctld "${extra_daemons[@]}" "${real_nodes[@]}"; do
		case $name in
		munged | mariadb | slurmrestd) ;;
		backup) print_renaming "$BACKUP_HOST" ;;
		*) [[ -z $renamed ]] || print_renaming "$host" ;;
		esac >"$launch/$name.env"
	done
	for variable in "${daemon_variables[@]}"; do
		local names=("${variable%%:*}")
		[[ ${names[0]} != slurmd ]] || names=("${real_nodes[@]}")
		for name in "${names[@]}"; do
			[[ -f $launch/$name.env ]] || die "--env: no daemon is called $name"
			print_lines "${variable#*:}" >>"$launch/$name.env"
		done
	done
	[[ ! -f $launch/slurmrestd.env ]] || remember SANDBOX_REST_SOCKET "$SANDBOX/work/slurmrestd.socket"
}

# These clients listen too, on the address of the host's name.
write_client_wrappers() {
	local client
	mkdir "$SANDBOX/bin"
	for client in salloc sattach srun; do
		printf '#!/bin/sh\nexec env %s %s "$@"\n' "$(print_renaming "$host" | xargs)" \
			"$(command -v "$client")" >"$SANDBOX/bin/$client"
	done
	chmod 755 "$SANDBOX"/bin/*
	remember PATH "$SANDBOX/bin:$PATH"
}

# Only the name is faked: nss_wrapper's own resolver is not safe among threads.
print_renaming() {
	print_lines LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_DISABLE_DEEPBIND=1 "NSS_WRAPPER_HOSTNAME=$1"
}
