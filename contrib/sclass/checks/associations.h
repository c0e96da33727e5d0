/* The cluster's associations, with the QOS that each may use. */
#ifndef SCLASS_ASSOCIATIONS_H
#define SCLASS_ASSOCIATIONS_H

#include "contrib/sclass/slurm/accounting.h"

typedef struct association {
	const slurmdb_assoc_rec_t *record;
	const char *user; /* NULL for an account */
	const struct association *parent; /* NULL for the root, or if hidden */
	const slurmdb_qos_rec_t **qos; /* ended by NULL */
	const slurmdb_qos_rec_t *default_qos; /* as Slurm finds it, or NULL */
	bool drops_inherited_qos; /* with qos-= */
} association_t;

/* Those that this user may see. They last until the accounting is closed. */
typedef struct {
	association_t *all;
	int count;
	const association_t *root;
} associations_t;

void associations_load(associations_t *associations, accounting_t *accounting);
void associations_destroy(associations_t *associations);

/* `qos` may be NULL. */
bool association_may_use(const association_t *association,
			 const slurmdb_qos_rec_t *qos);

/* Whether any association, or any user's, may. */
bool associations_grant(const associations_t *associations,
			const slurmdb_qos_rec_t *qos);
bool associations_grant_to_user(const associations_t *associations,
				const slurmdb_qos_rec_t *qos);

/* The QOS that a user who inherits all from the root account has, or NULL. */
const slurmdb_qos_rec_t *
associations_usual_qos(const associations_t *associations);

/* "alice (physics)", or "account physics". Free it. */
char *association_name(const association_t *association);

#endif
