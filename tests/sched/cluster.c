/* What happens in the fake host: events, actions, and a scheduler of its own.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tests/sched/cluster.h"

#define CPUS_PER_NODE 64

/* Cycles and passes in one second, beyond which they go round in circles. */
#define MAX_ROUNDS 500

void fault(cluster_t *cluster, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!*cluster->fault)
		(void) vsnprintf(cluster->fault, sizeof(cluster->fault), format,
				 arguments);
	va_end(arguments);
}

static int64_t stamp(cluster_t *cluster)
{
	return cluster->stamp =
		       MAX(cluster->stamp + 1, cluster->now * SCLASS_SECOND);
}

void cluster_init(cluster_t *cluster)
{
	*cluster = (cluster_t){ .now = 1000000 };
}

void cluster_release(cluster_t *cluster)
{
	sclass_sched_destroy(cluster->sched);
	sclass_config_destroy(cluster->config);
	for (int i = 0; i < cluster->all.count; i++)
		free(cluster->all.items[i]);
	free(cluster->all.items);
	free(cluster->live.items);
}

void cluster_tell_running(cluster_t *cluster, const job_t *job)
{
	sclass_portion_t portions[2 * MAX_NODES];
	sclass_running_t running = {
		.job_id = job->id,
		.queue = job->queue,
		.class = job->class,
		.portions = portions,
		.milli_gpus = INT64_C(1000) * total_gpus(job),
		.start_time = job->started_at,
		.end_time = job->grace_ends_at ? job->grace_ends_at : NEVER / 2,
		.grace = cluster->graces[job->class],
		.preempted_by = job->preempted_by,
		.is_leaving = job->grace_ends_at,
		.saved_at = job->saved_at,
		.reports_saves = job->reports,
		.is_stoppable = !job->grace_ends_at && !job->is_protected,
		.is_exclusive = job->is_exclusive,
	};

	FOR_EACH_BIT (node, job->nodes) {
		portions[running.portion_count++] =
			(sclass_portion_t){ node, { SCLASS_CPUS, 0 }, 1, 0 };
		portions[running.portion_count++] = (sclass_portion_t){
			node, { SCLASS_GPUS, 0 }, job->gpus, 0
		};
	}
	sclass_sched_job_running(cluster->sched, stamp(cluster), &running);
}

static void signal_victims(cluster_t *cluster, const sclass_action_t *action)
{
	for (int i = 0; i < action->victim_count; i++) {
		job_t *victim = job_by_id(cluster, action->victims[i]);
		int64_t grace = cluster->graces[victim->class];

		cluster->preemptions++;
		victim->preemptions++;
		victim->preempted_by = action->job.job_id;
		victim->grace_ends_at = cluster->now + grace;
		if (victim->saves_in != NEVER)
			victim->ends_at = MIN(victim->ends_at,
					      cluster->now + victim->saves_in);
		if (grace)
			cluster_tell_running(cluster, victim);
		else
			cluster_end(cluster, victim, SCLASS_END_FORCED, true);
	}
}

static void act(cluster_t *cluster, const sclass_action_t *action)
{
	job_t *job = action->job.job_id ?
			     job_by_id(cluster, action->job.job_id) :
			     NULL;

	cluster->must_pass |= action->kind == SCLASS_WAKE;
	cluster->must_cycle |= action->kind == SCLASS_REQUEST_CYCLE;
	if (!job)
		return;
	if (action->kind == SCLASS_STORE_SINCE)
		job->since = action->since;
	else if (action->kind == SCLASS_STORE_REASON)
		job->reason = action->reason;
	else if (action->kind == SCLASS_CLAIM)
		signal_victims(cluster, action);
	else if (action->kind == SCLASS_STOP)
		cluster_end(cluster, job, SCLASS_END_FORCED, true);
	job->set_aside += action->kind == SCLASS_SET_ASIDE;
	job->misjudged += action->kind == SCLASS_MISJUDGED;
}

static void carry_out(cluster_t *cluster)
{
	const sclass_action_t *action;

	if (cluster->is_acting)
		return;
	cluster->is_acting = true;
	while ((action = sclass_sched_next_action(cluster->sched))) {
		check_action(cluster, action);
		act(cluster, action);
	}
	cluster->is_acting = false;
}

