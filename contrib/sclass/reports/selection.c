/* The options by which `usage` and `preemptions` choose runs. */
#include "contrib/sclass/reports/selection.h"

#include <string.h>
#include <unistd.h>

#include "contrib/sclass/output/text.h"
#include "contrib/sclass/slurm/api.h"

void selection_option(selection_t *selection, int option, const char *value)
{
	if (option == 'S')
		selection->start_text = value;
	else if (option == 'E')
		selection->end_text = value;
	else if (option == 'p')
		selection->queues = value;
	else if (option == 'A')
		selection->accounts = value;
	else if (option == 'u')
		user_set_add_list(&selection->users, value);
	else if (option == OPTION_ME)
		user_set_add(&selection->users, getuid());
}

static time_t read_time(const char *option, const char *text,
			const char *otherwise)
{
	time_t time = api_parse_time(text ? text : otherwise);

	if (time < 0)
		command_exit(
			STATUS_USAGE,
			"%s: '%s' is no time; try 2025-01-31, 2025-01-31T09:30 or now-7days",
			option, text ? text : otherwise);
	return time;
}

void selection_read_window(selection_t *selection)
{
	selection->start = read_time("--start", selection->start_text, "today");
	selection->end = read_time("--end", selection->end_text, "now");

	/* The end is not part of the window, and this second should be. */
	if (selection->end >= time(NULL))
		selection->end = time(NULL) + 1;
	if (selection->start >= selection->end)
		command_exit(STATUS_USAGE,
			     "the start, %s, is not before the end, %s",
			     text_time(selection->start).text,
			     text_time(selection->end).text);
}

/* Whether `name` is the first item of a list. */
static bool is_queue(const char *name, const char *item)
{
	return name && text_list_has(name, item);
}

/* To Slurm, the case of an account's name makes no difference. */
static bool is_account(const char *name, const char *item)
{
	size_t length = strcspn(item, ",");

	return name && !strncasecmp(name, item, length) && !name[length];
}

static bool lists(const char *list, const char *name,
		  bool (*is_it)(const char *name, const char *item))
{
	for (const char *item = list; item; item = text_list_next(item))
		if (is_it(name, item))
			return true;
	return !list;
}

bool selection_has(const selection_t *selection, const slurmdb_job_rec_t *run)
{
	return lists(selection->queues, run->partition, is_queue) &&
	       lists(selection->accounts, run->account, is_account);
}

/* A run that ends just as the window opens has no other window to count in. */
bool selection_has_preemption(const selection_t *selection,
			      const slurmdb_job_rec_t *run)
{
	return accounting_was_preempted(run) && run->end >= selection->start &&
	       run->end < selection->end;
}

static bool is_in_a_run(slurmdb_job_rec_t **runs, selection_t one)
{
	for (; *runs; runs++)
		if (selection_has(&one, *runs))
			return true;
	return false;
}

static bool account_exists(accounting_t *accounting, const char *name)
{
	for (slurmdb_assoc_rec_t **association =
		     accounting_associations(accounting);
	     *association; association++)
		if (is_account((*association)->acct, name))
			return true;
	return false;
}

void selection_check_names(const selection_t *selection,
			   const cluster_t *cluster, accounting_t *accounting,
			   slurmdb_job_rec_t **runs)
{
	for (const char *at = selection->queues; at; at = text_list_next(at)) {
		char *name = must(strndup(at, strcspn(at, ",")));

		if (!is_in_a_run(runs, (selection_t){ .queues = name }))
			cluster_need_named_queues(cluster, name);
		free(name);
	}
	for (const char *at = selection->accounts; at;
	     at = text_list_next(at)) {
		char *name = must(strndup(at, strcspn(at, ",")));

		if (!is_in_a_run(runs, (selection_t){ .accounts = name }) &&
		    !account_exists(accounting, name))
			command_exit(STATUS_NOT_FOUND,
				     "no account '%s' that you may see", name);
		free(name);
	}
}
