/* The QOS, and what this user may do, as the controller holds them. */
#ifndef SCLASS_RIGHTS_H
#define SCLASS_RIGHTS_H

#include <stdbool.h>

#include "contrib/sclass/slurm/compat.h"

/* The arrays end with NULL, and are empty if the controller does not tell. */
typedef struct {
	assoc_mgr_info_msg_t *message;
	slurmdb_qos_rec_t **qos;
	slurmdb_assoc_rec_t **associations;
	const char *default_account; /* or NULL */
	bool is_operator; /* or more */
} rights_t;

/* One RPC. */
void rights_load(rights_t *rights, const slurm_conf_t *conf,
		 bool with_associations);
void rights_destroy(rights_t *rights);

/* NULL if there is none. */
const slurmdb_qos_rec_t *rights_qos(const rights_t *rights, const char *name);

/* The user's own, for the partition if there is such a one. Or NULL. */
const slurmdb_assoc_rec_t *rights_association(const rights_t *rights,
					      const char *account,
					      const char *partition);

bool rights_grant(const slurmdb_assoc_rec_t *association,
		  const slurmdb_qos_rec_t *qos);

#endif