void cluster_tell_pending(cluster_t *cluster, job_t *job,
			  sclass_change_t change)
{
	const int64_t request[] = { job->queues,    job->allowed,
				    job->gpus,	    job->node_count,
				    job->user,	    job->is_exclusive,
				    job->is_jinxed, job->is_shunned,
				    job->licenses };
	int queues[MAX_QUEUES];
	sclass_pending_t pending = {
		.job_id = job->id,
		.place = { job->class, job->since, job->id, 0, job->preemptions,
			   job->promoted_at },
		.eligible_at = stamp(cluster),
		.priority = UINT32_MAX - job->id,
		.own_reason = own_reason_of(cluster, job),
		.reason = job->reason,
		.change = change,
		.queues = queues,
		.time_limit = job->latest_start,
	};

	job->told_at = cluster->now;
	pending.is_delayed =
		job->preemptions && pending.own_reason == SCLASS_WHY_BEGIN_TIME;
	for (size_t i = 0; i < sizeof(request) / sizeof(*request); i++)
		pending.request = sclass_hash(pending.request, request[i]);
	FOR_EACH_BIT (queue, job->queues)
		queues[pending.queue_count++] = queue;
	sclass_sched_job_pending(cluster->sched, stamp(cluster), &pending);
	cluster->must_cycle = true;
	carry_out(cluster);
}

void cluster_tell_nodes(cluster_t *cluster)
{
	sclass_node_states_t states = {
		nodeset_of(cluster, cluster->up),
		nodeset_of(cluster, 0),
		nodeset_of(cluster, 0),
		nodeset_of(cluster, completing_nodes(cluster)),
	};

	sclass_sched_set_node_states(cluster->sched, stamp(cluster), &states);
	free(states.up);
	free(states.returning);
	free(states.unregistered);
	free(states.completing);
}

static void tell_completing(cluster_t *cluster, const job_t *job)
{
	nodeset_t *nodes = nodeset_of(cluster, job->left_nodes);

	if (job->state != RUNNING && holds_licenses(cluster, job))
		sclass_sched_job_completing(cluster->sched, stamp(cluster),
					    job->id, job->preempted_by, nodes);
	free(nodes);
}

void cluster_tell_queue(cluster_t *cluster, int index)
{
	const queue_t *queue = &cluster->queues[index];
	nodeset_t *nodes = nodeset_of(cluster, queue->nodes);

	sclass_sched_set_queue(
		cluster->sched, stamp(cluster), index,
		&(sclass_queue_setup_t){ queue->name, queue->is_paused },
		nodes);
	free(nodes);
}

void cluster_restart(cluster_t *cluster)
{
	sclass_error_t err;

	if (!cluster->config &&
	    !(cluster->config = sclass_config_parse(cluster->settings, &err))) {
		fault(cluster, "%s", err.text);
		cluster->config = sclass_config_read(NULL, &err);
	}
	sclass_sched_destroy(cluster->sched);
	cluster->sched = sclass_sched_create(
		&(sclass_setup_t){ host_for(cluster), cluster->node_count,
				   cluster->queue_count, cluster->config });
	for (int i = 0; i < cluster->node_count; i++) {
		sclass_portion_t capacity[] = {
			{ i, { SCLASS_CPUS, 0 }, CPUS_PER_NODE, 0 },
			{ i, { SCLASS_GPUS, 0 }, cluster->gpus[i], 0 },
		};

		sclass_sched_set_node(
			cluster->sched, stamp(cluster), i,
			&(sclass_node_setup_t){ capacity, 2, 1, true });
	}
	for (int i = 0; i < cluster->queue_count; i++)
		cluster_tell_queue(cluster, i);
	cluster_tell_nodes(cluster);
	FOR_EACH_JOB (job, cluster) {
		job->has_stopped_victims = false;
		tell_completing(cluster, job);
		if (job->state == RUNNING)
			cluster_tell_running(cluster, job);
		else if (job->state == PENDING)
			cluster_tell_pending(cluster, job, SCLASS_UNCHANGED);
	}
}

