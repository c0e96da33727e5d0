/* Random scripts: a small cluster that is kept a little overfull. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/sched/script.h"

#define JOBS 100

/* A job is ended, if it has not ended by itself, so many jobs later. */
#define WINDOW 24

typedef struct {
	uint64_t state;
	script_t script;
	int node_count;
	char line[256];
	int length;
} draw_t;

static int below(draw_t *draw, int limit)
{
	draw->state = sclass_hash(draw->state, 1);
	return (int) ((draw->state >> 16) % (uint64_t) limit);
}

static bool one_in(draw_t *draw, int count)
{
	return !below(draw, count);
}

__attribute__((format(printf, 2, 3))) static void say(draw_t *draw,
						      const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	draw->length +=
		vsnprintf(draw->line + draw->length,
			  sizeof(draw->line) - draw->length, format, arguments);
	va_end(arguments);
}

static void end_line(draw_t *draw)
{
	SCLASS_APPEND(draw->script,
		      sclass_copy(draw->line, draw->length + 1, 1));
	draw->length = 0;
}

static void end_action(draw_t *draw)
{
	if (one_in(draw, 4))
		say(draw, " &");
	end_line(draw);
}

static void say_nodes(draw_t *draw)
{
	int nodes = 1 + below(draw, (1 << draw->node_count) - 1);

	say(draw, " on=");
	FOR_EACH_BIT (node, nodes)
		say(draw, "%c", 'a' + node);
}

static void draw_settings(draw_t *draw)
{
	static const char *const lines[] = {
		"Queue=main,other GPUs",
		"Queue=main,shared GPUs",
		"Queue=main Class=high GPUs",
		"Queue=main,other Class=medium GPUs",
		"Class=medium Patience",
		"Class=high Patience",
	};

	for (size_t i = 0; i < sizeof(lines) / sizeof(*lines); i++) {
		if (!one_in(draw, 6))
			continue;
		say(draw, "config %s=%d", lines[i], 4 + below(draw, 12));
		end_line(draw);
	}
}

static void draw_cluster(draw_t *draw)
{
	static const char *const queues[] = { "main", "other", "shared",
					      "cluster" };

	draw->node_count = 1 + below(draw, 5);
	say(draw, "nodes");
	for (int i = 0; i < draw->node_count; i++)
		say(draw, " %d", one_in(draw, 5) ? 4 : 8);
	end_line(draw);
	for (int i = 0; i < 4; i++) {
		say(draw, "queue %s", queues[i]);
		if (one_in(draw, i < 2 ? 2 : 5))
			say_nodes(draw);
		if (one_in(draw, 4))
			say(draw, " quota=%d", 4 + below(draw, 16));
		end_line(draw);
	}
	for (sclass_class_t class = 1; class < SCLASS_HIGH; class ++) {
		say(draw, "grace %s %d", sclass_class_name(class),
		    one_in(draw, 3) ? 0 : below(draw, 8));
		end_line(draw);
	}
	draw_settings(draw);
	say(draw, "limit user=1 gpus=%d",
	    one_in(draw, 2) ? 0 : 4 + below(draw, 12));
	end_line(draw);
	say(draw, "set delay=%d", one_in(draw, 2) ? 0 : below(draw, 6));
	say(draw, " licenses=%d", 1 + below(draw, 4));
	say(draw, " epilog=%d", one_in(draw, 4));
	if (one_in(draw, 6))
		say(draw, " budget=%d", 4 + below(draw, 40));
	end_line(draw);
}

static void draw_job(draw_t *draw, int number)
{
	static const char *const bases[] = { "main",  "main",  "main",
					     "other", "other", "main,other" };
	static const int sizes[] = { 1, 1, 1, 2, 2, 3, 4, 4, 6, 8, 8 };
	sclass_class_t class = one_in(draw, 4) ? 1 + below(draw, 3) :
						 SCLASS_LOW + below(draw, 3);

	say(draw, "submit J%d %s", number, sclass_class_name(class));
	say(draw, " %d", sizes[below(draw, sizeof(sizes) / sizeof(*sizes))]);
	if (class >= SCLASS_LOW)
		say(draw, " in=%s",
		    bases[below(draw, sizeof(bases) / sizeof(*bases))]);
	else
		say(draw, " in=%s",
		    class > SCLASS_SHARED_CLUSTER ? "shared" : "cluster");
	say(draw, " for=%d", 1 + below(draw, class == SCLASS_HIGH ? 6 : 20));
	if (one_in(draw, 5))
		say(draw, " nodes=%d", 2 + below(draw, 2));
	if (one_in(draw, 8))
		say_nodes(draw);
	if (one_in(draw, 2))
		say(draw, " user=%d", 1 + below(draw, 2));
	if (one_in(draw, 3))
		say(draw, " saves=%d", 1 + below(draw, 4));
	if (one_in(draw, 8))
		say(draw, " licenses=%d", 1 + below(draw, 2));
	if (one_in(draw, 16))
		say(draw, " exclusive");
	if (one_in(draw, 20))
		say(draw, " within=%d", below(draw, 15));
	end_action(draw);
}

static void draw_trouble(draw_t *draw, int jobs)
{
	static const char *const verbs[] = { "end", "hold", "release",
					     "release", "requeue" };
	int job = jobs - below(draw, 8), kind = below(draw, 10);
	int node = 'a' + below(draw, draw->node_count);

	if (kind < 5)
		say(draw, "%s J%d", verbs[kind], job);
	else if (kind == 5)
		say(draw, "resize J%d gpus=%d", job, 1 + below(draw, 8));
	else if (kind == 6)
		say(draw, one_in(draw, 2) ? "restart" : "wait 3");
	else
		say(draw, "%s %c", kind == 7 ? "down" : "up", node);
	end_action(draw);
}

static void draw_control(draw_t *draw, int jobs)
{
	static const char *const verbs[] = { "promote", "protect", "unprotect",
					     "save", "save" };
	int kind = below(draw, 8);

	if (kind < 5)
		say(draw, "%s J%d", verbs[kind], jobs - below(draw, 8));
	else if (kind == 5)
		say(draw, "pause %s", one_in(draw, 2) ? "main" : "shared");
	else
		say(draw, "resume main,shared");
	end_action(draw);
}

script_t script_draw(uint64_t seed)
{
	draw_t draw = { .state = sclass_hash(seed, seed) };

	draw_cluster(&draw);
	for (int job = 1; job <= JOBS; job++) {
		draw_job(&draw, job);
		if (job > WINDOW) {
			say(&draw, "end J%d &", job - WINDOW);
			end_line(&draw);
		}
		if (one_in(&draw, 4))
			draw_trouble(&draw, job);
		if (one_in(&draw, 6))
			draw_control(&draw, job);
		if (below(&draw, 1 + draw.node_count) < 2) {
			say(&draw, "wait 1");
			end_action(&draw);
		}
	}
	return draw.script;
}
