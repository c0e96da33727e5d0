#!/usr/bin/env bats
# V6: saves, where the whole controller or a huge folder is involved.

load ../saves

setup_file() {
	own_queues_start
	export BATS_NO_PARALLELIZE_WITHIN_FILE=true
}

reports() {
	sdiag | grep -oP 'REQUEST_BURST_BUFFER_STATUS.* count:\K[0-9]+' || echo 0
}

state_has() {
	grep -aq "saved_at=$1" "$(scontrol show config | sed -n 's/^StateSaveLocation *= //p')/job_state"
}

@test "V6: reports are rate-limited" {
	id=$(running low 1)
	before=$(reports) began=$EPOCHSECONDS
	as_user bash -ec "for _ in {1..300}; do sclass saved $id; done"
	sent=$(($(reports) - before))
	((sent >= 1 && sent <= 3 + (EPOCHSECONDS - began) / 5)) || fail "$sent were sent"
}

@test "V6: a save survives a restart and a crash, and still decides the victim" {
	old=$(running low 4)
	wait_run_for 2 "$old"
	young=$(running low 4 --saves-to=never)
	wait_run_for 3 "$young"
	as_user sclass saved "$old"
	saved=$(fact "$old" saved_at)
	wait_until state_has "$saved"
	daemon kill slurmctld
	daemon start slurmctld
	daemon restart slurmctld
	assert_equal "$(fact "$old" saved_at)" "$saved"
	assert_preempts "$(job high 4)" "$old"
}

@test "V6: a save that is made while slurmctld is down arrives with its own time" {
	id=$(running low 1 --saves-to=model --wrap 'touch ready; exec sleep 3600')
	wait_until test -e ready
	daemon stop slurmctld
	date >model
	# The watcher's first report has failed by then.
	wait_until is_past $((EPOCHSECONDS + 25))
	daemon start slurmctld
	wait_saved "$id" model
}

@test "V6: time in suspension is no work lost" {
	id=$(running low 8)
	for _ in before after; do
		scontrol suspend "$id"
		wait_until is_past $((EPOCHSECONDS + 1))
		scontrol resume "$id"
		fact "$id" saved_at || as_user sclass saved "$id"
		wait_until is_past "$EPOCHSECONDS"
	done
	urge
	wait_rows 1
	loss_agrees "$id"
	assert_equal "$(row '.unsaved_seconds >= 1, .unsaved_seconds <= .ended_at - .saved_at - 2')" 'true true'
}

@test "preemptions obeys the PrivateData of slurmdbd.conf" {
	needs_root
	echo PrivateData=jobs,users,accounts,usage >>"$SANDBOX/etc/slurmdbd.conf"
	daemon restart slurmdbd
	victim=$(running low 8)
	preemptor=$(SUBMIT_AS=$SANDBOX_OTHER_USER running high 8)
	wait_until eval "sclass preemptions -S now-1hour -p $BASE -Pn | grep '|$SANDBOX_OTHER_USER|'"
	assert_equal "$(row '.victim, .preemptor, .preemptor_user')" "$victim $preemptor null"
	assert_equal "$(as_other_user sclass preemptions -S now-1hour -p "$BASE" -A users -Pn)" ''
}

@test "V6: a save is found among 200,000 files" {
	mkdir -p run/flat
	seq -f run/flat/%.0f 100000 | xargs touch
	seq -f run/%.0f 2000 | xargs mkdir
	seq 100000 | awk '{ print "run/" $1 % 2000 + 1 "/" $1 }' | xargs touch
	id=$(running low 1 --saves-to=run --wrap 'touch ready; exec sleep 3600')
	wait_until test -e ready
	for file in run/flat/new run/1234/new run/flat/77777; do
		date >"$file"
		wait_saved "$id" "$file"
	done
}
