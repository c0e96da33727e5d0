/* The six classes, the kinds of queue, and who may preempt whom (P1). */
#include <ctype.h>

#include "sclass/class.h"

static const struct {
	const char *name;
	sclass_kind_t kind;
} classes[SCLASS_CLASS_COUNT] = {
	[SCLASS_NO_CLASS] = { "none", SCLASS_KIND_UNMANAGED },
	[SCLASS_SHARED_CLUSTER] = { "shared-cluster",
				    SCLASS_KIND_SHARED_CLUSTER },
	[SCLASS_SHARED_LOW] = { "shared-low", SCLASS_KIND_SHARED },
	[SCLASS_SHARED_MEDIUM] = { "shared-medium", SCLASS_KIND_SHARED },
	[SCLASS_LOW] = { "low", SCLASS_KIND_BASE },
	[SCLASS_MEDIUM] = { "medium", SCLASS_KIND_BASE },
	[SCLASS_HIGH] = { "high", SCLASS_KIND_BASE },
};

const char *sclass_class_name(sclass_class_t class)
{
	return classes[class].name;
}

static bool spells(const char *text, const char *name)
{
	for (; *name; text++, name++) {
		int letter =
			*text == '_' ? '-' : tolower((unsigned char) *text);

		if (letter != *name)
			return false;
	}
	return !*text;
}

sclass_class_t sclass_class_from_name(const char *name)
{
	for (int rank = SCLASS_HIGH; rank > SCLASS_NO_CLASS; rank--) {
		if (spells(name, classes[rank].name))
			return rank;
	}
	return SCLASS_NO_CLASS;
}

sclass_kind_t sclass_class_kind(sclass_class_t class)
{
	return classes[class].kind;
}

const char *sclass_kind_name(sclass_kind_t kind)
{
	static const char *const names[] = {
		[SCLASS_KIND_UNMANAGED] = "unmanaged",
		[SCLASS_KIND_SHARED_CLUSTER] = "shared-cluster",
		[SCLASS_KIND_SHARED] = "shared",
		[SCLASS_KIND_BASE] = "base",
		[SCLASS_KIND_MIXED] = "mixed",
	};

	return names[kind];
}

bool sclass_may_preempt(sclass_class_t preemptor, sclass_class_t victim,
			bool same_queue)
{
	if (victim == SCLASS_NO_CLASS || preemptor <= victim)
		return false;
	return same_queue || sclass_class_kind(victim) != SCLASS_KIND_BASE;
}
