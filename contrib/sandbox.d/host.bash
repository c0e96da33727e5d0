# What the sandbox takes from this machine: programs, users, address and ports.
# shellcheck disable=SC2034,SC2154  # variables are shared with the other parts

readonly FIRST_PORT=10240 PORTS_PER_BLOCK=256 PORT_BLOCKS=80

find_slurm() {
	local program library
	if [[ -z $slurm_prefix && -f $build/Makefile ]]; then
		slurm_prefix=$(sed -n 's/^SLURM_PREFIX = //p' "$build/Makefile")
	fi
	PATH=$PATH:/usr/sbin:/sbin
	if [[ $slurm_prefix ]]; then
		[[ -x $slurm_prefix/sbin/slurmctld ]] || die "there is no $slurm_prefix/sbin/slurmctld"
		[[ $slurm_prefix == /usr ]] || PATH=$slurm_prefix/bin:$slurm_prefix/sbin:$PATH
	fi
	for program in munged mariadbd mariadb-install-db slurmdbd slurmctld slurmd sacctmgr; do
		command -v "$program" >/dev/null ||
			die "$program is not installed; contrib/quickstart demo installs what is needed"
	done
	library=$(ldd "$(command -v slurmctld)" | awk '/libslurmfull/ { print $3 }')
	[[ $library ]] || die "cannot find Slurm's plugins: slurmctld does not use libslurmfull.so"
	plugin_path=${library%/*}
	remember SANDBOX_SLURM_RELEASE "$(slurmctld -V | sed -E 's/.* ([0-9]+)\.([0-9]+).*/\1\2/')"
}

find_sclass() {
	remember SANDBOX_MODE "$mode"
	if [[ $mode != stock ]]; then
		[[ $tree ]] || install_tree
		use_tree "$(realpath -m "$tree")"
	fi
	remember PATH "$PATH"
}

# A copy in the sandbox is one that its other users can read.
install_tree() {
	[[ -f $build/Makefile ]] || die "nothing is built in $build; run contrib/quickstart build"
	tree=$SANDBOX/tree
	flock "$build" make -s -C "$build" install DESTDIR="$tree" >"$SANDBOX/log/install.log" 2>&1 ||
		die "make install failed:"$'\n'"$(tail -n 20 "$SANDBOX/log/install.log")"
}

use_tree() {
	local prefix=$1 folder
	for _ in 1 2 3 4 5 6 7 8; do
		# shellcheck disable=SC2231  # prefix is a pattern, one level deeper each time
		for folder in $prefix/lib*/sclass $prefix/lib*/*/sclass; do
			compgen -G "$folder/*_sclass.so" >/dev/null || continue
			remember SANDBOX_PLUGINS "$folder"
			plugin_path+=:$folder
			[[ ${folder%/lib*} == /usr ]] || PATH=${folder%/lib*}/bin:$PATH
			return
		done
		prefix+='/*'
	done
	die "sclass's plugins are not under $1"
}

# Root borrows two idle system accounts, so that jobs come from users who have
# no rights in Slurm. Anybody else is both the admin and the only user.
choose_users() {
	local name users=()
	if ((EUID == 0)); then
		for name in games mail daemon bin; do
			! id "$name" &>/dev/null || users+=("$name")
		done
		((${#users[@]} >= 2)) || die "two of the users games, mail, daemon and bin must exist"
	fi
	remember SANDBOX_USER "${users[0]-$(id -un)}"
	remember SANDBOX_OTHER_USER "${users[1]-}"
}

# Slurm listens either on every address or on that of the host's name. Where
# that is not loopback, and for the backup controller, nss_wrapper changes the name.
choose_address() {
	host=${HOSTNAME%%.*} renamed=''
	address=$(getent ahostsv4 "$HOSTNAME" | awk 'NR == 1 { print $1 }') || true
	[[ $address == 127.* ]] || host=localhost address=127.0.0.1 renamed=yes
	if [[ $renamed || ${extra_daemons[*]} == *backup* ]]; then
		[[ -z $(LD_PRELOAD=libnss_wrapper.so env true 2>&1) ]] ||
			die "this needs nss_wrapper (Debian's libnss-wrapper) to stay on loopback"
	fi
	remember SANDBOX_ADDRESS "$address"
}

# Ports lie below the kernel's ephemeral range, in blocks. A lock, which the
# keeper inherits, holds a block for as long as the sandbox runs.
reserve_ports() {
	local blocks=$(((${#real_nodes[@]} + 3) / PORTS_PER_BLOCK + 1)) first
	for first in $(shuf -i "0-$((PORT_BLOCKS - blocks))"); do
		base_port=$((FIRST_PORT + first * PORTS_PER_BLOCK))
		if ports_unused "$base_port" $((blocks * PORTS_PER_BLOCK)) && lock_blocks "$first" "$blocks"; then
			remember SANDBOX_EMULATOR_PORT $((base_port + 2))
			return
		fi
	done
	die "no block of ports is free from $FIRST_PORT on"
}

ports_unused() {
	ss -Htan "sport >= :$1 and sport < :$(($1 + $2))" | awk '$1 == "LISTEN" { exit 1 }'
}

lock_blocks() {
	local block fd lock
	port_locks=()
	for ((block = $1; block < $1 + $2; block++)); do
		lock=/tmp/.sclass-ports/$block
		[[ -d ${lock%/*} ]] || mkdir -m 1777 "${lock%/*}" 2>/dev/null
		mkdir -p "$lock" && exec {fd}<"$lock" || return 1
		port_locks+=("$fd")
		flock -n "$fd" || {
			close_fds "${port_locks[@]}"
			return 1
		}
	done
}

close_fds() {
	local fd
	for fd; do
		exec {fd}<&-
	done
}
