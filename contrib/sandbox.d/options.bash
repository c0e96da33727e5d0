# The sandbox's command line.
# shellcheck disable=SC2034  # the other parts read what is set here

usage() {
	cat <<'END'
Usage: sandbox shell [OPTION]... [-- COMMAND...]
       sandbox start [OPTION]... DIR
       sandbox stop DIR
       sandbox daemon DIR start|stop|restart|kill|pid NAME...
       sandbox set DIR KEY=VALUE...

Run a private Slurm cluster with fake GPUs, on loopback, as any user.

  shell    start a cluster, run a shell or COMMAND, and remove the cluster
  start    start one in the empty folder DIR; then run `source DIR/env`
  stop     end its daemons and jobs; DIR stays, with the logs in DIR/log
  daemon   NAME is slurmctld, backup, slurmdbd, slurmrestd, mariadb, munged or
           a node; kill sends SIGKILL
  set      replace lines of its slurm.conf; an empty VALUE removes the line

What runs:
  --build DIR        the build folder to install sclass from, which also names
                     the Slurm to use ($SCLASS_BUILD, else build/)
  --tree DIR         an installed sclass instead: a DESTDIR or a prefix
                     ($SCLASS_TREE)
  --slurm DIR        Slurm's prefix ($SCLASS_SLURM)
  --stock            no sclass: select/cons_tres and preempt/qos
  --disabled         as --stock, with sclass in PluginDir and PATH
  --backup           also a backup slurmctld
  --rest             also slurmrestd, on the socket $SANDBOX_REST_SOCKET
  --wrap COMMAND     run slurmctld under COMMAND, such as valgrind
  --env NAME:VAR=X   a variable for one daemon; the NAME slurmd is every node
  --owner PID        stop when this process ends

The cluster. Options repeat, and @DIR@ in a LINE stands for the folder:
  --nodes LINE       'gpu[1-4]', then any slurm.conf node settings that differ
                     from Sockets=2 CoresPerSocket=8 ThreadsPerCore=1
                     RealMemory=64000 Gres=gpu:8
  --emulated LINE    the same with no slurmd, all at $SANDBOX_EMULATOR_PORT
  --partition LINE   'NAME Nodes=... AllowQos=...'; replaces the four queues
  --conf LINE        for slurm.conf; replaces the line with the same key
  --gres LINE        for gres.conf; replaces what Gres= implies for its nodes.
                     The fake GPUs are @DIR@/dev/nvidia[0-63]
  --sclass LINE      for sclass.conf
  --etc DIR          files to copy beside slurm.conf
  --no-grace         victims are stopped at once. Otherwise they get their
                     --signal, and each class the grace of `sclass setup`
                     unless a LINE has a GraceTime
  --slurm-intervals  Slurm's default scheduler intervals and KillWait, where
                     the sandbox has one or two seconds
END
}

parse_options() {
	mode=sclass owner='' wrapper='' etc_source='' short_intervals=yes grace=yes
	build=${SCLASS_BUILD:-${self%/*/*}/build}
	tree=${SCLASS_TREE-} slurm_prefix=${SCLASS_SLURM-}
	operands=() extra_daemons=() daemon_variables=()
	node_lines=() emulated_lines=() partition_lines=()
	conf_lines=() gres_lines=() sclass_lines=()

	local parsed
	parsed=$(getopt -n sandbox -o h -l help,build:,tree:,slurm:,stock,disabled \
		-l backup,rest,wrap:,env:,owner:,nodes:,emulated:,partition: \
		-l conf:,gres:,sclass:,etc:,no-grace,slurm-intervals -- "$@") || exit 1
	eval "set -- $parsed"
	while [[ $1 != -- ]]; do
		case $1 in
		-h | --help) usage && exit ;;
		--stock | --disabled) mode=${1#--} ;;
		--backup) extra_daemons+=(backup) ;;
		--rest) extra_daemons+=(slurmrestd) ;;
		--no-grace) grace='' ;;
		--slurm-intervals) short_intervals='' ;;
		*) take_value "$1" "$2" && shift ;;
		esac
		shift
	done
	operands=("${@:2}")
	((${#node_lines[@]} + ${#emulated_lines[@]})) || node_lines=('gpu[1-4]')
}

take_value() {
	case $1 in
	--build) build=$2 ;;
	--tree) tree=$2 ;;
	--slurm) slurm_prefix=$2 ;;
	--wrap) wrapper=$2 ;;
	--env)
		[[ $2 == ?*:?*=* ]] || die "--env takes NAME:VAR=VALUE, not $2"
		daemon_variables+=("$2")
		;;
	--owner)
		[[ $2 =~ ^[0-9]+$ && -d /proc/$2 ]] || die "--owner: no process $2"
		owner=$2
		;;
	--nodes) node_lines+=("${2#NodeName=}") ;;
	--emulated) emulated_lines+=("${2#NodeName=}") ;;
	--partition) partition_lines+=("${2#PartitionName=}") ;;
	--conf) conf_lines+=("$2") ;;
	--gres) gres_lines+=("$2") ;;
	--sclass) sclass_lines+=("$2") ;;
	--etc) etc_source=$2 ;;
	esac
}
