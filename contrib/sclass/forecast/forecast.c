/* When pending jobs are expected to start. */
#include "contrib/sclass/forecast/forecast.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "contrib/sclass/history/live.h"
#include "contrib/sclass/simulator/simulator.h"
#include "contrib/sclass/slurm/api.h"

/* A play ends after so much work, so that no queue makes a command slow. */
#define MOST_STEPS 4000000

#define EXPIRY_KEY "cred_expire="

/* One play. It changes nothing outside itself, so several can run at once. */
typedef struct {
	const cluster_t *cluster;
	model_t model;
	bool *is_awaited; /* by the model's job, as are the starts */
	int64_t *starts;
	int awaited, seen;
	runs_t runs;
	pthread_t thread;
} play_t;

static bool is_down(const node_info_t *node)
{
	uint32_t state = node->node_state & NODE_STATE_BASE;

	return state == NODE_STATE_DOWN || state == NODE_STATE_FUTURE ||
	       node->node_state & (NODE_STATE_DRAIN | NODE_STATE_FAIL);
}

static void add_nodes(forecast_t *forecast)
{
	const cluster_t *cluster = forecast->cluster;
	model_t *model = &forecast->model;

	live_add_nodes(model, cluster, forecast->nodes);
	for (int i = 0; i < model->nodes.count; i++)
		model->nodes.items[i].is_down |=
			is_down(&forecast->nodes->node_array[i]);
	for (int i = 0; i < cluster->queue_count; i++) {
		model->queues.items[i].is_paused = cluster->queues[i].pause;
		if (!(cluster->queues[i].partition->state_up & PARTITION_SCHED))
			nodeset_clear(model->queues.items[i].nodes);
	}
}

static int by_start(const void *left, const void *right)
{
	const reserve_info_t *a = left, *b = right;

	return (a->start_time > b->start_time) -
	       (a->start_time < b->start_time);
}

static void add_reservations(forecast_t *forecast)
{
	reserve_info_msg_t *all = api_reservations();
	model_t *model = &forecast->model;

	if (!all)
		return;
	if (all->record_count)
		qsort(all->reservation_array, all->record_count,
		      sizeof(reserve_info_t), by_start);
	for (uint32_t i = 0; i < all->record_count &&
			     model->reservations.count < MODEL_MAX_RESERVATIONS;
	     i++) {
		const reserve_info_t *info = &all->reservation_array[i];

		if (info->node_cnt && info->end_time > forecast->now)
			SCLASS_APPEND(
				model->reservations,
				(model_reservation_t){
					live_nodeset(model, info->node_inx),
					info->start_time, info->end_time });
	}
	slurm_free_reservation_info_msg(all);
}

/* From part of the jobs it would be wrong, and from all it would tell of them.
 */
void forecast_load(forecast_t *forecast, const cluster_t *cluster,
		   const job_list_t *list, const rights_t *rights)
{
	*forecast = (forecast_t){ .cluster = cluster,
				  .list = list,
				  .rights = rights,
				  .now = time(NULL) };
	if (cluster_hides_jobs(cluster) && !rights->is_operator)
		forecast->obstacle = "PrivateData hides other users' jobs";
	else if (!cluster->partitions)
		forecast->obstacle = "PrivateData hides the queues";
	else if (!(forecast->nodes = api_nodes()))
		forecast->obstacle = "PrivateData hides the nodes";
	if (forecast->obstacle)
		return;
	add_nodes(forecast);
	add_reservations(forecast);
	present_add_jobs(forecast);
}

void forecast_destroy(forecast_t *forecast)
{
	requests_forget(forecast);
	model_destroy(&forecast->model);
	slurm_free_node_info_msg(forecast->nodes);
	free(forecast->origins.items);
	free(forecast->first_task);
	free(forecast->starts);
}

static bool goes_on(void *arg, const runs_t *runs, int64_t steps)
{
	play_t *play = arg;

	for (; play->seen < runs->count; play->seen++) {
		const run_t *run = &runs->items[play->seen];

		if (!play->starts[run->job])
			play->starts[run->job] = run->start;
		play->awaited -= play->is_awaited[run->job];
		play->is_awaited[run->job] = false;
	}
	return play->awaited && steps < MOST_STEPS;
}

static int64_t requeue_delay(const slurm_conf_t *conf)
{
	const char *key =
		conf->authinfo ? strstr(conf->authinfo, EXPIRY_KEY) : NULL;

	return key ? MAX(strtol(key + strlen(EXPIRY_KEY), NULL, 10), 0) :
		     DEFAULT_REQUEUE_DELAY;
}

