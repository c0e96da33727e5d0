/* The limits of a QOS, one by one: comparing them, and writing them down. */
#ifndef SCLASS_QOS_LIMITS_H
#define SCLASS_QOS_LIMITS_H

#include "contrib/sclass/slurm/accounting.h"

typedef struct limit_key limit_key_t;

/* Of a limit on TRES, each TRES is one. So is each flag. */
typedef struct {
	const limit_key_t *key;
	uint32_t item; /* the TRES's id, or the flag */
	double value;
} limit_t;

/* Ended by one without a key. `qos` may be NULL. Free it. */
limit_t *limits_of(const slurmdb_qos_rec_t *qos);

/*
 * Those for which `is_wanted` holds, as arguments of sacctmgr, such as
 * "MaxWall=1-00:00:00 MaxTRESPerUser=gres/gpu=4". NULL if none. Free it.
 */
char *limits_text(const slurmdb_qos_rec_t *qos, const accounting_t *accounting,
		  bool (*is_wanted)(const limit_t *limit, const void *arg),
		  const void *arg);

/* Whether `qos`, which may be NULL, has it with any value; one as strict. */
bool limit_is_set(const limit_t *limit, const slurmdb_qos_rec_t *qos);
bool limit_is_kept(const limit_t *limit, const slurmdb_qos_rec_t *qos);

/* False for what only changes how limits are counted or enforced. */
bool limit_restricts(const limit_t *limit);

/* Whether it is on jobs together, so that each QOS has a count of its own. */
bool limit_is_on_sum(const limit_t *limit);

/* Whether it is one for each user that an association can have too. */
bool limit_suits_association(const limit_t *limit);
bool limit_is_kept_by_association(const limit_t *limit,
				  const slurmdb_assoc_rec_t *association);

/* The argument that gives it to an association. Free it. */
char *limit_association_text(const limit_t *limit,
			     const accounting_t *accounting);

#endif
