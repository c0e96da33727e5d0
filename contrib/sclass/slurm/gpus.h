/* GPU counts, out of Slurm's two ways of writing resources. */
#ifndef SCLASS_GPUS_H
#define SCLASS_GPUS_H

#include <stdint.h>

/*
 * In "cpu=8,gres/gpu=2,gres/gpu:a100=2". Here and below the text may be NULL,
 * and a NULL `type` means all types.
 */
int64_t gpus_in_tres(const char *text, const char *type);

/* In "gpu:a100:4(IDX:0,2-4),gpu:2", "gres:gpu:2" or "gres/gpu". */
int64_t gpus_in_gres(const char *text, const char *type);

#define GPUS_MAX_INDEX 1024

/* The GPUs of one node on which shards or MPS are in use. Start with zeroes. */
typedef struct {
	uint8_t bits[GPUS_MAX_INDEX / 8];
	int64_t indexed, counted;
} shared_gpus_t;

/*
 * Adds those of a job's "shard:2(IDX:0)", or of the node's own text, which from
 * Slurm 23.11 is like "shard:2(2/4,0/4)".
 */
void gpus_note_shared(shared_gpus_t *shared, const char *text);
int64_t gpus_shared(const shared_gpus_t *shared);

#endif
