/* Which cores go with a job's GPUs (T2), and which node is better (T3). */
#include "sclass/placement.h"

/* One core, in parts that any usual number of GPUs divides. */
#define WHOLE_CORE 720720

static bool is_open(const sclass_core_t *core)
{
	return core->free && !core->chosen;
}

/* The GPU with the least share of cores among those that can get one more. */
static int neediest(const sclass_core_t *cores, int core_count, uint64_t gpus,
		    const int64_t *share, int *next_core)
{
	int found = -1;

	FOR_EACH_GPU (gpu, gpus) {
		int *next = &next_core[gpu];

		while (*next < core_count &&
		       !(is_open(&cores[*next]) &&
			 cores[*next].beside & SCLASS_GPU(gpu)))
			++*next;
		if (*next < core_count &&
		    (found < 0 || share[gpu] < share[found]))
			found = gpu;
	}
	return found;
}

bool sclass_cores_choose(sclass_core_t *cores, int core_count, uint64_t gpus,
			 int wanted)
{
	int64_t share[SCLASS_MAX_GPUS] = { 0 };
	int next_core[SCLASS_MAX_GPUS] = { 0 };

	for (; wanted > 0; wanted--) {
		int gpu = neediest(cores, core_count, gpus, share, next_core);
		uint64_t served;

		if (gpu < 0)
			break;
		cores[next_core[gpu]].chosen = true;
		served = cores[next_core[gpu]].beside & gpus;
		FOR_EACH_GPU (other, served)
			share[other] += WHOLE_CORE / sclass_gpu_count(served);
	}
	for (int i = 0; i < core_count && wanted > 0; i++) {
		if (is_open(&cores[i])) {
			cores[i].chosen = true;
			wanted--;
		}
	}
	return wanted <= 0;
}

int sclass_offer_compare(const sclass_offer_t *a, const sclass_offer_t *b)
{
	if (a->weight != b->weight)
		return a->weight < b->weight ? -1 : 1;
	if (a->quality != b->quality)
		return a->quality > b->quality ? -1 : 1;
	if (a->starved != b->starved)
		return a->starved - b->starved;
	if (a->use != b->use)
		return a->use < b->use ? -1 : 1;
	if (a->cut != b->cut)
		return a->cut - b->cut;
	return a->free_gpus - b->free_gpus;
}
