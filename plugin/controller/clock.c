/* Time, finer than Slurm's seconds. */
#include "plugin/controller/clock.h"

static int64_t last_stamp;

int64_t clock_stamp(void)
{
	int64_t now = clock_now();

	last_stamp = last_stamp < now ? now : last_stamp + 1;
	return last_stamp;
}

void clock_note_stamp(int64_t stamp)
{
	if (stamp > last_stamp)
		last_stamp = stamp;
}
