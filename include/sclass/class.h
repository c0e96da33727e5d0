/* The six classes, the kinds of queue, and who may preempt whom (P1). */
#ifndef SCLASS_CLASS_H
#define SCLASS_CLASS_H

#include <stdbool.h>

/* The value is the rank. */
typedef enum {
	SCLASS_NO_CLASS,
	SCLASS_SHARED_CLUSTER,
	SCLASS_SHARED_LOW,
	SCLASS_SHARED_MEDIUM,
	SCLASS_LOW,
	SCLASS_MEDIUM,
	SCLASS_HIGH,
} sclass_class_t;

#define SCLASS_CLASS_COUNT (SCLASS_HIGH + 1)

typedef enum {
	SCLASS_KIND_UNMANAGED, /* Q2 */
	SCLASS_KIND_SHARED_CLUSTER,
	SCLASS_KIND_SHARED,
	SCLASS_KIND_BASE,
	SCLASS_KIND_MIXED, /* Q3 */
} sclass_kind_t;

/* "high", "shared-low"; "none" for SCLASS_NO_CLASS. */
const char *sclass_class_name(sclass_class_t class);

/* Any letter case, - or _. SCLASS_NO_CLASS for an unknown name. */
sclass_class_t sclass_class_from_name(const char *name);

sclass_kind_t sclass_class_kind(sclass_class_t class);

/* "base", "shared", "shared-cluster", "unmanaged" or "mixed". */
const char *sclass_kind_name(sclass_kind_t kind);

/* P1. False if either job has no class. */
bool sclass_may_preempt(sclass_class_t preemptor, sclass_class_t victim,
			bool same_queue);

#endif
