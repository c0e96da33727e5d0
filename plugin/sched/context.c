/* A scheduler's life, its generations and its actions. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "plugin/sched/eligibility.h"
#include "plugin/sched/job.h"
#include "plugin/sched/snapshot.h"

sclass_sched_t *sclass_sched_create(const sclass_setup_t *setup)
{
	sched_t *sched = sclass_alloc(1, sizeof(*sched));
	int count = setup->node_count;

	sched->host = setup->host;
	sched->config = setup->config;
	SCLASS_NEW(sched->quota_usage,
		   sclass_config_limit_count(setup->config));
	sched->patience_ends_at = INT64_MAX;
	sched->node_count = count;
	SCLASS_NEW(sched->nodes, count);
	sched->states = (sclass_node_states_t){
		nodeset_create(count),
		nodeset_create(count),
		nodeset_create(count),
		nodeset_create(count),
	};
	sched->available = nodeset_create(count);
	sched->queue_count = setup->queue_count;
	SCLASS_NEW(sched->queues, setup->queue_count);
	for (int i = 0; i < setup->queue_count; i++)
		sched->queues[i] =
			(queue_t){ .index = i, .nodes = nodeset_create(count) };
	note_change(sched, CHANGE_LAYOUT);
	return sched;
}

void sclass_sched_destroy(sclass_sched_t *sched)
{
	if (!sched)
		return;
	jobs_destroy(sched);
	eligibility_sweep(sched, true);
	snapshot_destroy(sched->spare);
	free(sched->spare_nodes);
	while (sclass_sched_next_action(sched))
		;
	for (int i = 0; i < sched->node_count; i++)
		free(sched->nodes[i].capacity);
	for (int i = 0; i < sched->queue_count; i++)
		free(sched->queues[i].nodes);
	for (int i = 0; i < sched->completing.count; i++)
		free(sched->completing.items[i].nodes);
	free(sched->completing.items);
	free(sched->gone.items);
	free(sched->quota_usage);
	free(sched->nodes);
	free(sched->queues);
	free(sched->states.up);
	free(sched->states.returning);
	free(sched->states.unregistered);
	free(sched->states.completing);
	free(sched->available);
	free(sched->lines.items);
	free(sched->running.items);
	free(sched->leaving.items);
	free(sched->with_room.items);
	free(sched->claims.items);
	free(sched->bookings.items);
	free(sched);
}

bool sclass_sched_has_work(const sclass_sched_t *sched)
{
	return sched->pending_count || sched->leaving.count;
}

int64_t sclass_sched_next_deadline(const sclass_sched_t *sched)
{
	int64_t next = sched->patience_ends_at;

	FOR_EACH (job_t, job, sched->leaving)
		next = MIN(next, job->run->facts.end_time + 1);
	return next;
}

void note_change(sched_t *sched, change_t change)
{
	sched->generation.layout += change <= CHANGE_LAYOUT;
	sched->generation.release += change <= CHANGE_RELEASE;
	sched->generation.usage += change <= CHANGE_USAGE;
	sched->generation.revision++;
	sched->rewinds += change <= CHANGE_RELEASE;
	if (change <= CHANGE_USAGE)
		sched->budget.gate_spent = 0;
}

void emit(sched_t *sched, sclass_action_t action)
{
	SCLASS_APPEND(sched->actions, action);
}

const sclass_action_t *sclass_sched_next_action(sclass_sched_t *sched)
{
	sclass_action_t *action = &sched->action;

	for (int i = 0; action->nodes && action->nodes[i]; i++)
		free(action->nodes[i]);
	free(action->nodes);
	free(action->victims);
	if (sched->next_action < sched->actions.count) {
		*action = sched->actions.items[sched->next_action++];
		return action;
	}
	*action = (sclass_action_t){ 0 };
	free(sched->actions.items);
	memset(&sched->actions, 0, sizeof(sched->actions));
	sched->next_action = 0;
	return NULL;
}

void trace(const sched_t *sched, const char *format, ...)
{
	char text[256];
	va_list arguments;

	if (!sched->cycle.is_traced)
		return;
	va_start(arguments, format);
	(void) vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	ASK_HOST(sched, trace, text);
}

void remove_pointer(void **items, int *count, const void *item)
{
	int at = *count - 1;

	while (at >= 0 && items[at] != item)
		at--;
	INVARIANT(at >= 0);
	if (at >= 0)
		memmove(&items[at], &items[at + 1],
			(--*count - at) * sizeof(void *));
}
