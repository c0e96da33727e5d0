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

/* Whether Slurm applies this update to all of a heterogeneous job. */
bool compat_updates_all_components(const job_desc_msg_t *desc,
				   const job_record_t *job);

#endif
