/*
 * What slurmd does differently under another SelectType than select/cons_tres,
 * put right. Some releases load no select plugin there, so the SPANK plugin
 * makes the first call.
 */
#ifndef SLURMD_SLURMD_H
#define SLURMD_SLURMD_H

/* In slurmd, once it has read its settings and before it registers. */
void slurmd_starting(void);

/* In any program. Up to Slurm 23.02, slurmd reads them again in place. */
void slurmd_reconfigured(void);

#endif
