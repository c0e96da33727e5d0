/* The options --priority-class, --workload and --saves-to (S1, S5, V6). */
#ifndef SPANK_OPTIONS_H
#define SPANK_OPTIONS_H

#include <slurm/spank.h>

/* For slurm_spank_init(), in every context. */
int options_register(spank_t spank);

/* For slurm_spank_init_post_opt() in sbatch, srun and salloc. */
int options_pass_on(spank_t spank);

/* In slurmstepd, once the options are read. NULL if the step has none. */
const char *options_saves_to(void);

#endif
