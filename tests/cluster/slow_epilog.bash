# Writes $BATS_FILE_TMPDIR/etc/epilog, which keeps a job completing while there is a
# file slow-JOBID.
write_slow_epilog() {
	mkdir "$BATS_FILE_TMPDIR/etc"
	cat >"$BATS_FILE_TMPDIR/etc/epilog" <<-'END'
		#!/bin/sh
		while [ -e "${0%/etc/*}/work/slow-$SLURM_JOB_ID" ]; do /bin/sleep 0.5; done
	END
	chmod +x "$BATS_FILE_TMPDIR/etc/epilog"
}

# start_with_slow_epilog [OPTION]...: as own_queues_start.
start_with_slow_epilog() {
	write_slow_epilog
	own_queues_start --conf "$LONG_REQUEUE_DELAY" --conf Epilog=@DIR@/etc/epilog \
		--etc "$BATS_FILE_TMPDIR/etc" "$@"
}
