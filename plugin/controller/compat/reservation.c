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

#if SLURM_SINCE(23, 11)
typedef struct {
	list_t *reserved, *withheld;
} gres_lists_t;

/* cons_tres heeds a reservation only of the very type that a request names. */
static int add_withheld(void *item, void *arg)
{
	const gres_state_t *request = item;
	const gres_job_state_t *state = request->gres_data;
	const gres_lists_t *lists = arg;
	gres_key_t key = { .plugin_id = request->plugin_id,
			   .type_id = state->type_id };
	gres_state_t *found = list_find_first(
		lists->reserved, gres_find_job_by_key_exact_type, &key);

	if (found)
		list_append(lists->withheld, found);
	return 0;
}
#endif

list_t *compat_list_withheld_gres(const job_record_t *job,
				  const reserved_t *reserved)
{
	list_t *withheld = list_create(NULL);

#if SLURM_SINCE(23, 11)
	if (reserved && reserved->gres_list_exc && job->gres_list_req)
		list_for_each(
			job->gres_list_req, add_withheld,
			&(gres_lists_t){ reserved->gres_list_exc, withheld });
#else
	(void) job;
	(void) reserved;
#endif
	return withheld;
}
