/* How limits and licenses are counted, in each of Slurm's releases. */
#ifndef CONTROLLER_COMPAT_LIMITS_H
#define CONTROLLER_COMPAT_LIMITS_H

#include "plugin/controller/compat/compat.h"

/* Fills in the GRES of `tres` for that many nodes. Needs the TRES lock. */
void compat_count_gres(list_t *gres, uint32_t node_count, uint64_t *tres);

/* Adds to `*gres` what a job gets by having all of that node. */
void compat_add_whole_node(list_t **gres, const job_record_t *job,
			   const node_record_t *node);

/* The TRES-seconds that a user or an account has running, or NULL. */
uint64_t *compat_run_seconds(slurmdb_used_limits_t *used);

bool compat_is_hres(const licenses_t *license);

/* Whether it asks for a hierarchical resource, which only some nodes have. */
bool compat_wants_hres(const job_record_t *job);

/* Leaves in `nodes` those where its hierarchical resources are free. */
void compat_filter_by_hres(job_record_t *job, bitstr_t *nodes);

#endif
