/* Gauges in Prometheus's text format. Each name gets the prefix "sclass_". */
#ifndef SCLASS_PROMETHEUS_H
#define SCLASS_PROMETHEUS_H

typedef struct {
	const char *key;
	const char *value; /* any text; with NULL the label is left out */
} label_t;

#define LABELS(...) ((const label_t[]){ __VA_ARGS__, { 0 } })

/* Begins a gauge. `name` must last until the next. */
void gauge_begin(const char *name, const char *help);

/* `labels` may be NULL. A negative number is unknown, and is left out. */
void gauge_sample(const label_t *labels, double number);

/* Both, for a gauge without labels. */
void gauge_print(const char *name, const char *help, double number);

#endif
