/* What a set of victims costs (V2), and how ties are broken. */
#ifndef SCLASS_VICTIMS_COST_H
#define SCLASS_VICTIMS_COST_H

#include <math.h>

#include "sclass/victims.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* Sums, compared in this order; less is better. */
typedef struct {
	double work; /* exact up to 2^53, and cannot overflow */
	int64_t jobs;
	int64_t age; /* minus the start times */
	int64_t distance; /* minus the link score */
	int64_t weight; /* of the nodes */
	int64_t seniority; /* minus the job ids */
} cost_t;

/* Worse than any distance, yet safe to add up. */
#define UNSCORED ((int64_t) 1 << 40)

#define COST_INFINITE ((cost_t){ .work = INFINITY })

static inline cost_t cost_of(const sclass_candidate_t *candidate)
{
	return (cost_t){ .work = (double) candidate->lost_work,
			 .jobs = 1,
			 .age = -candidate->start_time,
			 .seniority = -(int64_t) candidate->job_id };
}

static inline cost_t cost_add(const cost_t *a, const cost_t *b)
{
	return (cost_t){ .work = a->work + b->work,
			 .jobs = a->jobs + b->jobs,
			 .age = a->age + b->age,
			 .distance = a->distance + b->distance,
			 .weight = a->weight + b->weight,
			 .seniority = a->seniority + b->seniority };
}

/* V2 alone. */
static inline int cost_compare_loss(const cost_t *a, const cost_t *b)
{
	if (a->work != b->work)
		return COMPARE(a->work, b->work);
	if (a->jobs != b->jobs)
		return COMPARE(a->jobs, b->jobs);
	return COMPARE(a->age, b->age);
}

static inline int cost_compare(const cost_t *a, const cost_t *b)
{
	int order = cost_compare_loss(a, b);

	if (order)
		return order;
	if (a->distance != b->distance)
		return COMPARE(a->distance, b->distance);
	if (a->weight != b->weight)
		return COMPARE(a->weight, b->weight);
	return COMPARE(a->seniority, b->seniority);
}

static inline int64_t divide_up(int64_t a, int64_t b)
{
	return a / b + (a % b > 0);
}

#endif
