/* Gauges in Prometheus's text format. */
#include "contrib/sclass/output/prometheus.h"

#include <stdio.h>

#include "contrib/sclass/output/text.h"

static const char *current;

void gauge_begin(const char *name, const char *help)
{
	current = name;
	printf("# HELP sclass_%s %s\n# TYPE sclass_%s gauge\n", name, help,
	       name);
}

static void print_label(const label_t *label)
{
	char *harmless = text_harmless(label->value);

	printf("%s=\"", label->key);
	for (const char *at = harmless; *at; at++) {
		if (*at == '"' || *at == '\\')
			putchar('\\');
		putchar(*at);
	}
	putchar('"');
	free(harmless);
}

void gauge_sample(const label_t *labels, double number)
{
	int count = 0;

	if (number < 0)
		return;
	printf("sclass_%s", current);
	for (; labels && labels->key; labels++) {
		if (!labels->value)
			continue;
		putchar(count++ ? ',' : '{');
		print_label(labels);
	}
	printf("%s %.15g\n", count ? "}" : "", number);
}

void gauge_print(const char *name, const char *help, double number)
{
	gauge_begin(name, help);
	gauge_sample(NULL, number);
}
