#!/usr/bin/env bats
# An upgrade in place from the release that stored version 1 of the formats.

load ../restarts

VERSION_1=75844d6

build_version_1() {
	local source=$BATS_FILE_TMPDIR/source
	mkdir "$source"
	git -C "$SOURCE_DIR" archive "$VERSION_1" | tar -x -C "$source"
	cd "$source" || return
	autoreconf --install &&
		./configure CC="$(build_setting CC)" --with-slurm="$(build_setting SLURM_PREFIX)" \
			--with-slurm-source="$(build_setting SLURM_SOURCE)" \
			--with-slurm-build="$(build_setting SLURM_BUILD)" --prefix="$(build_setting prefix)" &&
		(umask 022 && make -s -j "$(nproc)" install DESTDIR="$UPGRADED_TREE")
}

setup_file() {
	git -C "$SOURCE_DIR" cat-file -e "$VERSION_1" || return 0
	UPGRADED_TREE=$(mktemp -d /tmp/sclass-tree.XXXXXX)
	export UPGRADED_TREE
	chmod 755 "$UPGRADED_TREE"
	build_version_1 &>"$BATS_FILE_TMPDIR/build.log" || { tail "$BATS_FILE_TMPDIR/build.log" && return 1; }
	start_cluster_to_restart --tree "$UPGRADED_TREE"
}

teardown_file() {
	cluster_stop
	rm -rf "${UPGRADED_TREE-}"
}

knows_the_safety_net() {
	grep -q 'is set aside' "$(find "$UPGRADED_TREE" -name libsclass_controller.so)"
}

upgrade() {
	run ! knows_the_safety_net
	(umask 022 && install_in "$UPGRADED_TREE")
	knows_the_safety_net
	daemon restart slurmctld
}

@test "O2, P3, P4, A1: a line, a claim, a grace and a quota survive an upgrade" {
	[[ ${UPGRADED_TREE-} ]] || skip "needs the project's git history"
	assert_all_survives upgrade
}
