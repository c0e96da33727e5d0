/* Time, finer than Slurm's seconds. */
#ifndef CONTROLLER_CLOCK_H
#define CONTROLLER_CLOCK_H

#include <stdint.h>
#include <time.h>

#define MILLISECOND INT64_C(1000)
#define SECOND (1000 * MILLISECOND)

/* Microseconds on that clock. */
static inline int64_t clock_read(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

/* For the scheduler's events. */
static inline int64_t clock_now(void)
{
	return clock_read(CLOCK_REALTIME);
}

/* O2: never the same twice, and never back, whatever the clock does. */
int64_t clock_stamp(void);

/* A stamp that was stored, and that later ones must follow. */
void clock_note_stamp(int64_t stamp);

/* For budgets: a busy machine must not make a cycle do less, or rest longer. */
static inline int64_t clock_cpu(void)
{
	return clock_read(CLOCK_THREAD_CPUTIME_ID);
}

/* For durations. */
static inline int64_t clock_steady(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

#endif
