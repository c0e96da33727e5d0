/*
 * Faults for the safety net to catch (O7). The linker's --wrap puts them in
 * place of two of the controller's calls, in a copy of its library.
 */
#include "plugin/controller/answers/demand.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*) */
sclass_demand_t __real_demand_of(const job_record_t *job,
				 const sclass_kinds_t *kinds);

/* It knows nothing of an array's throttle. */
bool __wrap_job_array_start_test(job_record_t *job)
{
	return job != NULL;
}

sclass_demand_t __wrap_demand_of(const job_record_t *job,
				 const sclass_kinds_t *kinds)
{
	sclass_demand_t demand = __real_demand_of(job, kinds);

	if (!xstrcmp(job->name, "overrated"))
		demand.base.of[SCLASS_GPUS] *= 100;
	return demand;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */
