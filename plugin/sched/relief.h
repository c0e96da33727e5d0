/* Whose end would bring a job within its limits and licenses (A5). */
#ifndef SCHED_RELIEF_H
#define SCHED_RELIEF_H

#include "plugin/sched/context.h"

/* What one job is over, beside the claims, and what each other would free. */
typedef struct {
	bool is_over_alone; /* even without the claims */
	sclass_shortfalls_t shortfalls;
	/* By shortfall: for the running jobs by index, then the completing. */
	int64_t *relief[SCLASS_MAX_SHORTFALLS];
} overrun_t;

/* With the claims in `sched->bookings`. False if no job's end would help. */
bool overrun_measure(sched_t *sched, const sclass_booking_t *job,
		     overrun_t *overrun);
void overrun_release(overrun_t *overrun);

/* Whether the job with that index would free anything. */
bool overrun_is_relieved_by(const overrun_t *overrun, int index);

/* Whether a job that is over its limits is within them once all have gone that
 * may. */
bool relief_could_suffice(sched_t *sched, line_t *line, sclass_booking_t job);

void relief_forget_line(line_t *line);

/* The jobs that are leaving or completing, in `sched->gone`. */
sclass_job_ids_t relief_list_leaving(sched_t *sched);

/* For the jobs of sclass_sched_job_completing(): */
void relief_forget_completing(sched_t *sched, uint32_t job_id);
void relief_sweep(sched_t *sched);
bool relief_is_completing(const sched_t *sched, const ids_t *ids);

static inline sclass_job_ids_t ids_view(const ids_t *ids)
{
	return (sclass_job_ids_t){ ids->items, ids->count };
}

#endif
