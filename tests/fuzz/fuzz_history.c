/* Fuzz the simulator's three files: what is accepted must play to its end. */
#include "contrib/sclass/history/records.h"
#include "contrib/sclass/history/rows.h"
#include "contrib/sclass/history/sinfo.h"
#include "contrib/sclass/history/trace.h"
#include "contrib/sclass/reports/outcome.h"
#include "contrib/sclass/simulator/simulator.h"
#include "plugin/config/text_file.h"
#include "tests/fuzz/fuzz.h"

static void play(const history_t *history, const sclass_config_t *config)
{
	sim_options_t options = { .config = config,
				  .requeue_delay = DEFAULT_REQUEUE_DELAY };
	outcome_t outcome = { .runs = sim_play(&history->model, &options) };
	outcome_lines_t lines = { 0 };

	for (int i = 0; i < outcome.runs.count; i++) {
		const run_t *run = &outcome.runs.items[i];

		REQUIRE(run->pending_since <= run->start &&
			run->start <= run->end && run->end < NEVER);
		REQUIRE(run->lost_seconds <= run->end - run->start);
	}
	outcome_sum(&history->model, &outcome, 0,
		    (outcome_keys_t){ true, true, true }, &lines);
	free(lines.items);
	free(outcome.runs.items);
}

/* What follows a form feed is sinfo's output. */
static void read_and_play(const char *text, bool is_trace,
			  const sclass_config_t *config)
{
	const char *nodes = strchr(text, '\f');
	char *jobs = strndup(text, strcspn(text, "\f"));
	mapping_t mapping = { .config = config };
	history_t history = { 0 };
	sclass_error_t err;

	if (!nodes)
		history_add_plain_nodes(&history, 2);
	if ((nodes && sinfo_read(&history, nodes + 1, &err)) ||
	    (is_trace ? trace_read(&history, jobs, config, &err) :
			sacct_read(&history, jobs, &mapping, &err)))
		REQUIRE(*err.text && is_plain_line(err.text));
	else
		play(&history, config);
	history_destroy(&history);
	free(jobs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	sclass_error_t err;
	sclass_config_t *config = sclass_config_read(NULL, &err);
	char *text = calloc(size + 1, 1);

	REQUIRE(config && text);
	memcpy(text, data, size);
	if ((text = sclass_text_decode(text, size, &err))) {
		read_and_play(text, true, config);
		read_and_play(text, false, config);
	}
	free(text);
	sclass_config_destroy(config);
	return 0;
}