void cluster_submit(cluster_t *cluster, const job_t *submitted)
{
	job_t *job = sclass_copy(submitted, 1, sizeof(*job));

	SCLASS_APPEND(cluster->all, job);
	SCLASS_APPEND(cluster->live, job);
	job->id = cluster->all.count;
	job->arrival = stamp(cluster);
	cluster_tell_pending(cluster, job, SCLASS_UNCHANGED);
}

void cluster_end(cluster_t *cluster, job_t *job, sclass_end_t end,
		 bool requeues)
{
	FOR_EACH_BIT (node, job->nodes)
		cluster->completing_until[node] =
			cluster->now + cluster->epilog;
	if (job->nodes) {
		job->has_licenses_until = cluster->now + cluster->epilog;
		job->left_nodes = job->nodes & cluster->up;
	}
	job->saved_at = 0;
	cluster->has_freed = true;
	job->state = requeues ? PENDING : ENDED;
	job->nodes = 0;
	job->grace_ends_at = 0;
	job->begins_at = cluster->now + cluster->requeue_delay;
	if (end == SCLASS_END_OWN)
		job->arrival = 0;
	sclass_sched_job_ended(cluster->sched, stamp(cluster), job->id, end);
	tell_completing(cluster, job);
	cluster_tell_nodes(cluster);
	carry_out(cluster);
	if (requeues)
		cluster_tell_pending(cluster, job, SCLASS_UNCHANGED);
	cluster->must_cycle = cluster->must_pass = true;
}

static bool takes_only_spare(cluster_t *cluster, const job_t *job, int node)
{
	sclass_amount_t amount = {
		.of = { [SCLASS_CPUS] = 1, [SCLASS_GPUS] = job->gpus }
	};

	return sclass_sched_can_spare(cluster->sched, node, &amount);
}

static bool is_in_quota(const cluster_t *cluster, const job_t *job,
			const sclass_start_t *start)
{
	const sclass_quota_t *quota = sclass_config_job_quota(
		cluster->config, cluster->queues[start->queue].name,
		job->class);

	for (int i = 0; quota && i < quota->count; i++)
		if (total_gpus(job) > start->quota_room.by_limit[i])
			return false;
	return true;
}

static bool leaves_limits(cluster_t *cluster, const job_t *job,
			  const sclass_start_t *start)
{
	sclass_booking_t booking = { .attempt.job_id = job->id,
				     .gone = start->leaving };

	return is_in_limits(cluster, job, always_stays, NULL) &&
	       host_for(cluster).is_within_limits(
		       cluster, &booking, start->claims, start->claim_count);
}

/* The nodes that the gate lets it have now, or 0. */
static mask_t ask_gate(cluster_t *cluster, const job_t *job, int queue)
{
	const queue_t *in = &cluster->queues[queue];
	mask_t roomy = roomy_nodes(cluster, job, always_stays, NULL), nodes = 0;
	sclass_start_t start = {
		.job_id = job->id,
		.queue = queue,
		.is_now = true,
		.is_exclusive = job->is_exclusive,
		.nodes =
			nodeset_of(cluster, in->nodes & cluster->up &
						    ~completing_nodes(cluster)),
		.spare = nodeset_of(cluster, 0),
	};

	if (sclass_sched_may_start(cluster->sched, stamp(cluster), &start) &&
	    is_in_quota(cluster, job, &start) &&
	    leaves_limits(cluster, job, &start)) {
		mask_t offered = mask_of(start.nodes) & roomy;

		nodes = first_nodes(offered, job->node_count);
		FOR_EACH_BIT (node, mask_of(start.spare) & roomy)
			offered |= takes_only_spare(cluster, job, node) ?
					   BIT(node) :
					   0;
		nodes = nodes ? nodes : first_nodes(offered, job->node_count);
	}
	free(start.nodes);
	free(start.spare);
	carry_out(cluster);
	return nodes;
}

