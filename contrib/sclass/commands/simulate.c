/* sclass simulate: a site's history, or a trace, played under sclass. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "contrib/sclass/command.h"
#include "contrib/sclass/history/cells.h"
#include "contrib/sclass/history/live.h"
#include "contrib/sclass/history/records.h"
#include "contrib/sclass/history/sinfo.h"
#include "contrib/sclass/history/trace.h"
#include "contrib/sclass/output/text.h"
#include "contrib/sclass/reports/outcome_plot.h"
#include "contrib/sclass/reports/outcome_table.h"
#include "contrib/sclass/reports/selection.h"
#include "contrib/sclass/simulator/simulator.h"

#define DEFAULT_START "now-30days"
#define MOST_CONFIGS 32

/* Seconds between two reports of progress. */
#define PROGRESS_INTERVAL 2

enum {
	OPTION_TRACE = OPTION_ME + 1,
	OPTION_SACCT,
	OPTION_NODES,
	OPTION_SINFO,
	OPTION_CONFIG,
	OPTION_MAP,
	OPTION_GRACE,
	OPTION_DELAY,
	OPTION_YOUNGEST,
	OPTION_BY,
	OPTION_PLOT,
};

typedef struct {
	const char *trace, *sacct, *sinfo, *plot;
	selection_t window;
	const char *paths[MOST_CONFIGS];
	int path_count;
	int64_t nodes, grace, requeue_delay;
	bool has_youngest_first;
	mapping_t mapping;
	outcome_keys_t keys;
	output_t output;
} arguments_t;

typedef struct {
	const model_t *model;
	const char *label;
	time_t shown_at;
	int seen; /* of the runs */
	bool *has_started; /* by job */
	int started;
	bool is_on_screen;
} progress_t;

static bool show_progress(void *arg, const runs_t *runs, int64_t steps)
{
	progress_t *progress = arg;

	(void) steps;
	if (time(NULL) - progress->shown_at < PROGRESS_INTERVAL)
		return true;
	for (; progress->seen < runs->count; progress->seen++) {
		bool *has =
			&progress->has_started[runs->items[progress->seen].job];

		progress->started += !*has;
		*has = true;
	}
	progress->is_on_screen = isatty(STDERR_FILENO);
	progress->shown_at = time(NULL);
	fprintf(stderr, "%s: %d of %d jobs have started%c", progress->label,
		progress->started, progress->model->jobs.count,
		progress->is_on_screen ? '\r' : '\n');
	return true;
}

static outcome_t play(const model_t *model, const arguments_t *arguments,
		      const sclass_config_t *config, outcome_t outcome)
{
	progress_t progress = {
		.model = model,
		.label = outcome.label,
		.shown_at = time(NULL),
		.has_started = must_allocate(model->jobs.count, sizeof(bool)),
	};
	sim_options_t options = {
		.config = config,
		.requeue_delay = arguments->requeue_delay,
		.is_youngest_first = strcmp(outcome.policy, "sclass") != 0,
		.goes_on = show_progress,
		.arg = &progress,
	};

	outcome.restart_cost = sclass_config_restart_cost(config);
	outcome.runs = sim_play(model, &options);
	if (progress.is_on_screen)
		fputs("\033[K", stderr);
	free(progress.has_started);
	return outcome;
}

static outcome_t outcome_named(const char *policy, const char *path)
{
	bool is_own = !strcmp(policy, "sclass");

	return (outcome_t){ .policy = policy,
			    .config = path,
			    .label = text_harmless(is_own && path ? path :
								    policy) };
}

static FILE *open_plot(const char *path)
{
	FILE *file = path ? fopen(path, "w") : NULL;

	if (path && !file)
		command_exit(STATUS_FAILED, "cannot write %s: %s", path,
			     strerror(errno));
	return file;
}

/* Over one time for all, or a single late job would decide the comparison. */
static void set_use_until(outcome_t *outcomes, int count)
{
	int64_t until = NEVER;

	for (int i = 0; i < count; i++)
		if (outcomes[i].runs.count)
			until = MIN(until, outcome_end(&outcomes[i]));
	for (int i = 0; i < count; i++)
		outcomes[i].use_until = until;
}

static void compare(history_t *history, const arguments_t *arguments,
		    sclass_config_t *const *configs, int config_count)
{
	const model_t *model = &history->model;
	FILE *plot = open_plot(arguments->plot);
	outcome_t outcomes[MOST_CONFIGS + 2];
	int count = 0;

	if (history->recorded.count) {
		outcomes[count] = outcome_named("recorded", NULL);
		outcomes[count].restart_cost =
			sclass_config_restart_cost(*configs);
		outcomes[count++].runs = history->recorded;
	}
	if (arguments->has_youngest_first)
		outcomes[count++] = play(
			model, arguments, *configs,
			outcome_named("youngest-first", *arguments->paths));
	for (int i = 0; i < config_count; i++)
		outcomes[count++] =
			play(model, arguments, configs[i],
			     outcome_named("sclass", arguments->paths[i]));
	set_use_until(outcomes, count);
	if (plot) {
		outcome_plot(plot, model, outcomes, count);
		if (fclose(plot))
			command_exit(STATUS_FAILED, "cannot write %s: %s",
				     arguments->plot, strerror(errno));
	}
	outcome_show(history, outcomes, count, arguments->keys,
		     &arguments->output);
	for (int i = 0; i < count; i++) {
		free(outcomes[i].label);
		if (outcomes[i].runs.items != history->recorded.items)
			free(outcomes[i].runs.items);
	}
}

