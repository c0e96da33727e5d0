/* What Slurm's lists of resources say besides the count of GPUs. */
#ifndef SCLASS_TRES_H
#define SCLASS_TRES_H

#include <stddef.h>
#include <stdint.h>

/* In "cpu=8,mem=1.50G,node=1", which may be NULL. 0 if it is not there. */
int64_t tres_count(const char *text, const char *name);
int64_t tres_megabytes(const char *text);

/* The first type in "gres/gpu:a100=2", with its length. Or NULL, and 0. */
const char *tres_gpu_type(const char *text, size_t *length);

/* The same in "gpu:a100:4(S:0)" or "gres/gpu:a100". */
const char *gres_gpu_type(const char *text, size_t *length);

#endif
