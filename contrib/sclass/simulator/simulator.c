/* Time: what happens to jobs, what the scheduler is told, and what it has done.
 */
#include "contrib/sclass/simulator/state.h"

/* Cycles in one second, after which the rest is left to the next. */
#define MOST_ROUNDS 10000

static run_t *run_of(const sim_t *sim, const sim_job_t *job)
{
	return &sim->runs.items[job->run];
}

static void set_timer(sim_t *sim, sim_job_t *job, int64_t time)
{
	job->due_at = time;
	timers_add(&sim->timers, time, job);
}

/* V2: without GPUs, its share of each node's CPUs, of that node's GPUs. */
static int64_t count_milli_gpus(const sim_t *sim, const sim_job_t *job)
{
	int64_t gpus = 0, share = 0;

	for (int i = 0; i < job->holding_count; i++) {
		const holding_t *holding = &job->holdings[i];
		const int64_t *has =
			sim->model->nodes.items[holding->node].capacity.of;

		gpus += holding->of[SCLASS_GPUS];
		if (!gpus)
			share += 1000 * holding->of[SCLASS_CPUS] *
				 MAX(has[SCLASS_GPUS], 1) /
				 MAX(has[SCLASS_CPUS], 1);
	}
	return gpus ? 1000 * gpus : share;
}

static int64_t exempt_until(const sim_t *sim, const sim_job_t *job)
{
	return run_of(sim, job)->start + job->spec->exempt_seconds;
}

static bool reports_saves(const sim_t *sim, const sim_job_t *job)
{
	return job->spec->reports_saves && !sim->options->is_youngest_first;
}

static void tell_running(sim_t *sim, const sim_job_t *job)
{
	const run_t *run = run_of(sim, job);
	sclass_running_t running = {
		.job_id = sim_id(sim, job),
		.queue = sim_queue(job, run->queue),
		.class = job->place.class,
		.milli_gpus = sim->options->is_youngest_first ?
				      1000 :
				      count_milli_gpus(sim, job),
		.start_time = run->start,
		.saved_at = job->saved_at,
		.reports_saves = reports_saves(sim, job),
		.end_time = job->limit_at,
		.grace = job->spec->grace,
		.preempted_by = run->preempted_by,
		.is_leaving = job->is_leaving,
		.is_stoppable = !job->is_leaving && !job->spec->is_protected &&
				exempt_until(sim, job) <= sim->now,
	};

	sim->portions.count = 0;
	for (const holding_t *holding = job->holdings;
	     holding < job->holdings + job->holding_count; holding++) {
		uint32_t type = sim->model->nodes.items[holding->node].gpu_type;

		for (uint32_t kind = 0; kind < MODEL_KINDS; kind++)
			if (holding->of[kind])
				SCLASS_APPEND(
					sim->portions,
					(sclass_portion_t){
						holding->node,
						{ kind, kind == SCLASS_GPUS ?
								type :
								0 },
						holding->of[kind],
						0 });
	}
	running.portions = sim->portions.items;
	running.portion_count = sim->portions.count;
	sclass_sched_job_running(sim->sched, sim_stamp(sim), &running);
}

static void set_run_timer(sim_t *sim, sim_job_t *job)
{
	int64_t end = MIN(job->ends_at, job->limit_at);
	int64_t exempt = exempt_until(sim, job);

	set_timer(sim, job, exempt > sim->now ? MIN(exempt, end) : end);
}

static void plan_save(sim_t *sim, sim_job_t *job)
{
	int64_t last = MAX(job->saved_at, run_of(sim, job)->start);

	if (!reports_saves(sim, job) || !job->spec->save_every)
		return;
	job->next_save_at = MAX(last + job->spec->save_every, sim->now + 1);
	if (job->next_save_at < MIN(job->ends_at, job->limit_at))
		timers_add(&sim->saves, job->next_save_at, job);
}

/* Only a cycle can make use of them, so they wait for one. */
static void report_saves(sim_t *sim)
{
	while (timers_next(&sim->saves) <= sim->now) {
		sim_timer_t timer = timers_take(&sim->saves);
		sim_job_t *job = timer.job;

		if (job->state != SIM_RUNNING ||
		    job->next_save_at != timer.time)
			continue;

		int64_t every = job->spec->save_every;
		int64_t at = sim->now - (sim->now - timer.time) % every;

		job->saved_at = at;
		sclass_sched_job_saved(sim->sched, sim_stamp(sim),
				       sim_id(sim, job), at);
		plan_save(sim, job);
	}
}

static void begin_run(sim_t *sim, sim_job_t *job, const run_t *run,
		      const holding_t *holdings, int count)
{
	job->state = SIM_RUNNING;
	job->run = sim->runs.count;
	SCLASS_APPEND(sim->runs, *run);
	job->holdings = sclass_copy(holdings, count, sizeof(*holdings));
	job->holding_count = count;
	allocator_take(sim, job);
	set_run_timer(sim, job);
	tell_running(sim, job);
	plan_save(sim, job);
	sim->running_jobs++;
}