static void read_file(history_t *history, arguments_t *arguments,
		      const char *path)
{
	sclass_error_t err;
	char *text = rows_load(path, &err);
	int failure = -1;

	if (text && path == arguments->sinfo)
		failure = sinfo_read(history, text, &err);
	else if (text && path == arguments->sacct)
		failure = sacct_read(history, text, &arguments->mapping, &err);
	else if (text)
		failure = trace_read(history, text, arguments->mapping.config,
				     &err);
	free(text);
	if (failure)
		command_exit(STATUS_FAILED, "%s: %s", path, err.text);
}

static void need_jobs(const history_t *history, const mapping_t *mapping)
{
	for (int i = 0; i < mapping->rules.count; i++)
		if (!mapping->rules.items[i].is_used)
			command_fail(STATUS_OK,
				     "warning: --map: no job goes by '%s'",
				     mapping->rules.items[i].name);
	for (gap_t gap = 0; !history->model.jobs.count && gap < GAP_COUNT;
	     gap++)
		if (history->gaps[gap])
			command_exit(STATUS_FAILED, "no job to play: %lld %s",
				     (long long) history->gaps[gap],
				     history_gap_text(gap));
	if (!history->model.jobs.count)
		command_exit(STATUS_FAILED, "the history has no job");
}

static void warn_without_gpus(const model_t *model)
{
	for (int i = 0; i < model->requests.count; i++)
		if (model_gpus(model->requests.items[i]))
			return;
	command_fail(
		STATUS_OK,
		"warning: no job has a GPU; the accounting has them only with AccountingStorageTRES=gres/gpu");
}

static void load(history_t *history, arguments_t *arguments,
		 const cluster_t *cluster)
{
	const char *file =
		arguments->trace ? arguments->trace : arguments->sacct;

	if (arguments->nodes)
		history_add_plain_nodes(history, (int) arguments->nodes);
	else if (arguments->sinfo)
		read_file(history, arguments, arguments->sinfo);
	else
		live_add_site(history, cluster);
	if (file) {
		read_file(history, arguments, file);
	} else {
		selection_t *window = &arguments->window;

		if (!window->start_text)
			window->start_text = DEFAULT_START;
		selection_read_window(window);
		live_add_jobs(history, cluster, window->start, window->end,
			      &arguments->mapping);
	}
	need_jobs(history, &arguments->mapping);
	warn_without_gpus(&history->model);
	for (int i = 0; i < history->model.jobs.count; i++)
		history->model.jobs.items[i].grace = (int32_t) arguments->grace;
}

/* Where slurmctld takes a missing file for the defaults, it is a slip here. */
static sclass_config_t *read_config(const char *path)
{
	sclass_error_t err;

	if (path && access(path, R_OK))
		command_exit(STATUS_FAILED, "%s: %s", path, strerror(errno));

	sclass_config_t *config = sclass_config_read(path, &err);

	if (!config)
		command_exit(STATUS_FAILED, "%s", err.text);
	return config;
}

static void simulate(arguments_t *arguments)
{
	bool is_live = !(arguments->nodes || arguments->sinfo) ||
		       !(arguments->trace || arguments->sacct);
	int count = arguments->path_count;
	sclass_config_t *configs[MOST_CONFIGS] = { 0 };
	history_t history = { 0 };
	cluster_t cluster = { 0 };

	for (int i = 0; i < count; i++)
		configs[i] = read_config(arguments->paths[i]);
	if (is_live)
		cluster_load(&cluster);
	if (!count)
		configs[count++] = is_live ? cluster.config : read_config(NULL);
	arguments->mapping.config = *configs;
	load(&history, arguments, &cluster);
	compare(&history, arguments, configs, count);
	history_destroy(&history);
	for (int i = 0; i < count; i++)
		if (configs[i] != cluster.config)
			sclass_config_destroy(configs[i]);
	if (is_live)
		cluster_destroy(&cluster);
}

static outcome_keys_t read_keys(const char *list)
{
	for (const char *at = list; at; at = text_list_next(at))
		if (!text_list_has("queue,class,user", at))
			command_exit(
				STATUS_USAGE,
				"cannot group by '%.*s'; --by takes queue, class and user",
				(int) strcspn(at, ","), at);
	return (outcome_keys_t){ text_list_has(list, "queue"),
				 text_list_has(list, "class"),
				 text_list_has(list, "user") };
}