static void try_to_start(cluster_t *cluster, job_t *job, int queue)
{
	mask_t nodes;

	if (job->state != PENDING || job->is_jinxed ||
	    job->latest_start < cluster->now || holds_licenses(cluster, job) ||
	    !(nodes = ask_gate(cluster, job, queue)))
		return;
	check_start(cluster, job, queue, nodes);
	job->state = RUNNING;
	job->promoted_at = job->has_licenses_until = 0;
	job->queue = queue;
	job->nodes = nodes;
	job->started_at = cluster->now;
	job->ends_at =
		job->seconds == NEVER ? NEVER : cluster->now + job->seconds;
	job->reason = (sclass_reason_t){ 0 };
	job->may_have_claim = job->has_stopped_victims = false;
	cluster_tell_running(cluster, job);
	carry_out(cluster);
	cluster->must_cycle = true;
}

typedef struct {
	job_t *job;
	int queue;
	sclass_rank_t rank;
} attempt_t;

static int compare_attempts(const void *left, const void *right)
{
	const attempt_t *a = left, *b = right;

	if (sclass_rank_goes_before(&a->rank, &b->rank))
		return -1;
	if (sclass_rank_goes_before(&b->rank, &a->rank))
		return 1;
	return a->job != b->job ? (int) a->job->id - (int) b->job->id :
				  a->queue - b->queue;
}

/* It tries every job, so that the gate alone keeps the rules. */
void cluster_pass(cluster_t *cluster)
{
	SCLASS_ARRAY(attempt_t) attempts = { 0 };

	cluster->must_pass = false;
	sclass_sched_begin_sort(cluster->sched, stamp(cluster));
	FOR_EACH_JOB (job, cluster)
		FOR_EACH_BIT (queue,
			      own_reason_of(cluster, job) ? 0 : job->queues)
			SCLASS_APPEND(
				attempts,
				(attempt_t){ job, queue,
					     sclass_sched_rank(cluster->sched,
							       job->id, queue,
							       false) });
	if (attempts.count)
		qsort(attempts.items, attempts.count, sizeof(attempt_t),
		      compare_attempts);
	for (int i = 0; i < attempts.count; i++)
		try_to_start(cluster, attempts.items[i].job,
			     attempts.items[i].queue);
	free(attempts.items);
	cluster->passes++;
}

static void run_cycle(cluster_t *cluster)
{
	sclass_cycle_t cycle = { .budget = cluster->budget,
				 .main_passes = cluster->passes,
				 .is_traced = cluster->is_traced };

	cluster->has_freed = cluster->has_lost_node = false;
	cluster->must_cycle =
		sclass_sched_cycle(cluster->sched, stamp(cluster), &cycle);
	carry_out(cluster);
}

void cluster_settle(cluster_t *cluster)
{
	int kept = 0, rounds = 0;

	do {
		run_cycle(cluster);
		/* Unasked too, as backfill does for jobs that are not first in
		 * line. */
		if (cluster->must_pass || !cluster->must_cycle)
			cluster_pass(cluster);
	} while (cluster->must_cycle && ++rounds < MAX_ROUNDS);
	if (rounds == MAX_ROUNDS)
		fault(cluster, "Livelock: the cycles never rest");
	FOR_EACH_JOB (job, cluster)
		if (job->state != ENDED || holds_licenses(cluster, job))
			cluster->live.items[kept++] = job;
	cluster->live.count = kept;
	check_at_rest(cluster);
}

void cluster_tick(cluster_t *cluster)
{
	cluster->now++;
	cluster_tell_nodes(cluster);
	FOR_EACH_JOB (job, cluster) {
		if (job->state == RUNNING && job->ends_at <= cluster->now)
			cluster_end(cluster, job,
				    job->grace_ends_at ? SCLASS_END_FORCED :
							 SCLASS_END_OWN,
				    job->grace_ends_at);
		else if (job->state == PENDING &&
			 job->latest_start < cluster->now)
			cluster_end(cluster, job, SCLASS_END_OWN, false);
		if (job->state != PENDING || job->begins_at != cluster->now)
			continue;
		if (!job->arrival)
			job->arrival = stamp(cluster);
		cluster_tell_pending(cluster, job, SCLASS_UNCHANGED);
	}
}
