/* What sclass in the controller says of itself. */
#include "contrib/sclass/slurm/status.h"

#include <stdlib.h>
#include <string.h>

#include "contrib/sclass/slurm/rpc.h"
#include "sclass/entry.h"

static void read_error(const char *entries, const char *word,
		       sclass_error_t *err)
{
	const char *entry = sclass_entry_find(entries, word);

	if (entry)
		sclass_entry_text(entry, "text", err->text, sizeof(err->text));
}

static int read_answer(controller_status_t *status, sclass_error_t *err)
{
	char *entries = status->entries;
	const char *settings = sclass_entry_find(entries, "settings");
	const char *cycle = sclass_entry_find(entries, "cycle");

	if (!settings || !cycle)
		return sclass_fail(err, "a part is missing");
	if (!(status->config =
		      sclass_config_parse(strchrnul(settings, '\n'), err)))
		return -1;
	entries[settings - entries] = '\0';
	status->is_operator = sclass_entry_find(entries, "operator");
	status->file_differs = sclass_entry_find(entries, "differs");
	read_error(entries, "bad", &status->file_error);
	read_error(entries, "rejected", &status->rejection);
	status->cycle_age = sclass_entry_number(cycle, "age", INT64_MAX);
	status->cycle_duration =
		sclass_entry_number(cycle, "duration", INT64_MAX);
	status->longest_cycle =
		sclass_entry_number(cycle, "longest", INT64_MAX);
	return sclass_controls_parse(&status->controls, entries, err);
}

void status_load(controller_status_t *status)
{
	sclass_error_t err;
	char *text;
	sclass_outcome_t outcome =
		rpc_try((const char *[]){ "status", NULL }, &text);

	*status = (controller_status_t){ .entries = text };
	if (outcome == SCLASS_DONE && !read_answer(status, &err)) {
		status->is_known = true;
		return;
	}
	/* Such as a key of a later release: the views still do what they can.
	 */
	if (outcome != SCLASS_UNANSWERED)
		command_fail(STATUS_OK,
			     "warning: cannot read the controller's status: %s",
			     outcome == SCLASS_DONE ? err.text : text);
	status_destroy(status);
}

void status_destroy(controller_status_t *status)
{
	free(status->entries);
	sclass_controls_clear(&status->controls);
	sclass_config_destroy(status->config);
	*status = (controller_status_t){ 0 };
}

int64_t status_oldest_claim(const controller_status_t *status,
			    const char *queue)
{
	char name[SCLASS_MAX_NAME + 1];

	for (const char *at = status->entries;
	     (at = sclass_entry_find(at, "claim")); at = sclass_entry_next(at))
		if (sclass_entry_text(at, "queue", name, sizeof(name)) &&
		    !strcmp(name, queue))
			return sclass_entry_number(at, "at", INT64_MAX);
	return 0;
}
