/* The thread that runs the cycles: each second, and soon after a change. */
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "plugin/controller/agent.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/compat/rpc.h"
#include "plugin/controller/controls/controls.h"
#include "plugin/controller/controls/store.h"
#include "plugin/controller/gate/sort.h"
#include "plugin/controller/health.h"
#include "plugin/controller/scheduler.h"
#include "plugin/controller/settings.h"
#include "plugin/controller/setup.h"
#include "plugin/controller/records/queues.h"

/* A cycle is followed by a pause this many times as long, by what it has left.
 */
static const int pause_factors[] = {
	[SCLASS_BACKLOG_NONE] = 20,
	[SCLASS_BACKLOG_CHANGES] = 4,
	[SCLASS_BACKLOG_NEW_JOBS] = 1,
};

#define LONGEST_PAUSE (250 * MILLISECOND)

/* So long after the last news, what is left gets one cycle a second. */
#define HURRY_LIFE (3 * SECOND)

/* And after so long, cycles that are this dear run every other second. */
#define QUIET_AFTER (30 * SECOND)
#define DEAR_CYCLE (25 * MILLISECOND)

/* The longest that a cycle is put off for submissions that may yet be refused.
 */
#define SUBMISSION_WAIT SECOND

const slurmctld_lock_t agent_locks = {
	.conf = READ_LOCK,
	.job = WRITE_LOCK,
	.node = WRITE_LOCK,
	.part = READ_LOCK,
	.fed = READ_LOCK,
};

static pthread_t thread;
static bool is_started, must_go_on, may_skip_tick;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static bool is_woken, must_reload, must_stop, must_schedule;

static pthread_cond_t reloaded = PTHREAD_COND_INITIALIZER;
static bool is_awaited;

static void raise_flag(bool *flag)
{
	pthread_mutex_lock(&mutex);
	if (!*flag && is_started)
		pthread_cond_signal(&changed);
	*flag = true;
	pthread_mutex_unlock(&mutex);
}

static bool lower_flag(bool *flag)
{
	bool was_raised;

	pthread_mutex_lock(&mutex);
	was_raised = *flag;
	*flag = false;
	pthread_mutex_unlock(&mutex);
	return was_raised;
}

void agent_wake(void)
{
	raise_flag(&is_woken);
}

void agent_request_pass(void)
{
	raise_flag(&must_schedule);
}

void agent_reload(void)
{
	raise_flag(&is_awaited);
	raise_flag(&must_reload);
}

void agent_await_reload(void)
{
	struct timespec soon = { time(NULL) + 2, 0 };

	pthread_mutex_lock(&mutex);
	while (is_awaited && !pthread_cond_timedwait(&reloaded, &mutex, &soon))
		;
	pthread_mutex_unlock(&mutex);
}

bool agent_is_in_charge(void)
{
	return slurmctld_config.thread_id_save &&
	       !slurmctld_config.shutdown_time;
}

/* The file is read with no lock held, so a reconfigure can come in between. */
static void lock_with_settings(void)
{
	sclass_config_t *config = NULL;
	sclass_error_t err;

	lock_slurmctld(agent_locks);
	while (lower_flag(&must_reload)) {
		unlock_slurmctld(agent_locks);
		sclass_config_destroy(config);
		config = settings_load(&err);
		lock_slurmctld(agent_locks);
	}
	if (config) {
		scheduler_forget();
		queues_set_config(config);
		queues_rebuild();
	}
	if (lower_flag(&is_awaited))
		pthread_cond_broadcast(&reloaded);
}

/* Needs the job lock, so that no job can arrive between this and the cycle. */
static bool awaits_submission(void)
{
	static int64_t since;

	if (compat_het_submission_is_open()) {
		if (!since)
			since = clock_steady();
		if (clock_steady() - since < SUBMISSION_WAIT)
			return true;
	}
	since = 0;
	return false;
}

/* Returns for how long to pause. */
static int64_t work(void)
{
	static int64_t news_at;
	sclass_backlog_t backlog = SCLASS_BACKLOG_NONE;
	bool has_deadline;
	int64_t start, began_at, held;
	bool must_save = false;

	if (!agent_is_in_charge())
		return 50 * MILLISECOND;
	lock_with_settings();
	if (awaits_submission()) {
		unlock_slurmctld(agent_locks);
		must_go_on = true;
		return 2 * MILLISECOND;
	}
	start = clock_cpu();
	began_at = clock_steady();
	if (lower_flag(&is_woken))
		news_at = clock_steady();
	if (agent_is_in_charge() && setup_is_complete() &&
	    !slurmctld_config.scheduling_disabled) {
		backlog = scheduler_run_cycle();
		controls_sweep();
		must_save = store_is_changed();
		health_note_cycle(began_at);
	}
	has_deadline =
		!scheduler_get() ||
		sclass_sched_next_deadline(scheduler_get()) <= time(NULL) + 2;
	sort_note_end();
	unlock_slurmctld(agent_locks);
	held = clock_cpu() - start;
	if (lower_flag(&must_schedule))
		schedule(false);
	if (must_save)
		(void) store_save();
	must_go_on = backlog && clock_steady() - news_at < HURRY_LIFE;
	may_skip_tick = held > DEAR_CYCLE && !has_deadline &&
			clock_steady() - news_at > QUIET_AFTER;
	return MIN(pause_factors[backlog] * held, LONGEST_PAUSE);
}

/* False if the thread is to end. */
static bool rest(int64_t at_least)
{
	int64_t now = clock_steady();
	/* Graces end on the whole seconds of Slurm's clock. */
	int64_t tick = SECOND - clock_read(CLOCK_REALTIME) % SECOND +
		       10 * MILLISECOND + may_skip_tick * SECOND;
	bool goes_on;

	pthread_mutex_lock(&mutex);
	while (!must_stop) {
		int64_t until =
			now +
			MAX(at_least,
			    is_woken || must_reload || must_go_on ? 0 : tick);
		struct timespec when = { until / SECOND,
					 until % SECOND * 1000 };

		if (clock_steady() >= until)
			break;
		pthread_cond_timedwait(&changed, &mutex, &when);
	}
	goes_on = !must_stop;
	pthread_mutex_unlock(&mutex);
	return goes_on;
}

static void *run(void *unused)
{
	while (rest(work()))
		;
	return unused;
}

int agent_start(void)
{
	pthread_condattr_t attributes;
	sigset_t all, before;
	int failure;

	compat_watch_het_submissions();
	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(&changed, &attributes);
	pthread_condattr_destroy(&attributes);

	/* Signals are for slurmctld's own threads. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	must_stop = false;
	failure = pthread_create(&thread, NULL, run, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (failure) {
		error("sclass: cannot start a thread: %s", strerror(failure));
		return SLURM_ERROR;
	}
	pthread_setname_np(thread, "sclass");
	is_started = true;
	return SLURM_SUCCESS;
}

void agent_stop(void)
{
	if (!is_started)
		return;
	raise_flag(&must_stop);
	pthread_join(thread, NULL);
	is_started = false;
}
