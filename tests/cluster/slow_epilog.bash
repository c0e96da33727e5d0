# start_with_slow_epilog [OPTION]...: as own_queues_start. The epilog keeps a job
# completing while there is a file slow-JOBID.
start_with_slow_epilog() {
	mkdir "$BATS_FILE_TMPDIR/etc"
	cat >"$BATS_FILE_TMPDIR/etc/epilog" <<-'END'
		#!/bin/sh
		while [ -e "${0%/etc/*}/work/slow-$SLURM_JOB_ID" ]; do /bin/sleep 0.5; done
	END
	chmod +x "$BATS_FILE_TMPDIR/etc/epilog"
	own_queues_start --conf "$LONG_REQUEUE_DELAY" --conf Epilog=@DIR@/etc/epilog \
		--etc "$BATS_FILE_TMPDIR/etc" "$@"
}
