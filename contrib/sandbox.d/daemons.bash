# Starting and stopping the sandbox's processes.
# shellcheck disable=SC2154  # variables are shared with the other parts

# Generous, for a loaded machine or valgrind; a daemon that exits is seen at once.
readonly PATIENCE=120

# A process's start time, which tells it from a later one with the same id.
# Fails if the process has ended.
# (No bare `return` in this file: in a trap it loses the status.)
birth() {
	local stat fields
	read -r stat 2>/dev/null <"/proc/$1/stat" || return 1
	read -ra fields <<<"${stat##*) }"
	[[ ${fields[0]} != Z || ${fields[17]} != 1 ]] && REPLY=${fields[19]}
}

# Sets pid to that of a daemon that runs.
is_running() {
	local born
	read -r pid born 2>/dev/null <"$SANDBOX/run/$1.pid" && birth "$pid" && [[ $REPLY == "$born" ]]
}

daemon_pid() {
	is_running "$1" && echo "$pid"
}

# Run a command in a session of its own, with none of the caller's files open
# but those in kept_fds.
spawn() {
	local name=$1 fd
	shift
	# Both sides record the process, whichever runs first. They append, so that
	# neither empties the file under a reader.
	rm -f "$SANDBOX/run/$name.pid"
	(
		birth "$BASHPID"
		echo "$BASHPID $REPLY" >>"$SANDBOX/run/$name.pid"
		cd "$SANDBOX/run" || exit 1
		for fd in /proc/self/fd/*; do
			fd=${fd##*/}
			[[ $fd -le 2 || " ${kept_fds-} " == *" $fd "* ]] || close_fds "$fd"
		done
		exec setsid env -i --default-signal "PATH=$PATH" "SLURM_CONF=$SLURM_CONF" "$@"
	) </dev/null &>>"$SANDBOX/log/$name.out" &
	! birth $! || echo "$! $REPLY" >>"$SANDBOX/run/$name.pid"
	disown
}

launch() {
	local command variables private=$SANDBOX/private
	mapfile -t variables <"$SANDBOX/launch/$1.env"
	case $1 in
	munged)
		command=(munged --foreground --force --key-file "$private/munge.key"
			--socket "$SANDBOX/run/munge.socket" --seed-file "$private/munge.seed"
			--pid-file "$SANDBOX/run/munged.own-pid" --group-update-time -1)
		;;
	mariadb)
		command=(--no-defaults "--datadir=$private/db" "--user=$(id -un)" "--tmpdir=$private"
			--innodb-log-file-size=8M --innodb-buffer-pool-size=64M --innodb-use-native-aio=0
			--innodb-flush-log-at-trx-commit=0 --innodb-flush-method=nosync --debug-no-sync)
		[[ -d $private/db ]] ||
			mariadb-install-db "${command[@]}" --skip-test-db --skip-name-resolve &>"$SANDBOX/log/mariadb.out" ||
			fail_with_log mariadb "could not create its database"
		# slurmdbd can create its database, but reuses a failed connection to do so,
		# which libmariadb 3.4 no longer allows.
		mkdir -p "$private/db/slurm_acct_db"
		# Only the sandbox's owner can reach the socket.
		command=(mariadbd "${command[@]}" "--socket=$private/db.socket" --skip-networking --skip-grant-tables)
		;;
	slurmdbd) command=("MYSQL_UNIX_PORT=$private/db.socket" slurmdbd -D) ;;
	slurmctld | backup)
		# Both controllers have one pid file, and each ends the process in it.
		rm -f "$SANDBOX/run/slurmctld.own-pid"
		read -ra command <"$SANDBOX/launch/wrapper"
		command+=("$(command -v slurmctld)" -D -L "$SANDBOX/log/$1.log")
		;;
	slurmrestd)
		rm -f "$SANDBOX_REST_SOCKET"
		command=("SLURMRESTD_SECURITY=disable_unshare_sysv,disable_unshare_files")
		if ((EUID == 0)); then
			command+=(setpriv "--reuid=$SANDBOX_USER" "--regid=$(id -g "$SANDBOX_USER")" --clear-groups)
		else
			command[0]+=,disable_user_check
		fi
		command+=(slurmrestd -a rest_auth/local "unix:$SANDBOX_REST_SOCKET")
		;;
	*)
		mkdir -p "$SANDBOX/spool/$1"
		command=("$(command -v slurmd)" -D -N "$1")
		;;
	esac
	spawn "$1" "${variables[@]}" "${command[@]}"
}

is_ready() {
	case $1 in
	munged) [[ -S $SANDBOX/run/munge.socket ]] ;;
	mariadb) [[ -S $SANDBOX/private/db.socket ]] ;;
	slurmdbd) is_listening && sacctmgr -n list cluster ;;
	slurmctld) is_listening && timeout 5 sinfo ;;
	backup) is_listening ;;
	slurmrestd) [[ -S $SANDBOX_REST_SOCKET ]] ;;
	*) is_registered "$1" ;;
	esac &>/dev/null
}

# Slurm's clients wait for seconds before they try a closed port again.
is_listening() {
	[[ $(ss -Hltnp) == *"pid=$pid,"* ]]
}

