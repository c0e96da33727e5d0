/* What differs between Slurm's releases for placement. */
#ifndef CONTROLLER_COMPAT_PLACEMENT_H
#define CONTROLLER_COMPAT_PLACEMENT_H

#include "plugin/controller/allocator.h"

/* cons_tres's list of the cores in use, by partition. */
typedef struct part_res_record *const *core_table_t;

/* NULL if it cannot be found. Good until the node lock is released. */
core_table_t compat_core_table(void);

/* Clears in `cores` those of the node that jobs or reservations have. */
void compat_clear_taken_cores(core_table_t table, const job_test_t *test,
			      const node_record_t *node, bitstr_t *cores);

/*
 * A copy of the test's reservations that keeps more cores from the job. `cores`
 * is by node index; an entry that is not NULL includes the node's reserved
 * cores. The copy points into `cores` and the test.
 */
reserved_t *compat_reserve_cores(const job_test_t *test, bitstr_t **cores);
void compat_free_reserved(reserved_t *reserved);

/* The GRES of the job's `own` reservation, or else of others', or NULL. */
list_t *compat_reserved_gres(const job_test_t *test, bool *own);

/* The shards or MPS that are cut from these GPUs, or NULL. */
const gres_node_state_t *compat_shared_gres(const gres_node_state_t *gpus);

/* Whether cons_tres would pick none of these until their node registers. */
bool compat_gpus_need_registration(const gres_node_state_t *gpus);

/* CR_Socket. */
bool compat_allocates_sockets(const job_record_t *job);

/* CR_LLN, or LLN=YES on the partition. */
bool compat_prefers_least_loaded(const job_record_t *job);

/* Whether a topology plugin has a say in the job's nodes. */
bool compat_has_switches(const job_record_t *job);

#endif