void sim_start(sim_t *sim, sim_job_t *job, int queue)
{
	run_t run = { .job = (int) sim_id(sim, job) - 1,
		      .queue = queue,
		      .pending_since = job->pending_since,
		      .start = sim->now,
		      .end = NEVER };

	job->ends_at = MIN(sim->now + job->work_left, NEVER);
	job->limit_at = MIN(sim->now + job->spec->time_limit, NEVER);
	job->saved_at = 0;
	begin_run(sim, job, &run, sim->placed.items, sim->placed.count);
	backlog_remove(sim, job);
}

static void become_eligible(sim_t *sim, sim_job_t *job)
{
	const model_past_t *past = job->spec->past;

	if (past && past->begins_at > sim->now) {
		set_timer(sim, job, past->begins_at);
		if (job->place.was_preempted)
			backlog_add(sim, job, SIM_DELAYED);
		return;
	}
	if (!job->place.since)
		job->place.since = sim_stamp(sim);
	job->eligible_at = sim_stamp(sim);
	if (past && past->eligible_at && job->state == SIM_FUTURE)
		job->eligible_at = past->eligible_at * SCLASS_SECOND;
	backlog_add(sim, job, SIM_PENDING);
}

static void finish(sim_t *sim, sim_job_t *job)
{
	const sim_jobs_t *dependants =
		sim->dependants ? &sim->dependants[job - sim->jobs] : NULL;

	job->state = SIM_ENDED;
	for (int i = 0; dependants && i < dependants->count; i++)
		if (!--dependants->items[i]->awaited)
			become_eligible(sim, dependants->items[i]);
}

static void requeue(sim_t *sim, sim_job_t *job)
{
	int64_t delay = sim->options->requeue_delay;

	job->place.was_preempted = true;
	job->pending_since = sim->now;
	job->eligible_at = sim_stamp(sim);
	if (delay)
		set_timer(sim, job, sim->now + delay);
	backlog_add(sim, job, delay ? SIM_DELAYED : SIM_PENDING);
}

/* A victim that gets done within its grace has lost nothing. */
static void end_run(sim_t *sim, sim_job_t *job)
{
	run_t *run = run_of(sim, job);
	int64_t unsaved = sim->now - MAX(run->start, job->saved_at);
	int64_t every = job->spec->save_every;

	run->end = sim->now;
	run->is_preempted = job->is_leaving && job->ends_at > sim->now;
	allocator_release(sim, job);
	free(job->holdings);
	job->holdings = NULL;
	job->is_leaving = false;
	job->due_at = NEVER;
	sim->running_jobs--;
	sim->must_pass = true;
	sclass_sched_job_ended(sim->sched, sim_stamp(sim), sim_id(sim, job),
			       run->is_preempted ? SCLASS_END_FORCED :
						   SCLASS_END_OWN);
	if (run->is_preempted) {
		run->lost_seconds = every ? unsaved % every : unsaved;
		/* A forecast knows only the time limit, which begins anew. */
		if (!job->spec->past)
			job->work_left -=
				sim->now - run->start - run->lost_seconds;
	}
	if (run->is_preempted && !job->spec->is_cancelled)
		requeue(sim, job);
	else
		finish(sim, job);
}

static void signal_victim(sim_t *sim, sim_job_t *job, uint32_t preemptor)
{
	run_of(sim, job)->preempted_by = (int) preemptor;
	job->is_leaving = true;
	job->limit_at = MIN(job->limit_at, sim->now + job->spec->grace);
	if (job->limit_at == sim->now)
		end_run(sim, job);
	else
		set_run_timer(sim, job);
}

static void note_reason(sim_t *sim, sim_job_t *job, sclass_why_t why)
{
	if (job->state != SIM_PENDING)
		return;
	if (sclass_why_is_waiting(why) || why == SCLASS_WHY_BEGIN_TIME)
		return;
	sim->must_pass = true;
	if (why != SCLASS_WHY_IMPOSSIBLE) {
		backlog_look_past(sim, job);
		return;
	}
	/* No node will come, and no quota will grow. */
	job->state = SIM_ENDED;
	job->due_at = NEVER;
	sclass_sched_job_ended(sim->sched, sim_stamp(sim), sim_id(sim, job),
			       SCLASS_END_OWN);
	backlog_remove(sim, job);
	sim_request(sim, job)->is_impossible = true;
}

static void act(sim_t *sim, const sclass_action_t *action)
{
	sim_job_t *job =
		action->job.job_id ? sim_job(sim, action->job.job_id) : NULL;

	sim->must_pass |= action->kind == SCLASS_WAKE;
	sim->must_cycle |= action->kind == SCLASS_REQUEST_CYCLE;
	if (!job)
		return;
	if (action->kind == SCLASS_STORE_REASON)
		note_reason(sim, job, action->reason.why);
	if (action->kind == SCLASS_SET_ASIDE)
		set_timer(sim, job, sim->now + action->seconds);
	if (action->kind != SCLASS_CLAIM)
		return;
	job->has_claimed = true;
	backlog_look_past(sim, job);
	for (int i = 0; i < action->victim_count; i++)
		signal_victim(sim, sim_job(sim, action->victims[i]),
			      action->job.job_id);
}

