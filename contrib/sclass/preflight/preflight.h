/* What a proposed slurm.conf would do to the cluster as it is now. */
#ifndef SCLASS_PREFLIGHT_H
#define SCLASS_PREFLIGHT_H

#include "contrib/sclass/checks/audit.h"
#include "contrib/sclass/slurm/conf_file.h"
#include "contrib/sclass/slurm/job.h"

/* Fills an empty audit. No other use of libslurm may precede or follow. */
void preflight(audit_t *audit, const char *slurm_conf);

/* The rest are its parts. They need an audit whose `present` is set. */

/* What the parser takes and slurmctld would not; settings that it leaves out.
 */
void preflight_startup(audit_t *audit, const conf_file_t *file);

void preflight_partitions(audit_t *audit);
void preflight_jobs(audit_t *audit, const conf_file_t *file,
		    const job_list_t *jobs);

/* These three need slurmdbd. */
void preflight_limits(audit_t *audit);
void preflight_submit_rights(audit_t *audit);
void preflight_preempt_rights(audit_t *audit);

void preflight_restarts(audit_t *audit);

/* Whether the proposal is the first to ask for an association, or a QOS. */
bool preflight_newly_enforces(const audit_t *audit, unsigned what);

/* Whether PreemptType and PreemptMode let any job preempt such a one now. */
bool preflight_is_preemptible_now(const audit_t *audit, const queue_t *now,
				  const char *qos);

#endif
