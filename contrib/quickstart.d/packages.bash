# Debian's packages: which are needed, and installing them without a service.
# shellcheck disable=SC2154  # build and options are quickstart's

BUILD_PACKAGES=(autoconf automake libtool make gcc libc6-dev pkg-config
	libhwloc-dev libsmartcols-dev libcsv-dev libmunge-dev)
# mariadb-server-core is the server without the system's service.
SANDBOX_PACKAGES=(munge mariadb-server-core mariadb-client-core iproute2 procps libnss-wrapper)
CHECK_PACKAGES=(bats libcmocka-dev clang-format clang-tidy shellcheck mypy python3
	jq curl bsdutils hwloc-nox man-db)

SLURM_BUILD_PACKAGES=(libslurm-dev dpkg-dev python3-minimal)
SLURM_SANDBOX_PACKAGES=(slurm-client slurmctld slurmd slurmdbd slurm-wlm-mysql-plugin)
SLURM_CHECK_PACKAGES=(slurmrestd slurm-wlm-jwt-plugin liblua5.1-0)

SERVICES=(munge slurmctld slurmd slurmdbd slurmrestd)

is_installed() {
	[[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

# Empty if Slurm does not come from Debian's packages.
slurm_package_version() {
	dpkg-query -W -f '${db:Status-Status} ${source:Package} ${source:Version}\n' '*slurm*' 2>/dev/null |
		awk '$1 == "installed" && $2 == "slurm-wlm" { print $3; exit }' || true
}

wanted_packages() {
	local packages=("${BUILD_PACKAGES[@]}") slurm=("${SLURM_BUILD_PACKAGES[@]}")
	[[ $1 == build ]] || packages+=("${SANDBOX_PACKAGES[@]}") slurm+=("${SLURM_SANDBOX_PACKAGES[@]}")
	[[ $1 != check ]] || packages+=("${CHECK_PACKAGES[@]}") slurm+=("${SLURM_CHECK_PACKAGES[@]}")
	if has_option --with-slurm; then
		slurm=()
	elif command -v sinfo >/dev/null && [[ -z $(slurm_package_version) ]]; then
		has_option --with-slurm-source ||
			die "$(command -v sinfo) is not the distribution's Slurm: give its source tree in --with-slurm-source=DIR"
		slurm=()
	fi
	# The graphical hwloc has the same tools, and the two conflict.
	! is_installed hwloc || packages=("${packages[@]/hwloc-nox/hwloc}")
	echo "${packages[@]}" "${slurm[@]}"
}

install_packages() {
	local package wanted missing=() version sudo=()
	if ! command -v apt-get >/dev/null; then
		say "This is not Debian: doc/install.md lists what must be installed"
		has_option --with-slurm-source || die "give Slurm's source tree in --with-slurm-source=DIR"
		return 0
	fi
	wanted=$(wanted_packages "$1") || exit 1
	version=$(slurm_package_version)
	for package in $wanted; do
		is_installed "$package" && continue
		# Another version would upgrade the Slurm that is installed.
		[[ $version && $package == *slurm* ]] && package+="=$version"
		missing+=("$package")
	done
	((${#missing[@]})) || return 0

	say "Installing: ${missing[*]}"
	# configure has not seen these, as when check follows demo.
	rm -f "$build/configured-with"
	if ((EUID != 0)); then
		sudo=(sudo)
		command -v sudo >/dev/null || die "that takes root, and there is no sudo; ask an admin to install them"
		sudo true
	fi
	quietly apt "${sudo[@]}" bash -euo pipefail -c "$(declare -p SERVICES)
		$(declare -f is_installed apt_install restore_policy); apt_install ${missing[*]}"
}

# Runs as root. Packages start and enable their services unless told otherwise.
apt_install() {
	local service install=(apt-get install -y --no-install-recommends --no-remove "$@")
	export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
	apt-get update || echo "going on with the package lists as they are"
	if "${install[@]}" --simulate | grep -E '^Inst (.*slurm[^ ]*|munge|mariadb-server) \['; then
		echo "That would upgrade the packages above, and restart their services. Upgrade them first."
		return 1
	fi
	new_services=()
	for service in "${SERVICES[@]}"; do
		is_installed "$service" || new_services+=("$service")
	done

	policy=/usr/sbin/policy-rc.d
	trap restore_policy EXIT
	if [[ -e $policy || -L $policy ]] && ! grep -qs sclass-quickstart "$policy"; then
		mv "$policy" "$policy.before-sclass"
	fi
	printf '#!/bin/sh\n# sclass-quickstart: start no service.\nexit 101\n' >"$policy"
	chmod 755 "$policy"
	"${install[@]}"
}

restore_policy() {
	local service
	rm -f "$policy"
	[[ ! -e $policy.before-sclass && ! -L $policy.before-sclass ]] || mv "$policy.before-sclass" "$policy"
	for service in "${new_services[@]}"; do
		rm -f /etc/systemd/system/*.wants/"$service.service"
		[[ ! -e /etc/init.d/$service ]] || update-rc.d "$service" disable || true
	done
}

# apt with package lists of its own, in the current folder: it needs no root and
# leaves the system's sources as they are.
private_apt() {
	mkdir -p lists/partial cache
	apt-get -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache" \
		-o "APT::Sandbox::User=$(id -un)" "$@"
}

# The system's own archives, as deb-src lines.
print_source_archives() {
	local origin
	origin=$(sed -n 's/^ID=//p' /etc/os-release)
	# shellcheck disable=SC2016  # apt's own placeholders
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' |
		awk -v suite="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" \
			-v component="$([[ $origin == debian ]] && echo main || echo universe)" \
			'$3 == component && $2 ~ "^(" suite "|stable|oldstable|testing|unstable|sid)" { print "deb-src", $0 }' |
		sort -u
}

# apt asks only the first archive that lists a version, though it may have moved on.
download_source() {
	local archive archives
	mapfile -t archives < <(print_source_archives)
	for archive in "${archives[@]}"; do
		echo "$archive" >sources.list
		private_apt update && private_apt source "$1" && return 0
	done
	return 1
}

fetch_slurm_source() {
	local version folder
	version=$(slurm_package_version)
	folder=$build/slurm-source/${version//[^[:alnum:].]/_}
	options+=("--with-slurm-source=$folder")
	[[ ! -d $folder ]] || return 0

	say "Fetching the source package slurm-wlm $version"
	rm -rf "$folder.new"
	mkdir -p "$folder.new"
	(
		cd "$folder.new" || exit 1
		download_source "slurm-wlm=$version"
	) &>"$build/apt-source.out" || {
		tail "$build/apt-source.out" >&2
		die "cannot fetch it. If the archive has a newer Slurm, upgrade, or give the source in --with-slurm-source=DIR"
	}
	mv "$folder.new"/slurm-wlm-*/ "$folder"
	rm -rf "$folder.new"
}

# The tests of the metrics, alerts and dashboard need these. Their package has a
# service, so it is only unpacked. Without them those tests say that they skipped.
fetch_prometheus() {
	local tools=$build/tools package
	PATH=$PATH:$tools/usr/bin
	command -v prometheus >/dev/null && command -v promtool >/dev/null && return 0
	command -v apt-get >/dev/null || return 0
	mkdir -p "$tools"
	(
		cd "$tools" || exit 1
		apt-get download prometheus || exit 1
		# Debian 13 has it in a package of its own.
		apt-get download promtool || true
		for package in prom*.deb; do
			dpkg-deb --fsys-tarfile "$package" | tar -x ./usr/bin || exit 1
		done
		rm prom*.deb
	) &>"$build/prometheus.out" || say "Prometheus could not be fetched; see $build/prometheus.out"
}