static void take_option(arguments_t *arguments, int option)
{
	sclass_error_t err;

	switch (option) {
	case OPTION_TRACE:
		arguments->trace = optarg;
		break;
	case OPTION_SACCT:
		arguments->sacct = optarg;
		break;
	case OPTION_SINFO:
		arguments->sinfo = optarg;
		break;
	case 'S':
	case 'E':
		selection_option(&arguments->window, option, optarg);
		break;
	case OPTION_PLOT:
		arguments->plot = optarg;
		break;
	case OPTION_NODES:
		arguments->nodes =
			command_number("--nodes", optarg, 1, MODEL_MAX_NODES);
		break;
	case OPTION_GRACE:
		arguments->grace =
			command_number("--grace", optarg, 0, LONGEST_SECONDS);
		break;
	case OPTION_DELAY:
		arguments->requeue_delay = command_number(
			"--requeue-delay", optarg, 0, LONGEST_SECONDS);
		break;
	case OPTION_CONFIG:
		if (arguments->path_count == MOST_CONFIGS)
			command_exit(STATUS_USAGE, "--config: more than %d",
				     MOST_CONFIGS);
		arguments->paths[arguments->path_count++] = optarg;
		break;
	case OPTION_MAP:
		if (mapping_add(&arguments->mapping, optarg, &err))
			command_exit(STATUS_USAGE, "--map=%s: %s", optarg,
				     err.text);
		break;
	case OPTION_YOUNGEST:
		arguments->has_youngest_first = true;
		break;
	case OPTION_BY:
		arguments->keys = read_keys(optarg);
		break;
	default:
		output_option(&arguments->output, option);
	}
}

static const char *find_conflict(const arguments_t *arguments)
{
	if (arguments->trace && arguments->sacct)
		return "give --trace or --sacct, not both";
	if (arguments->nodes && arguments->sinfo)
		return "give --nodes or --sinfo, not both";
	if ((arguments->trace || arguments->sacct) &&
	    (arguments->window.start_text || arguments->window.end_text))
		return "--start and --end are for slurmdbd; a file is played whole";
	if (arguments->trace && arguments->mapping.rules.count)
		return "--map is for the accounting; a trace names its classes";
	return NULL;
}

static status_t run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "start", required_argument, NULL, 'S' },
		{ "end", required_argument, NULL, 'E' },
		{ "trace", required_argument, NULL, OPTION_TRACE },
		{ "sacct", required_argument, NULL, OPTION_SACCT },
		{ "nodes", required_argument, NULL, OPTION_NODES },
		{ "sinfo", required_argument, NULL, OPTION_SINFO },
		{ "config", required_argument, NULL, OPTION_CONFIG },
		{ "map", required_argument, NULL, OPTION_MAP },
		{ "grace", required_argument, NULL, OPTION_GRACE },
		{ "requeue-delay", required_argument, NULL, OPTION_DELAY },
		{ "youngest-first", no_argument, NULL, OPTION_YOUNGEST },
		{ "by", required_argument, NULL, OPTION_BY },
		{ "plot", required_argument, NULL, OPTION_PLOT },
		OUTPUT_OPTIONS,
		{ 0 },
	};
	arguments_t arguments = { .requeue_delay = DEFAULT_REQUEUE_DELAY,
				  .keys = { .queue = true, .class = true } };
	int option;

	while ((option = command_next_option(&simulate_command, argc, argv,
					     options, 0)) != -1)
		take_option(&arguments, option);
	if (find_conflict(&arguments))
		command_exit(STATUS_USAGE, "%s", find_conflict(&arguments));
	simulate(&arguments);
	mapping_destroy(&arguments.mapping);
	return STATUS_OK;
}

const command_t simulate_command = {
	.name = "simulate",
	.summary =
		"what sclass would make of this cluster's history, or of a trace",
	.help = "Usage: sclass simulate [OPTION]...\n"
		"Play past jobs with sclass's own scheduler, and sum their waits and lost work.\n"
		"It changes nothing, and sclass need not be switched on.\n"
		"\n"
		"The jobs, by default from slurmdbd:\n"
		"  -S, --start TIME        from this time (" DEFAULT_START ")\n"
		"  -E, --end TIME          up to this time (now)\n"
		"      --sacct FILE        from the saved output of sacct -P\n"
		"      --map NAME=CLASS    the class of a QOS or partition; also NAME=QUEUE/CLASS\n"
		"      --trace FILE        from CSV: submit, seconds, gpus, class, and optionally\n"
		"                          queue, user, time_limit, save_every, reports_saves\n"
		"The nodes, by default this cluster's:\n"
		"      --nodes N           so many with 8 GPUs each\n"
		"      --sinfo FILE        from the saved output of sinfo -N -o '%N|%P|%c|%m|%G'\n"
		"The policy:\n"
		"      --config FILE       an sclass.conf to try; repeat it to compare\n"
		"      --youngest-first    also with victims chosen by their age alone\n"
		"      --grace SECONDS     for each victim (0)\n"
		"      --requeue-delay SECONDS  until a victim may start again (120)\n"
		"The result:\n"
		"      --by KEYS           any of queue, class and user (queue,class)\n"
		"      --plot FILE         draw it over time, as SVG\n" OUTPUT_HELP
		"\n"
		"Examples:\n"
		"  sclass simulate --start now-7days --map urgent=high,scavenger=low\n"
		"  sclass simulate --trace jobs.csv --nodes 16 --config a.conf --config b.conf\n",
	.run = run,
};
