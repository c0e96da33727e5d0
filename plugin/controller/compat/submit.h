/* What submission and the settings need of Slurm, in all of its releases. */
#ifndef CONTROLLER_COMPAT_SUBMIT_H
#define CONTROLLER_COMPAT_SUBMIT_H

#include "plugin/controller/compat/compat.h"

/* Whether job_modify() has a parameter for a message to the user. */
#define COMPAT_MODIFY_HAS_MESSAGE SLURM_SINCE(23, 2)

/* Whether this process loads us because of a reconfigure, not a start. */
bool compat_is_reconfigure(void);

/* The path of a file in StateSaveLocation, an xstring. Needs no lock. */
char *compat_state_path(const char *name);

/* The name of the job's QOS, an xstring, or NULL. */
char *compat_qos_name(const job_record_t *job);

/*
 * Of a job with a list of QOS (--qos=a,b), the names in Slurm's order of
 * preference, an xstring with commas. Otherwise NULL.
 */
char *compat_qos_list(const job_record_t *job);

/* Has Slurm drop the job's list if it accepts an update to this one QOS. */
void compat_prepare_single_qos(job_record_t *job, const char *qos);

/* Whether --exclusive takes only the GPUs that it names, on any of `nodes`. */
bool compat_has_explicit_gpus(bitstr_t *nodes);

/* Whether Slurm applies this update to all of a heterogeneous job. */
bool compat_updates_all_components(const job_desc_msg_t *desc,
				   const job_record_t *job);

#endif
