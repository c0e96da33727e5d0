/* Whether a job is larger than a quota, judged from its request alone (A1). */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "sclass/size.h"

/* Larger than any quota, and small enough to multiply by a uint32_t. */
#define HUGE_COUNT INT64_C(2000000000)
#define MAX_TYPES 16 /* more in one list are not counted */

typedef struct {
	const char *type;
	size_t type_length; /* 0 for any type */
	int64_t count;
} item_t;

static bool skip_word(const char **at, const char *word, const char *followers)
{
	size_t length = strlen(word);

	if (strncmp(*at, word, length) != 0 ||
	    !strchr(followers, (*at)[length]))
		return false;
	*at += length;
	*at += **at && **at != ',';
	return true;
}

/* -1 if the rest of the item is not a count. */
static int64_t parse_count(const char *at)
{
	static const char units[] = "kKmMgGtTpP";
	const char *end = at + strspn(at, "0123456789");
	const char *unit = *end ? strchr(units, *end) : NULL;
	int64_t count = strtoll(at, NULL, 10);

	if (end == at || !strchr(",", end[unit != NULL]))
		return -1;
	for (long i = unit ? unit - units : -1; i >= 0; i -= 2)
		count = MIN(count, HUGE_COUNT) * 1024;
	return MIN(count, HUGE_COUNT);
}

/* An item is [gres/]gpu[:TYPE][:COUNT]; releases differ in the separators. */
static bool parse_item(const char *at, item_t *item)
{
	(void) skip_word(&at, "gres", ":/");
	if (!skip_word(&at, "gpu", ":=,"))
		return false;
	*item = (item_t){ .type = at, .count = parse_count(at) };
	if (item->count >= 0)
		return true;
	item->type_length = strcspn(at, ":=,");
	at += item->type_length;
	item->count = *at && *at != ',' ? parse_count(at + 1) : 1;
	return item->count >= 0;
}

static bool has_type(const item_t *item, const char *type, size_t length)
{
	return item->type_length == length &&
	       !strncmp(item->type, type, length);
}

/* Of one type, or of all if it is NULL. */
static int64_t gpus_in_list(const char *list, const char *type)
{
	item_t items[MAX_TYPES], item;
	int64_t gpus = 0;
	int count = 0;

	for (; list; list = strchr(list, ',')) {
		int slot = 0;

		list += *list == ',';
		if (!parse_item(list, &item))
			continue;
		/* Of two items for one type, Slurm keeps the last. */
		while (slot < count &&
		       !has_type(&items[slot], item.type, item.type_length))
			slot++;
		if (slot < MAX_TYPES) {
			items[slot] = item;
			count = MAX(count, slot + 1);
		}
	}
	for (int i = 0; i < count; i++) {
		if (!type || has_type(&items[i], type, strlen(type)))
			gpus += items[i].count;
	}
	return MIN(gpus, HUGE_COUNT);
}

static int64_t times(int64_t count, int64_t factor)
{
	return MIN(count * MAX(factor, 1), HUGE_COUNT);
}

static int64_t fewest_nodes(const sclass_size_t *size)
{
	int64_t for_tasks =
		size->tasks_per_node ?
			howmany((int64_t) size->tasks, size->tasks_per_node) :
			0;

	return MAX(MAX(size->nodes, for_tasks), 1);
}

static int64_t fewest_gpus(const sclass_size_t *size, const char *type)
{
	int64_t nodes = fewest_nodes(size);
	int64_t tasks =
		size->tasks ?
			size->tasks :
			times(size->tasks_per_node ? size->tasks_per_node : 1,
			      nodes);
	int64_t per_job = gpus_in_list(size->per_job, type);
	int64_t per_node = times(gpus_in_list(size->per_node, type), nodes);
	int64_t per_task = times(gpus_in_list(size->per_task, type), tasks);
	int64_t per_socket = times(times(gpus_in_list(size->per_socket, type),
					 size->sockets_per_node),
				   nodes);
	int64_t gpus = MAX(MAX(per_job, per_node), MAX(per_task, per_socket));

	if (!gpus && !type && size->tasks_per_gpu)
		return howmany((int64_t) size->tasks, size->tasks_per_gpu);
	return gpus;
}

bool sclass_size_needs_stock(const sclass_size_t *size,
			     const sclass_quota_t *quota)
{
	for (int i = 0; i < quota->count; i++) {
		if (quota->limits[i].type)
			return true;
	}
	return size->whole_nodes;
}

void sclass_size_add(sclass_need_t *need, const sclass_size_t *size,
		     const sclass_quota_t *quota, const sclass_stock_t *stock)
{
	int64_t total = fewest_gpus(size, NULL);

	if (size->whole_nodes) {
		int64_t on_nodes = times(total ? stock->fewest_on_gpu_node :
						 stock->fewest_on_node,
					 fewest_nodes(size));

		total = MAX(total, on_nodes);
	}
	need->total += total;
	for (int i = 0; i < quota->count; i++) {
		const char *type = quota->limits[i].type;

		need->by_limit[i] += type ? fewest_gpus(size, type) : total;
	}
}

/* Of several limits on one type, only this one says what is out of reach. */
static bool is_tightest(const sclass_quota_t *quota, int index)
{
	const sclass_quota_limit_t *limit = &quota->limits[index];

	for (int i = 0; i < quota->count; i++) {
		const sclass_quota_limit_t *other = &quota->limits[i];

		if (other->type && !strcmp(other->type, limit->type) &&
		    other->gpus < (uint64_t) limit->gpus + (i < index))
			return false;
	}
	return true;
}

int sclass_size_check(const sclass_need_t *need, const sclass_quota_t *quota,
		      const sclass_stock_t *stock, sclass_error_t *err)
{
	int64_t out_of_reach = 0;

	for (int i = 0; i < quota->count; i++) {
		const sclass_quota_limit_t *limit = &quota->limits[i];

		if (need->by_limit[i] > limit->gpus)
			return sclass_fail(err,
					   "needs %" PRId64
					   " %s%sGPUs, and the quota is %u",
					   need->by_limit[i],
					   limit->type ? limit->type : "",
					   limit->type ? " " : "", limit->gpus);
		if (limit->type && stock->by_limit[i] > limit->gpus &&
		    is_tightest(quota, i))
			out_of_reach += stock->by_limit[i] - limit->gpus;
	}
	/* A job that names no type can still exceed all of them together. */
	if (out_of_reach && need->total > stock->total - out_of_reach)
		return sclass_fail(err,
				   "needs %" PRId64
				   " GPUs, and the quota leaves %" PRId64
				   " of the types that are there",
				   need->total, stock->total - out_of_reach);
	return 0;
}
