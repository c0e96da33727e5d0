#!/usr/bin/env bats
# Short runs of tests/oracle, each on clusters of its own. See doc/oracle.md.

load helpers

setup_file() {
	unset BATS_NO_PARALLELIZE_WITHIN_FILE
}

oracle() {
	python3 -B "$SOURCE_DIR/tests/oracle/oracle.py" --build "$BUILD_DIR" "$@"
}

@test "P1, P2, O7: sclass agrees with stock Slurm, on cases that cover sbatch's options" {
	run -0 oracle --sites 3 --cases 30
	assert_contains "$output" "0 of 90 cases disagree"
}

@test "the oracle catches an sclass that preempts nobody, and says how to repeat the case" {
	run -1 oracle --sites 1 --cases 20 --patience 1 -- --conf PreemptExemptTime=1-0
	grep -oE '/tmp/sclass-oracle\.\w+' <<<"$output" | xargs rm -rf
	assert_contains "$output" "times not started, though stock starts it without the permitted victims"
	assert_contains "$output" "make oracle ORACLE='--seed 1 --case "
}
