/* Waits, work lost and the use of GPUs over time, as SVG. */
#include "contrib/sclass/reports/outcome_plot.h"

#include <string.h>
#include <sys/param.h>

#include "contrib/sclass/output/text.h"

#define BINS 120
#define HOUR 3600.0

/* Pixels. */
#define LEFT 70
#define PLOT_WIDTH 720
#define PLOT_HEIGHT 110
#define PANEL_HEIGHT 160
#define LEGEND_HEIGHT 18

/* The panels after those of the waits, which go by class. */
enum {
	PANEL_LOST = SCLASS_CLASS_COUNT,
	PANEL_USE,
	PANEL_COUNT,
};

typedef struct {
	double values[PANEL_COUNT][BINS];
	int samples[PANEL_COUNT][BINS]; /* a bin without any is not drawn */
} curves_t;

typedef struct {
	FILE *file;
	int64_t start;
	double bin_seconds;
	curves_t *curves; /* by outcome */
	int count;
	int top; /* of what is drawn next */
} plot_t;

/* Okabe and Ito's, which the colour-blind can tell apart. */
static const char *colour_of(int outcome)
{
	static const char *const colours[] = { "#0072b2", "#d55e00", "#009e73",
					       "#cc79a7", "#e69f00", "#56b4e9",
					       "#000000" };

	return colours[outcome % COUNT_OF(colours)];
}

static int bin_of(const plot_t *plot, int64_t time)
{
	return (int) MIN((double) (time - plot->start) / plot->bin_seconds,
			 BINS - 1);
}

static void add_run(const plot_t *plot, const model_request_t *request,
		    const run_t *run, curves_t *curves)
{
	double gpus = (double) model_gpus(request);
	double from = (double) (run->start - plot->start) / plot->bin_seconds;
	double to = (double) (run->end - plot->start) / plot->bin_seconds;
	int first = bin_of(plot, run->start), last = bin_of(plot, run->end);

	curves->values[request->class][first] +=
		(double) (run->start - run->pending_since) / 60;
	curves->samples[request->class][first]++;
	curves->values[PANEL_LOST][last] +=
		gpus * (double) run->lost_seconds / HOUR;
	for (int bin = first; bin <= last; bin++)
		curves->values[PANEL_USE][bin] +=
			gpus * (MIN(to, bin + 1) - MAX(from, bin));
}

static void trace_curves(const plot_t *plot, const model_t *model,
			 const runs_t *runs, curves_t *curves)
{
	double gpus = (double) MAX(outcome_capacity(model, -1), 1);

	for (int i = 0; i < runs->count; i++)
		add_run(plot, model->jobs.items[runs->items[i].job].request,
			&runs->items[i], curves);
	for (int bin = 0; bin < BINS; bin++) {
		for (int class = 0; class < SCLASS_CLASS_COUNT; class ++)
			curves->values[class][bin] /=
				MAX(curves->samples[class][bin], 1);
		if (bin)
			curves->values[PANEL_LOST][bin] +=
				curves->values[PANEL_LOST][bin - 1];
		curves->values[PANEL_USE][bin] *= 100 / gpus;
		curves->samples[PANEL_LOST][bin] = 1;
		curves->samples[PANEL_USE][bin] = 1;
	}
}

static void draw_text(const plot_t *plot, int x, int y, const char *anchor,
		      const char *text)
{
	char *harmless = text_harmless(text);

	fprintf(plot->file, "<text x='%d' y='%d' text-anchor='%s'>", x, y,
		anchor);
	for (const char *at = harmless; *at; at++)
		if (strchr("<>&", *at))
			fprintf(plot->file, "&#%d;", *at);
		else
			fputc(*at, plot->file);
	fputs("</text>\n", plot->file);
	free(harmless);
}

static void draw_number(const plot_t *plot, int x, int y, const char *anchor,
			double number)
{
	char text[32];

	snprintf(text, sizeof(text), "%.10g", number);
	draw_text(plot, x, y, anchor, text);
}

/* 1, 2 or 5 times a power of ten, and no less than `least`. */
static double round_up(double least)
{
	double step = 0.001;

	for (int i = 0; step < least * 0.999999; i++)
		step *= i % 3 == 1 ? 2.5 : 2;
	return step;
}

/* -1 if the panel has no sample. */
static double highest_in(const plot_t *plot, int panel)
{
	double highest = -1;

	for (int i = 0; i < plot->count; i++)
		for (int bin = 0; bin < BINS; bin++)
			if (plot->curves[i].samples[panel][bin])
				highest =
					MAX(highest,
					    plot->curves[i].values[panel][bin]);
	return highest;
}