static play_t play_of(const forecast_t *forecast)
{
	play_t play = { .cluster = forecast->cluster,
			.model = forecast->model };

	SCLASS_NEW(play.is_awaited, play.model.jobs.count + 1);
	SCLASS_NEW(play.starts, play.model.jobs.count + 1);
	return play;
}

static void *run_play(void *arg)
{
	play_t *play = arg;
	sim_options_t options = {
		.config = play->cluster->config,
		.requeue_delay = requeue_delay(play->cluster->conf),
		.goes_on = goes_on,
		.arg = play,
	};

	if (play->awaited)
		play->runs = sim_play(&play->model, &options);
	free(play->is_awaited);
	return NULL;
}

void forecast_play(forecast_t *forecast, job_test_t *is_awaited,
		   const void *arg)
{
	play_t play = play_of(forecast);

	for (int i = 0; i < forecast->origins.count; i++) {
		const job_t *job = forecast->origins.items[i];

		play.is_awaited[i] =
			job->phase == PHASE_PENDING &&
			(job->info->het_job_id || is_awaited(job, arg));
		play.awaited += play.is_awaited[i];
	}
	run_play(&play);
	forecast->starts = play.starts;
	free(play.runs.items);
}

static int64_t start_of_task(const forecast_t *forecast, const job_t *job,
			     int64_t nth)
{
	int64_t first = forecast->first_task[job - forecast->list->jobs];

	if (first < 0 || first + nth >= forecast->origins.count ||
	    !forecast->starts[first + nth])
		return -1;
	return forecast->starts[first + nth];
}

int64_t forecast_start(const forecast_t *forecast, const job_t *job,
		       int64_t nth)
{
	const job_list_t *list = forecast->list;

	if (!forecast->first_task || job->phase != PHASE_PENDING)
		return -1;

	uint32_t leader = job->info->het_job_id;
	const job_t *part = leader ? job_list_find(list, leader) : NULL;
	int64_t start = start_of_task(forecast, job, nth);

	/* A heterogeneous job starts when its last component can. */
	for (; part && start >= 0 && part < list->jobs + list->count &&
	       part->info->het_job_id == leader;
	     part++) {
		int64_t other = start_of_task(forecast, part, 0);

		start = other < 0 ? other : MAX(start, other);
	}
	return start;
}

/* With a list of jobs of its own, of which this one is the last. */
static play_t play_with(forecast_t *forecast, const job_t *job)
{
	model_job_t added = { 0 };
	bool is_known = !forecast->obstacle && !forecast->is_cut_short &&
			present_describe(forecast, job, &added);
	play_t play = play_of(forecast);
	int count = play.model.jobs.count;

	play.model.jobs.items =
		sclass_copy(play.model.jobs.items, count, sizeof(added));
	play.model.jobs.capacity = count;
	SCLASS_APPEND(play.model.jobs, added);
	play.awaited = play.is_awaited[count] = is_known;
	return play;
}

/* Frees the play. */
static prospect_t prospect_of(const forecast_t *forecast, play_t *play)
{
	int index = play->model.jobs.count - 1;
	prospect_t prospect = { .start = play->starts[index] ?
						 play->starts[index] :
						 -1 };

	for (int i = 0; prospect.start >= 0 && i < play->runs.count; i++) {
		const run_t *run = &play->runs.items[i];

		if (!run->is_preempted || run->preempted_by != index + 1)
			continue;

		const job_t *victim = forecast->origins.items[run->job];

		SCLASS_APPEND(prospect.victims, victim);
		prospect.gpus += victim->gpus;
		prospect.lost_gpu_seconds += victim->gpus * run->lost_seconds;
	}
	free(play->model.jobs.items[index].past);
	free(play->model.jobs.items);
	free(play->runs.items);
	free(play->starts);
	return prospect;
}

void forecast_prospects(forecast_t *forecast, const job_t *jobs, int count,
			prospect_t *prospects)
{
	play_t *plays = must_allocate(count, sizeof(*plays));
	int threads = 0;

	for (int i = 0; i < count; i++)
		plays[i] = play_with(forecast, &jobs[i]);
	/* Each job may have added a request. */
	for (int i = 0; i < count; i++)
		plays[i].model.requests = forecast->model.requests;
	while (threads < count - 1 &&
	       !pthread_create(&plays[threads].thread, NULL, run_play,
			       &plays[threads]))
		threads++;
	for (int i = threads; i < count; i++)
		run_play(&plays[i]);
	for (int i = 0; i < count; i++) {
		if (i < threads)
			pthread_join(plays[i].thread, NULL);
		prospects[i] = prospect_of(forecast, &plays[i]);
	}
	free(plays);
}
