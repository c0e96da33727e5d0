#!/usr/bin/env bats
# Short runs of tests/soak, each on a cluster of its own. See doc/testing.md.

load helpers

setup_file() {
	BROKEN_TREE=$(mktemp -d /tmp/sclass-tree.XXXXXX)
	export BROKEN_TREE
	chmod 755 "$BROKEN_TREE"
	unset BATS_NO_PARALLELIZE_WITHIN_FILE
}

teardown_file() {
	rm -rf "$BROKEN_TREE"
}

soak() {
	python3 -B "$SOURCE_DIR/tests/soak/soak.py" --build "$BUILD_DIR" --nodes 6 "$@"
}

# assert_caught RULE... [OPTION]... [-- SANDBOX OPTION...]
assert_caught() {
	local rule
	run -1 soak --faults --calm-interval 10 --until "$@"
	for rule; do
		[[ $rule != --* ]] || break
		assert_contains "$output" "$rule broken"
	done
}

@test "a random workload with faults has cases of each rule and breaks none, and nothing stalls" {
	# No takeover: some releases have faults of their own there.
	run -0 soak --jobs 110 --cases 1 --calm-interval 25 --fault-interval 1 \
		--faults drain dead-node epilog reservation magnetic reserved-gpus maintenance \
		partition pause reconfigure accounting restart crash
}

@test "the soak catches stock Slurm over a quota" {
	assert_caught A1 -- --stock
}

@test "the soak catches stock Slurm out of order" {
	assert_caught O3 --plain -- --stock
}

@test "the soak catches a stall: no job can be preempted" {
	assert_caught STALL -- --conf PreemptExemptTime=1:00:00
}

@test "the soak catches a build that preempts across queues and holds nobody back" {
	(umask 022 && install_in "$BROKEN_TREE")
	find "$BROKEN_TREE" -name libsclass_controller.so \
		-exec cp "$BUILD_DIR/tests/soak/.libs/libsclass_controller.so" {} \;
	assert_caught P1 O3 -- --tree "$BROKEN_TREE"
}