static bool counts_days(const plot_t *plot)
{
	return BINS * plot->bin_seconds > 72 * HOUR;
}

static void draw_axes(const plot_t *plot, int bottom, double scale)
{
	double span =
		BINS * plot->bin_seconds / HOUR / (counts_days(plot) ? 24 : 1);
	double step = round_up(span / 10);

	for (int half = 0; half <= 2; half++) {
		int y = bottom - half * PLOT_HEIGHT / 2;

		fprintf(plot->file, "<path d='M%d %dh%d' stroke='#ccc'/>\n",
			LEFT, y, PLOT_WIDTH);
		draw_number(plot, LEFT - 6, y + 4, "end", scale * half / 2);
	}
	for (int i = 0; i * step <= span; i++)
		draw_number(plot, LEFT + (int) (PLOT_WIDTH * i * step / span),
			    bottom + 15, "middle", i * step);
}

static void draw_curve(const plot_t *plot, int outcome, int panel, int bottom,
		       double scale)
{
	const curves_t *curves = &plot->curves[outcome];
	bool is_first = true;

	fprintf(plot->file, "<path fill='none' stroke='%s' d='",
		colour_of(outcome));
	for (int bin = 0; bin < BINS; bin++) {
		if (!curves->samples[panel][bin])
			continue;
		/* A line of no length shows a lone sample as a dot. */
		fprintf(plot->file, is_first ? "M%.1f %.1fh0" : "L%.1f %.1f",
			LEFT + (bin + 0.5) * PLOT_WIDTH / BINS,
			bottom - PLOT_HEIGHT * curves->values[panel][bin] /
					 scale);
		is_first = false;
	}
	fputs("'/>\n", plot->file);
}

static void draw_panel(plot_t *plot, int panel, const char *title)
{
	double highest = highest_in(plot, panel);
	double scale = round_up(highest > 0 ? highest : 1);
	int bottom = plot->top + 28 + PLOT_HEIGHT;

	if (highest < 0)
		return;
	draw_text(plot, LEFT, plot->top + 20, "start", title);
	draw_axes(plot, bottom, scale);
	for (int i = 0; i < plot->count; i++)
		draw_curve(plot, i, panel, bottom, scale);
	plot->top += PANEL_HEIGHT;
}

static void draw(plot_t *plot, const outcome_t *outcomes)
{
	int height = (plot->count + 2) * LEGEND_HEIGHT;

	for (int panel = 0; panel < PANEL_COUNT; panel++)
		height += highest_in(plot, panel) < 0 ? 0 : PANEL_HEIGHT;
	fprintf(plot->file,
		"<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12' stroke-width='1.5' stroke-linecap='round'>\n"
		"<rect width='100%%' height='100%%' fill='white'/>\n",
		LEFT + PLOT_WIDTH + 30, height);
	for (int i = 0; i < plot->count; i++) {
		plot->top += LEGEND_HEIGHT;
		fprintf(plot->file, "<path d='M%d %dh20' stroke='%s'/>\n", LEFT,
			plot->top - 4, colour_of(i));
		draw_text(plot, LEFT + 26, plot->top, "start",
			  outcomes[i].label);
	}
	for (int class = SCLASS_HIGH; class >= 0; class --) {
		char *title = text_format(
			"Mean wait before a run of class %s, in minutes",
			sclass_class_name(class));

		draw_panel(plot, class, title);
		free(title);
	}
	draw_panel(plot, PANEL_LOST, "Work lost so far, in GPU-hours");
	draw_panel(plot, PANEL_USE, "Use of GPUs, in percent");
	draw_text(plot, LEFT + PLOT_WIDTH / 2, plot->top + LEGEND_HEIGHT,
		  "middle",
		  counts_days(plot) ? "Days since the first job" :
				      "Hours since the first job");
	fputs("</svg>\n", plot->file);
}

void outcome_plot(FILE *file, const model_t *model, const outcome_t *outcomes,
		  int count)
{
	plot_t plot = { .file = file,
			.start = model->jobs.items->submit,
			.curves = must_allocate(count, sizeof(curves_t)),
			.count = count };
	int64_t end = plot.start + 1;

	for (int i = 0; i < count; i++)
		end = MAX(end, outcome_end(&outcomes[i]));
	plot.bin_seconds = (double) (end - plot.start) / BINS;
	for (int i = 0; i < count; i++)
		trace_curves(&plot, model, &outcomes[i].runs, &plot.curves[i]);
	draw(&plot, outcomes);
	free(plot.curves);
}
