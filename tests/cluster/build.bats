#!/usr/bin/env bats
# What configure refuses, and what make installs.

load helpers

setup_file() {
	export TREE=$BATS_FILE_TMPDIR/tree
	install_in "$TREE"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return 1
	version=$(build_setting SLURM_VERSION)
	plugins=$(dirname "$(find "$TREE" -name preempt_sclass.so)")
}

configure() {
	"$SOURCE_DIR/configure" --quiet --cache-file="$BATS_FILE_TMPDIR/cache" \
		--with-slurm="$(build_setting SLURM_PREFIX)" "$@"
}

# exports FILE REGEX: every symbol that FILE exports matches, and one does.
exports() {
	local names
	names=$(nm -D --defined-only "$plugins/$1" | awk '{ print $3 }')
	[[ $names ]] && ! grep -vxE "$2" <<<"$names"
}

# source_with_symbol KIND SYMBOL: in other/, Slurm's source with one more in that interface.
source_with_symbol() {
	local source file
	source=$(build_setting SLURM_SOURCE)
	rm -rf other
	mkdir other
	cp -Rs "$source"/{META,slurm,src} other
	file=$(grep -ls 'syms\[\]' other/src/{interfaces,common,slurmctld}/"$1.c" || true)
	sed -i "/syms\[\] *= *{/a \"$2\"," "$file"
}

hardening() {
	readelf -ld "$1" | grep -oE 'GNU_RELRO|BIND_NOW' | xargs
}

@test "configure refuses the source of another patch release, and says how to get the right one" {
	mkdir -p other/src/slurmctld
	touch other/src/slurmctld/slurmctld.h
	sed '/Micro:/s/[0-9][0-9]*/99/' "$(build_setting SLURM_SOURCE)/META" >other/META
	run ! configure --with-slurm-source=other
	assert_contains "$output" "is Slurm ${version%.*}.99, but $version is installed" 'apt-get source slurm-wlm'
	[[ ! -e Makefile ]]
}

@test "configure refuses the config.h of another release" {
	echo '#define SLURM_VERSION_NUMBER 0x150801' >config.h
	run ! configure --with-slurm-source="$(build_setting SLURM_SOURCE)" --with-slurm-build=.
	assert_contains "$output" "is from Slurm 21.08.1, but $version is installed"
}

@test "configure refuses a folder that is not Slurm's source" {
	run ! configure --with-slurm-source=.
	assert_contains "$output" 'is not a Slurm source tree' "source tree of Slurm $version"
}

@test "configure refuses a Slurm that was built for front ends, and says why" {
	cp "$(build_setting SLURM_BUILD)/config.h" .
	echo '#define HAVE_FRONT_END 1' >>config.h
	run ! configure --with-slurm-source="$(build_setting SLURM_SOURCE)" --with-slurm-build=.
	assert_contains "$output" 'with --enable-front-end' 'slurmd'
}

@test "configure refuses a Slurm whose interface the plugins do not fill, and names the symbol" {
	source_with_symbol select select_p_novel
	run ! configure --with-slurm-source=other --with-slurm-build="$(build_setting SLURM_BUILD)"
	assert_contains "$output" "sclass cannot work with Slurm $version" 'lacks select_p_novel'
}

@test "the build fails when a plugin lacks a symbol that Slurm's interface lists" {
	for kind in select preempt job_submit; do
		source_with_symbol "$kind" "${kind}_p_novel"
		run ! flock "$BUILD_DIR" make -s -C "$BUILD_DIR" all-local SLURM_SOURCE="$PWD/other"
		assert_contains "$output" "lacks ${kind}_p_novel"
	done
}

@test "the plugins export only what Slurm looks up" {
	common='init|fini|plugin_(name|type|id|version)'
	exports select_cons_tres_sclass.so "$common|select_p_.*"
	exports preempt_sclass.so "$common|preempt_p_.*"
	exports job_submit_sclass.so "$common|job_submit|job_modify"
	exports job_submit_pre_sclass.so "$common|job_submit|job_modify"
	exports spank_sclass.so "$common|slurm_spank_.*|spank_plugin_version"
	exports libsclass_controller.so sclass_controller
}

@test "all is linked with RELRO, the command bound at once and the plugins lazily" {
	assert_equal "$(hardening "$(find "$TREE" -path '*/bin/sclass')")" 'GNU_RELRO BIND_NOW'
	for plugin in "$plugins"/*.so; do
		assert_equal "$(hardening "$plugin")" GNU_RELRO
	done
}

@test "make install installs the six libraries, the watcher and no .la file" {
	assert_equal "$(find "$TREE" -name '*.la')" ''
	assert_equal "$(find "$plugins" -mindepth 1 -printf '%f\n' | sort | xargs)" \
		'job_submit_pre_sclass.so job_submit_sclass.so libsclass_controller.so preempt_sclass.so sclass-watcher select_cons_tres_sclass.so spank_sclass.so'
}

@test "make uninstall removes all that make install made" {
	cp -a "$TREE" copy
	make -s -C "$BUILD_DIR" uninstall DESTDIR="$PWD/copy"
	assert_equal "$(find copy ! -type d -o -name '*sclass*')" ''
}
