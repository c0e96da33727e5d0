/* slurmctld's private headers, and what differs between its releases. */
#ifndef CONTROLLER_COMPAT_H
#define CONTROLLER_COMPAT_H

#include "config.h"

#include "slurm/slurm.h"
#include "slurm/slurm_errno.h"

#define SLURM_SINCE_PATCH(year, month, patch)                                  \
	(SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, patch))
#define SLURM_SINCE(year, month) SLURM_SINCE_PATCH(year, month, 0)

#include "src/common/assoc_mgr.h"
#include "src/common/job_resources.h"
#include "src/common/xhash.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"
#include "src/slurmctld/slurmctld.h"

#include "src/slurmctld/acct_policy.h"
#include "src/slurmctld/job_scheduler.h"
#include "src/slurmctld/licenses.h"
#include "src/slurmctld/locks.h"
#include "src/slurmctld/node_scheduler.h"
#include "src/slurmctld/reservation.h"
#include "src/slurmctld/state_save.h"

#if SLURM_SINCE(23, 2)
#include "src/common/job_features.h"
#include "src/interfaces/accounting_storage.h"
#include "src/interfaces/burst_buffer.h"
#include "src/interfaces/gres.h"
#include "src/interfaces/mcs.h"
#include "src/interfaces/preempt.h"
#include "src/interfaces/select.h"
#else
#include "src/common/gres.h"
#include "src/common/select.h"
#include "src/common/slurm_accounting_storage.h"
#include "src/common/slurm_mcs.h"
#include "src/slurmctld/burst_buffer.h"
#include "src/slurmctld/preempt.h"
#endif

#if SLURM_SINCE(24, 5)
#include "src/interfaces/topology.h"
#endif

#if !SLURM_SINCE(23, 2)
typedef struct xlist list_t;
typedef struct listIterator list_itr_t;
typedef struct job_details job_details_t;
#endif

/* The cores and GPUs that reservations keep from a job. */
#if SLURM_SINCE(23, 11)
typedef resv_exc_t reserved_t;
#else
typedef bitstr_t reserved_t;
#endif

#if !SLURM_SINCE(24, 11)
typedef struct will_run_data will_run_data_t;
#endif

#define COMPAT_HAS_ASAP_NODES SLURM_SINCE_PATCH(24, 11, 2)

/* For the top of a function. Only a Slurm built with assertions has the check.
 */
#define ASSERT_LOCK(lock, level) xassert(verify_lock(lock, level))

/* The first node of the set from index `from` on, or -1. */
int compat_next_node(bitstr_t *nodes, int from);

#define FOR_EACH_NODE(index, nodes)                                            \
	for (int index = compat_next_node(nodes, 0); (index) >= 0;             \
	     (index) = compat_next_node(nodes, (index) + 1))

bool compat_memory_is_consumed(void);

/* Whether one job's shards on a node may come from several GPUs. */
bool compat_shares_span_gpus(void);

/* Whether the job asks for nodes that it shares with nobody. */
bool compat_wants_whole_nodes(const job_record_t *job);

/* Whether the main scheduler takes jobs by id, without asking for an order. */
bool compat_scheduler_skips_sort(void);

/* Whether this record of the queue tries the job with its --prefer. */
bool compat_uses_prefer(const job_queue_rec_t *record);

/* Whether a job that asks for whole nodes does not get this GRES by that. */
bool compat_gres_is_explicit(const gres_state_t *gres);

/* The CPUs that a job gets at a time on that node: a thread, core or socket. */
int64_t compat_cpu_unit(const job_record_t *job, const node_record_t *node);

/* The seconds for which Slurm delays a job that it requeues. */
time_t compat_requeue_delay(void);

/* The nodes that Slurm keeps free for a reboot. Free them. */
bitstr_t *compat_rebooting_nodes(void);

/* select_nodes(), as the main scheduler calls it. */
int compat_select_nodes(job_record_t *job);

/* Tells srun, or the first node of a batch job, that the job has started. */
void compat_launch(job_record_t *job);

/* Undoes the start of a job whose further components have failed to start. */
void compat_abandon_start(job_record_t *leader);

/* Makes an array's record that of one of its tasks, which may get a new id. */
void compat_split_task(job_record_t *job, uint32_t task);

/* PreemptExemptTime, and min_exempt_priority where Slurm has it. */
bool compat_is_exempt(job_record_t *job);

/* Lets cons_tres take jobs away while it tests this one. */
void compat_allow_removals(job_record_t *job);

#endif
