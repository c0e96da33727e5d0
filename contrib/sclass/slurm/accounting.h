/* Questions to slurmdbd. As in api.h, a failure is one line and an exit. */
#ifndef SCLASS_ACCOUNTING_H
#define SCLASS_ACCOUNTING_H

#include "contrib/sclass/slurm/compat.h"
#include "contrib/sclass/slurm/users.h"
#include "sclass/saves.h"

#define SECONDS_PER_HOUR 3600.0

/* The arrays here end with NULL. */
typedef struct {
	void *connection;
	const char *cluster;
	slurmdb_qos_rec_t **qos;
	slurmdb_tres_rec_t **tres;

	/* Everything above and every answer lives until the close. */
	slurm_list_t *lists, *arrays;
} accounting_t;

/* Whether the cluster has a slurmdbd at all. */
bool accounting_is_set_up(const slurm_conf_t *conf);

void accounting_open(accounting_t *accounting, const char *cluster);
void accounting_close(accounting_t *accounting);

/* NULL if there is none. */
const slurmdb_qos_rec_t *accounting_qos(const accounting_t *accounting,
					const char *name);
const char *accounting_qos_name(const accounting_t *accounting, uint32_t id);

/* "1=4,1001=2" as the controller spells it, "cpu=4,gres/gpu=2". Free it. */
char *accounting_tres_text(const accounting_t *accounting, const char *by_id);

/* In TRES by id. */
int64_t accounting_gpus(const accounting_t *accounting, const char *by_id);

/* The billing TRES that a run held. */
int64_t accounting_billing(const accounting_t *accounting,
			   const slurmdb_job_rec_t *run);

sclass_span_t accounting_run(const slurmdb_job_rec_t *run);
bool accounting_was_preempted(const slurmdb_job_rec_t *run);

/* One without rights, if slurmdbd does not know the user. */
const slurmdb_user_rec_t *accounting_user(accounting_t *accounting,
					  uint32_t uid);

/* Whether the user is an operator, or a coordinator of the account. */
bool accounting_oversees(const slurmdb_user_rec_t *user, const char *account);

/* Those of the cluster that this user may see, with inherited QOS lists. */
slurmdb_assoc_rec_t **accounting_associations(accounting_t *accounting);

/* The users' runs in [start, end), cut to that window, as by sacct -DT. */
slurmdb_job_rec_t **accounting_runs(accounting_t *accounting, time_t start,
				    time_t end, const user_set_t *users);

/* "12", or "12_3" for a task; a heterogeneous job has its first id. */
const char *accounting_job_name(accounting_t *accounting,
				const slurmdb_job_rec_t *run);

/* The whole runs that preemption has ended since `start`. */
slurmdb_job_rec_t **accounting_preempted_runs(accounting_t *accounting,
					      time_t start);

/* The same for these users, from `start` to `end` inclusive. */
slurmdb_job_rec_t **accounting_preempted_runs_in(accounting_t *accounting,
						 time_t start, time_t end,
						 const user_set_t *users);

/* All runs of these jobs, and of their tasks or components. */
slurmdb_job_rec_t **accounting_runs_of_jobs(accounting_t *accounting,
					    const uint32_t *job_ids, int count);

/* The last run of a job, or of each of its tasks or components. */
slurmdb_job_rec_t **accounting_job(accounting_t *accounting, uint32_t job_id);

#endif
