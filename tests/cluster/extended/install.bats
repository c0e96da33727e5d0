#!/usr/bin/env bats
# The install guide's three ways, as they are written, each in a copy of the source.
# Packages are unpacked into a folder, where a cluster then uses them.

load ../guide

setup() {
	git -C "$SOURCE_DIR" rev-parse || skip "needs the project's git checkout"
	ROOT=$(mktemp -d /tmp/sclass-tree.XXXXXX)
	chmod 755 "$ROOT"
	cd "$BATS_TEST_TMPDIR" || return
	git -C "$SOURCE_DIR" ls-files -z | tar -c -C "$SOURCE_DIR" --null -T - | tar -x
}

teardown() {
	cluster_stop
	rm -rf "${ROOT-}"
}

needs_packaged_slurm() {
	[[ $(build_setting SLURM_PREFIX) == /usr ]] || skip 'needs the Slurm of the distribution'
	command -v "$1" || skip "needs $1"
}

# install_by HEADING COUNT: its blocks, with this machine's Slurm for the example's.
install_by() {
	local number commands=''
	for number in $(seq "$2"); do
		commands+=$(PAGE=install block "$1" "$number")$'\n'
	done
	commands=$(sed -E "s,=/opt/slurm,=$(build_setting SLURM_PREFIX),; s,=/opt/sclass,=$ROOT,
		s,=/usr/src/slurm-[0-9.]+,=$(build_setting SLURM_SOURCE) --with-slurm-build=$(build_setting SLURM_BUILD),
		s,^sudo apt-get install debhelper,dh --list,; s,^sudo apt-get install (.*),dpkg -x \\1 $ROOT,; s,^sudo ,," <<<"$commands")
	(umask 022 && env -u SCLASS_BUILD bash -e -c "$commands") &>install.log 3>&- || fail "$(tail -n 30 install.log)"
}

assert_it_preempts() {
	local low
	cluster_start --tree "$ROOT" --nodes gpu1
	assert_contains "$(command -v sclass)" "$ROOT/"
	sclass check
	low=$(running --gres=gpu:8 --priority-class=low)
	running --gres=gpu:8 --priority-class=high
	assert_equal "$(job_field "$low" RestartCnt)" 1
}

@test "install guide: Debian and Ubuntu" {
	needs_packaged_slurm dh
	install_by 'Debian and Ubuntu' 2
	assert_it_preempts
}

@test "install guide: RPM distributions" {
	needs_packaged_slurm rpmbuild
	install_by 'RPM distributions' 1
	rpm2cpio build/sclass-[0-9]*.rpm | (cd "$ROOT" && cpio -id)
	assert_it_preempts
}

@test "install guide: a Slurm that you built yourself" {
	install_by 'A Slurm that you built yourself' 1
	assert_it_preempts
}