is_registered() {
	is_running slurmctld || is_running backup || return 0
	[[ $(scontrol -o show node "$1") =~ SlurmdStartTime=([0-9][^ ]*) ]] &&
		(($(date -d "${BASH_REMATCH[1]}" +%s) >= launched))
}

fail_with_log() {
	die "$1 $2:"$'\n'"$(tail -n 15 "$SANDBOX/log/$1.out")"
}

start_daemons() {
	local name deadline launched=$EPOCHSECONDS
	for name; do
		is_running "$name" || launch "$name"
	done
	for name; do
		deadline=$((SECONDS + PATIENCE))
		while :; do
			is_running "$name" || fail_with_log "$name" "exited"
			! is_ready "$name" || break
			((SECONDS < deadline)) || fail_with_log "$name" "was not ready after $PATIENCE s"
			sleep 0.1
		done
	done
}

# A node that has registered is still unavailable if it missed a ping.
wait_for_nodes() {
	local states deadline=$((SECONDS + PATIENCE)) IFS=,
	(($#)) || return 0
	until states=$(sinfo -ah -n "$*" -o '%N %t') && ! grep -qE '\*|unk$' <<<"$states"; do
		((SECONDS < deadline)) || die "nodes do not respond after $PATIENCE s:"$'\n'"$states"
		sleep 0.2
	done
}

# stop_daemons SIGNAL NAME...
stop_daemons() {
	local signal=$1 name deadline=$((SECONDS + ${stop_patience-$PATIENCE}))
	shift
	for name; do
		! is_running "$name" || kill "-$signal" "$pid" 2>/dev/null || true
	done
	for name; do
		while is_running "$name"; do
			((SECONDS < deadline)) || kill -KILL "$pid" 2>/dev/null || true
			sleep 0.05
		done
		case $name in
		munged) rm -f "$SANDBOX/run/munge.socket" ;;
		mariadb) rm -f "$SANDBOX/private/db.socket" ;;
		esac
	done
}

# having_variable NAME=VALUE: the processes that were started with it.
having_variable() {
	grep -lzxF "$1" /proc/[0-9]*/environ 2>/dev/null | cut -d/ -f3 || true
}

# What outlives the daemons: their helpers and each slurmstepd, which write to
# this sandbox's logs, whatever the jobs started, and clients that wait for a job.
list_strays() {
	local writers clients in_jobs
	writers=$(find /proc/[0-9]*/fd -maxdepth 1 -lname "$SANDBOX/log/*" -perm -u+w 2>/dev/null | cut -d/ -f3) || true
	clients=$(having_variable "SLURM_CONF=$SLURM_CONF")
	in_jobs=$(having_variable SLURM_CLUSTER_NAME=sandbox)
	ps -e -o pid=,ppid=,sid=,stat=,comm= | awk -v self=$$ -v in_jobs=" ${in_jobs//$'\n'/ } " \
		-v writers=" ${writers//$'\n'/ } " -v clients=" ${clients//$'\n'/ } " '
		$4 ~ /^Z/ { next }
		{ parent[$1] = $2; session[$1] = $3 }
		$5 ~ /^slurm/ && index(writers, " " $1 " ") { stray[$1] }
		$5 ~ /^(srun|salloc|sbatch)$/ && index(clients, " " $1 " ") { stray[$1] }
		index(in_jobs, " " $1 " ") && index(clients, " " $1 " ") { stray[$1] }
		END {
			for (pid in parent) {
				for (up = pid; up > 1 && up != self && !(up in stray); )
					up = (up in parent) ? parent[up] : 0
				if (pid != self && ((up in stray) || (session[pid] in stray)))
					print pid
			}
		}'
}

stop_cluster() {
	local file name nodes=() strays
	for file in "$SANDBOX"/launch/*.env; do
		name=${file##*/} name=${name%.env}
		[[ $name =~ ^(slurmctld|backup)$ ]] || nodes+=("$name")
	done
	# A clean exit lets a wrapper such as valgrind write its report.
	local stop_patience=3
	! grep -qs . "$SANDBOX/launch/wrapper" || stop_patience=$PATIENCE
	stop_daemons TERM backup slurmctld
	strays=$(list_strays)
	stop_daemons KILL "${nodes[@]}"
	for _ in {1..100}; do
		# shellcheck disable=SC2086  # a list of numbers
		kill -KILL $strays 2>/dev/null || true
		strays=$(list_strays)
		[[ $strays ]] || break
		sleep 0.1
	done
	! is_running keeper || ((pid == $$)) || kill -KILL -- "-$pid" 2>/dev/null || true
	[[ -z $strays ]] || die "could not end processes ${strays//$'\n'/ }"
}

start_keeper() {
	kept_fds=${port_locks[*]} spawn keeper "$self" keep "$SANDBOX" "$owner"
	close_fds "${port_locks[@]}"
}

# The keeper holds the ports' locks, and stops the cluster if its owner dies.
keep() {
	[[ $1 ]] || exec sleep infinity
	tail -s 0.5 --pid "$1" -f /dev/null
	stop_cluster
}
