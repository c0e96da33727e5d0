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

#endif
