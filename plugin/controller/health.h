/* How the cycles are doing. */
#ifndef CONTROLLER_HEALTH_H
#define CONTROLLER_HEALTH_H

#include <stdint.h>

/* Microseconds. */
typedef struct {
	int64_t age; /* since the last one ended, or slurmctld started */
	int64_t duration; /* for which that one held the locks */
	int64_t longest; /* the same, over the last one or two minutes */
} cycle_health_t;

/* With the job write lock: a cycle ends that began at this steady time. */
void health_note_cycle(int64_t began_at);

/* With the job read lock. */
cycle_health_t health_of_cycles(void);

#endif
