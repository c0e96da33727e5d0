/* Telling the scheduler of nodes, queues and reservations. */
#ifndef CONTROLLER_EVENTS_NODES_H
#define CONTROLLER_EVENTS_NODES_H

#include "plugin/controller/compat/compat.h"
#include "sclass/sched.h"

/* To a new scheduler. */
void nodes_tell_all(sclass_sched_t *sched);

/* Each node's hardware and features, where they have changed. */
void nodes_tell_setups(sclass_sched_t *sched);

/* Which nodes take jobs. Not during a pass of Slurm's scheduler. */
void nodes_tell_states(sclass_sched_t *sched);

/* The same, and reservations, where a quick look shows a change. At any time.
 */
void nodes_tell_news(sclass_sched_t *sched);

/* The queues, if they have changed, which it then returns. */
bool nodes_tell_queues(sclass_sched_t *sched);

void nodes_note_queues_changed(void);

/* Slurm has loaded its state, and nodes are about to register. */
void nodes_note_state_loaded(void);

/* A victim has ended, and is about to be completing on its nodes. */
void nodes_note_victim_end(const job_record_t *job);

#endif