void sim_carry_out(sim_t *sim)
{
	const sclass_action_t *action;

	while ((action = sclass_sched_next_action(sim->sched)))
		act(sim, action);
}

static void run_cycle(sim_t *sim)
{
	sim->steps += 8 * (sim->running_jobs + sim->shown.count);
	report_saves(sim);
	sim->must_cycle = sclass_sched_cycle(sim->sched, sim_stamp(sim),
					     &(sclass_cycle_t){ 0 });
	sim_carry_out(sim);
	sim->cycle_at =
		MIN(MAX(sclass_sched_next_deadline(sim->sched), sim->now + 1),
		    NEVER);
}

/* Jobs with room start first, which spares the cycle a search for each. */
static void settle(sim_t *sim)
{
	for (int round = 0; round < MOST_ROUNDS; round++) {
		if (sim->must_pass)
			sim_pass(sim);
		if (sim->must_cycle || sclass_sched_needs_cycle(sim->sched))
			run_cycle(sim);
		if (!sim->must_pass && !sim->must_cycle)
			return;
	}
	sim->cycle_at = sim->now + 1;
}

static void resume(sim_t *sim, sim_job_t *job, const model_past_t *past)
{
	run_t run = { .job = (int) sim_id(sim, job) - 1,
		      .queue = job->spec->request->queues[0],
		      .pending_since = past->started_at,
		      .start = past->started_at,
		      .end = NEVER };

	job->is_leaving = past->is_leaving;
	job->limit_at = MAX(past->ends_at, sim->now);
	job->ends_at = past->is_leaving ? NEVER : job->limit_at;
	job->saved_at = past->saved_at;
	begin_run(sim, job, &run, past->holdings.items, past->holdings.count);
}

static void arrive(sim_t *sim, sim_job_t *job)
{
	const model_job_t *spec = &sim->model->jobs.items[job - sim->jobs];
	const model_past_t *past = spec->past;

	job->spec = spec;
	if (past)
		job->place = past->place;
	job->place.class = spec->request->class;
	job->place.job_id = sim_id(sim, job);
	job->priority = past ? past->priority : UINT32_MAX - sim_id(sim, job);
	job->pending_since = sim->now;
	job->work_left = spec->seconds;
	job->due_at = NEVER;
	sim->has_time_limits |= spec->time_limit < NEVER;
	if (past && past->holdings.count)
		resume(sim, job, past);
	else if (!job->awaited && !sim_request(sim, job)->is_impossible)
		become_eligible(sim, job);
}

static void on_timer(sim_t *sim, sim_job_t *job)
{
	job->due_at = NEVER;
	if (job->state == SIM_PENDING) {
		sim->must_cycle = true; /* it was set aside */
	} else if (job->state != SIM_RUNNING) {
		become_eligible(sim, job);
	} else if (MIN(job->ends_at, job->limit_at) <= sim->now) {
		end_run(sim, job);
	} else {
		set_run_timer(sim, job);
		tell_running(sim, job);
	}
}

static int64_t next_moment(const sim_t *sim, int arrived)
{
	const model_t *model = sim->model;
	int64_t next = MIN(timers_next(&sim->timers), sim->cycle_at);

	/* A patient job may take the moment of a save. */
	if (sim->cycle_at < NEVER)
		next = MIN(next, timers_next(&sim->saves));
	if (arrived < model->jobs.count)
		next = MIN(next, model->jobs.items[arrived].submit);
	for (int i = 0; i < model->reservations.count; i++)
		if (model->reservations.items[i].end > sim->now)
			next = MIN(next, model->reservations.items[i].end);
	return next;
}

static void play(sim_t *sim)
{
	const model_t *model = sim->model;
	const sim_options_t *options = sim->options;
	int arrived = 0;

	while ((sim->now = next_moment(sim, arrived)) < NEVER) {
		while (timers_next(&sim->timers) == sim->now) {
			sim_timer_t timer = timers_take(&sim->timers);

			if (timer.job->due_at == timer.time)
				on_timer(sim, timer.job);
		}
		while (arrived < model->jobs.count &&
		       model->jobs.items[arrived].submit == sim->now)
			arrive(sim, &sim->jobs[arrived++]);
		sim->must_pass |= model->reservations.count;
		sim->must_cycle |=
			model->reservations.count || sim->cycle_at < NEVER;
		settle(sim);
		if (options->goes_on &&
		    !options->goes_on(options->arg, &sim->runs, sim->steps))
			return;
	}
}

runs_t sim_play(const model_t *model, const sim_options_t *options)
{
	sim_t sim = { .model = model,
		      .options = options,
		      .releases = 1,
		      .cycle_at = NEVER };

	sim_set_up(&sim);
	play(&sim);
	sim_tear_down(&sim);
	return sim.runs;
}
