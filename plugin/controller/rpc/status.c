/*
 * "status": health, the controls and the settings in force, as entries
 * (sclass/entry.h). The settings follow the entry "settings", to the end.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/controller/agent.h"
#include "plugin/controller/controls/store.h"
#include "plugin/controller/health.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/rpc/rpc.h"
#include "plugin/controller/scheduler.h"
#include "plugin/controller/settings.h"
#include "sclass/entry.h"

static const slurmctld_lock_t locks = {
	.conf = READ_LOCK,
	.job = READ_LOCK,
	.node = READ_LOCK,
	.part = READ_LOCK,
};

typedef struct {
	rpc_call_t *call;
	uint16_t hidden; /* PrivateData, as it applies to the caller */
	char *end; /* of the call's text */
} answer_t;

static bool is_hidden(const answer_t *answer, const char *line, size_t length)
{
	static const char key[] = "ueue=";
	int64_t owner = sclass_entry_number(line, "owner", UINT32_MAX);

	if (owner >= 0)
		return answer->hidden & PRIVATE_DATA_JOBS &&
		       owner != answer->call->uid;
	return answer->hidden & PRIVATE_DATA_PARTITIONS &&
	       memmem(line, length, key, strlen(key));
}

static void add_lines(answer_t *answer, const char *text)
{
	for (const char *at = text; at && *at; at = sclass_entry_next(at)) {
		int length = (int) strcspn(at, "\n");

		if (!is_hidden(answer, at, length))
			xstrfmtcatat(answer->call->text, &answer->end, "%.*s\n",
				     length, at);
	}
}

static char *describe_health(void)
{
	const sclass_sched_t *sched = scheduler_get();
	cycle_health_t cycle = health_of_cycles();
	char *text = xstrdup_printf("cycle age=%" PRId64 " duration=%" PRId64
				    " longest=%" PRId64 "\n",
				    cycle.age, cycle.duration, cycle.longest);

	for (int i = 0; sched && i < queue_count(); i++) {
		int64_t at =
			queue_at(i) ? sclass_sched_oldest_claim(sched, i) : 0;

		if (at)
			xstrfmtcat(text, "claim at=%" PRId64 " queue=%s\n", at,
				   queue_at(i)->name);
	}
	return text;
}

static void add_error(answer_t *answer, const char *word,
		      const sclass_error_t *err)
{
	if (*err->text)
		xstrfmtcatat(answer->call->text, &answer->end, "%s text=%.*s\n",
			     word, (int) strcspn(err->text, "\n"), err->text);
}

static void add_settings(answer_t *answer, const char *in_force)
{
	settings_file_t file = settings_compare(in_force);

	add_lines(answer, file.differs ? "differs" : NULL);
	add_error(answer, "bad", &file.error);
	add_error(answer, "rejected", &file.rejection);
	add_lines(answer, "settings");
	add_lines(answer, in_force);
}

sclass_outcome_t rpc_status(rpc_call_t *call)
{
	bool is_operator = validate_operator(call->uid);
	answer_t answer = { .call = call };
	sclass_outcome_t outcome = SCLASS_DONE;
	char *health, *controls, *settings;

	agent_await_reload();
	lock_slurmctld(locks);
	answer.hidden = is_operator ? 0 : slurm_conf.private_data;
	health = describe_health();
	controls = sclass_controls_format(store_controls());
	settings = sclass_config_format(queues_config());
	unlock_slurmctld(locks);

	if (controls && settings) {
		add_lines(&answer, is_operator ? "operator" : NULL);
		add_lines(&answer, health);
		add_lines(&answer, controls);
		add_settings(&answer, settings);
	} else {
		outcome = rpc_answer(call, SCLASS_FAILED,
				     "slurmctld is out of memory");
	}
	xfree(health);
	free(controls);
	free(settings);
	return outcome;
}
