/* What reservations keep from a job, in each of Slurm's releases. */
#include "plugin/controller/compat/reservation.h"

allowed_t compat_test_reservations(job_record_t *job, time_t when)
{
	allowed_t allowed = { 0 };
	bool overlap = false;
	int rc;
#if SLURM_SINCE(23, 11)
	resv_exc_t reserved = { 0 };

	rc = job_test_resv(job, &when, false, &allowed.nodes, &reserved,
			   &overlap, true);
	allowed.cores = reserved.core_bitmap;
	reserved.core_bitmap = NULL;
	if (reserved.gres_list_exc)
		allowed.gres_count = list_count(reserved.gres_list_exc);
	reservation_delete_resv_exc_parts(&reserved);
#else
	rc = job_test_resv(job, &when, false, &allowed.nodes, &allowed.cores,
			   &overlap, true);
#endif
	if (rc != SLURM_SUCCESS)
		FREE_NULL_BITMAP(allowed.nodes);
	return allowed;
}

bitstr_t *compat_reserved_cores(reserved_t *reserved)
{
#if SLURM_SINCE(23, 11)
	return reserved ? reserved->core_bitmap : NULL;
#else
	return reserved;
#endif
}

list_t *compat_reserved_gres_list(reserved_t *reserved)
{
#if SLURM_SINCE(23, 11)
	return reserved ? reserved->gres_list_exc : NULL;
#else
	(void) reserved;
	return NULL;
#endif
}
