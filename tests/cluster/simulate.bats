#!/usr/bin/env bats
# sclass simulate, on files. No daemon is needed.

load helpers
load command
load machines

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export SLURM_CONF=/nonexistent
	cat >clean.csv <<-'END'
		submit,seconds,gpus,class
		0,7200,8,low
		1800,600,4,high
		1800,900,8,medium
	END
	cat >dump <<-'END'
		JobID|User|Partition|QOS|Submit|Eligible|Start|End|State|Timelimit|AllocTRES
		1|ann|gpu|scavenger|2025-01-31T09:00:00|2025-01-31T09:00:00|2025-01-31T09:00:00|2025-01-31T09:15:00|PREEMPTED|02:00:00|cpu=2,gres/gpu=8,mem=1.50G,node=1
		1|ann|gpu|scavenger|2025-01-31T09:15:00|2025-01-31T09:17:00|2025-01-31T09:20:00|2025-01-31T10:20:00|COMPLETED|02:00:00|cpu=2,gres/gpu=8,mem=1.50G,node=1
		1.batch||||2025-01-31T09:20:00|2025-01-31T09:20:00|2025-01-31T09:20:00|2025-01-31T10:20:00|COMPLETED||cpu=2,gres/gpu=8,node=1
		2|bob|fast|normal|2025-01-31T09:30:00|2025-01-31T09:30:00|2025-01-31T10:20:00|2025-01-31T10:30:00|FAILED|UNLIMITED|cpu=1,gres/gpu=4,node=1
		3|bob|gpu|normal|2025-01-31T09:31:00|Unknown|None|2025-01-31T09:32:00|CANCELLED by 7|10:00|
	END
}

simulate() {
	built_sclass simulate "$@"
}

# gives EXPECTED FIELDS OPTION...: those fields of every row.
gives() {
	local json
	json=$(simulate --json "${@:3}") || return
	assert_equal "$(jq -r "[.simulate[] | [$2] | join(\" \")] | join(\", \")" <<<"$json")" "$1"
}

FIGURES='.class, .mean_wait_seconds * 1, .lost_gpu_hours * 1, (.restart_gpu_hours * 3600 | round)'
CLEAN='high 0 0 0, medium 600 0 0, low 1500 4 2400'

@test "a trace gives waits, work lost and restarts by class, and the same each time" {
	gives "$CLEAN" "$FIGURES" --trace clean.csv --nodes 1
	gives 'sclass main, sclass main, sclass main' '.policy, .queue' --trace clean.csv --nodes 1
	assert_contains "$(simulate --trace clean.csv --nodes 1 | tr -s ' ')" \
		'main low sclass 1 25:00 25:00 1 4.0 0.7 85.7' 'total - sclass 3 11:40'
	cmp <(simulate --trace "$SOURCE_DIR/contrib/examples/trace.csv" --nodes 2 --json) \
		<(simulate --trace - --nodes 2 --json <"$SOURCE_DIR/contrib/examples/trace.csv")
}

@test "the grace and the requeue delay can be set, and settings are compared" {
	gives 'high 90 0 0, medium 690 0 0, low 2000 4.2 2400' "$FIGURES" \
		--trace clean.csv --nodes 1 --grace 90 --requeue-delay 2000
	echo RestartCost=0 >free.conf
	echo 'Class=high Patience=900' >patient.conf
	gives 'free.conf 4 0, patient.conf 6 2400' \
		'.config, .lost_gpu_hours * 1, (.restart_gpu_hours * 3600 | round)' \
		--trace clean.csv --nodes 1 --config free.conf --config patient.conf --by queue
}

@test "a trace gives the same however it was saved" {
	tr , ';' <clean.csv | sed 's/;600;/;600,0;/' >semicolons
	tr ,a-z '\tA-Z' <clean.csv | sed 's/$/\r/' | iconv -t UTF-16 >windows
	{ printf '\xef\xbb\xbfJobs of "March\n\n' && sed 'G; s/,/ , /g' clean.csv && echo ,,,; } >titled
	{ head -n 1 clean.csv && tail -n +2 clean.csv | tac; } >unsorted
	cat >dates <<-'END'
		"Class","GPUs","Note","Seconds","Submit"
		"low",8,"two,
		lines",02:00:00,2025-01-31 23:45
		High,4.0,,10:00,2025-02-01T01:15:00+01:00
		medium,8,,9e2,01.02.2025 00:15:00
	END
	for file in semicolons windows titled unsorted dates; do
		gives "$CLEAN" "$FIGURES" --trace "$file" --nodes 1
	done
}

@test "a bad trace gives its line and the cause" {
	refuses() {
		printf '%s\n' 'A title' submit,seconds,gpus,class '' 0,1,1,low "$1" >bad.csv
		fails_with 1 "bad.csv: line 5: $2" simulate --trace bad.csv --nodes 1
	}
	refuses 5,1,1,urgent "class 'urgent' is none of high,"
	refuses 5,-1,1,low "seconds '-1' is negative"
	refuses 5,1,1.5,low "gpus '1.5' is no whole number"
	refuses 5,1,1e99,low "gpus '1e99' is over the limit"
	refuses 5,nan,1,low "seconds 'nan' is no duration"
	refuses '5,"1,200",1,low' "seconds '1,200' is ambiguous"
	refuses 5,1 'gpus is empty'
	refuses 5,1,1 'class is empty'
	refuses 5,1,0,1,low '5 cells, but the header has 4'
	refuses '5,1,1,"low' 'a quote is never closed'
	refuses 01/02/2025,1,1,low "submit '01/02/2025' is no time"
	refuses '#REF!,1,1,low' "submit '#REF!' is no time"
	refuses 2025-02-30,1,1,low "submit '2025-02-30' is no time"
	refuses 2025-02-03,1,1,low "submit '2025-02-03' is a date, among rows with seconds"
	fails_with 1 "line 1: the header has no column 'class'" \
		simulate --trace <(cut -d , -f 1-3 clean.csv) --nodes 1
	fails_with 1 'count of days' simulate --trace <(head -n 1 clean.csv && echo 45688.39583,1,1,low) --nodes 1
	fails_with 1 'no job follows' simulate --trace <(head -n 1 clean.csv) --nodes 1
	fails_with 1 'no header' simulate --trace /dev/null --nodes 1
	truncate -s 600M large.csv
	fails_with 1 'limit of 512 MiB' simulate --trace large.csv --nodes 1
}

@test "bad options give one line and their status" {
	fails_with 2 "--nodes: '0' is no whole number" simulate --trace clean.csv --nodes 0
	fails_with 2 "'top' is no class" simulate --sacct dump --nodes 1 --map normal=top
	fails_with 2 'not both' simulate --trace clean.csv --sacct dump
	fails_with 1 'none.conf: No such file' simulate --trace clean.csv --nodes 1 --config none.conf
	fails_with 1 'cannot write' simulate --trace clean.csv --nodes 1 --plot no/such.svg
}

@test "it says what it could not model" {
	printf '%s\n' 0,1,9,low 0,1,0,low 0,1,0,high >>clean.csv
	assert_contains "$(simulate --trace clean.csv --nodes 1)" \
		'2 jobs left out, for having no GPUs' '1 job never started under sclass'
	run --separate-stderr simulate --trace clean.csv --nodes 1 --json
	# shellcheck disable=SC2154  # bats sets it
	assert_contains "$stderr" '2 jobs left out'
}

@test "sacct's output is played beside what was recorded, with QOS and partitions mapped" {
	printf '%s\n' 'NODELIST|PARTITION|CPUS|MEMORY|GRES' 'n1|gpu*|4|4000|gpu:a100:8(S:0-1)' \
		'n1|fast|4|4000|gpu:a100:8(S:0-1)' >nodes
	for site in --nodes=1 --sinfo=nodes; do
		gives 'recorded high 3000 0 0, sclass high 0 0 0, recorded low 300 2 2400, sclass low 600 4 2400' \
			".policy, $FIGURES" --sacct dump "$site" --map scavenger=low,partition:fast=gpu/high
	done
	run simulate --sacct dump --nodes 1 --map qos:fast=high
	assert_contains "$output" "no job goes by 'fast'" '1 job left out, for never having run' \
		"2 jobs played in the queue's default class"
}

@test "the plot is well-formed, and has a curve for each policy in each panel" {
	: >'<a&b>.conf'
	simulate --trace clean.csv --nodes 1 --youngest-first --config '<a&b>.conf' --plot plot.svg
	run python3 -c 'import sys, xml.etree.ElementTree as tree
svg = tree.parse("plot.svg").getroot()
print(sum(part.get("fill") == "none" for part in svg), "curves:", *svg.itertext())'
	assert_contains "$output" '10 curves' '<a&b>.conf' 'class high' 'Work lost' 'Use of GPUs'
}

@test "the README's example gives what it shows" {
	cd "$SOURCE_DIR"
	example=$(sed -n '/^\$ [a-z/]*sclass simulate --trace/,/^```/p' README.md)
	read -ra words <<<"$example"
	assert_equal "$(simulate "${words[@]:3}")" "$(sed '1d; $d' <<<"$example")"
}
