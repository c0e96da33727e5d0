/* The cluster's associations, with the QOS that each may use. */
#include "contrib/sclass/checks/associations.h"

#include <errno.h>
#include <string.h>

#include "contrib/sclass/output/text.h"
#include "contrib/sclass/slurm/api.h"

static const slurmdb_qos_rec_t *qos_by_id(const accounting_t *accounting,
					  unsigned long id)
{
	for (slurmdb_qos_rec_t **qos = accounting->qos; *qos; qos++)
		if ((*qos)->id == id)
			return *qos;
	return NULL;
}

static association_t read_one(const accounting_t *accounting,
			      const slurmdb_assoc_rec_t *record)
{
	char **ids = (char **) api_list_items(record->qos_list);
	association_t one = {
		.record = record,
		.user = record->user && *record->user ? record->user : NULL,
		.default_qos = qos_by_id(accounting, record->def_qos_id),
	};
	int count = 0;

	while (ids[count])
		count++;
	one.qos = must_allocate(count + 1, sizeof(slurmdb_qos_rec_t *));
	count = 0;
	for (char **id = ids; *id; id++) {
		one.qos[count] = qos_by_id(accounting, strtoul(*id, NULL, 10));
		count += one.qos[count] != NULL;
	}
	if (!one.default_qos)
		one.default_qos = count == 1 ?
					  one.qos[0] :
					  accounting_qos(accounting, "normal");
	free((void *) ids);
	return one;
}

static int by_id(const void *a, const void *b)
{
	uint32_t first = ((const association_t *) a)->record->id;
	uint32_t second = ((const association_t *) b)->record->id;

	return (first > second) - (first < second);
}

static association_t *find(const associations_t *associations, uint32_t id)
{
	association_t key = { .record = &(slurmdb_assoc_rec_t){ .id = id } };

	return bsearch(&key, associations->all, associations->count,
		       sizeof(key), by_id);
}

/* Only as they are stored do the lists tell what is inherited. */
static void note_dropped_qos(associations_t *associations,
			     const accounting_t *accounting)
{
	slurmdb_assoc_cond_t which = { COMPAT_RAW_QOS };

	api_enter();
	which.cluster_list = slurm_list_create(NULL);
	slurm_list_append(which.cluster_list, (void *) accounting->cluster);

	slurm_list_t *answer =
		slurmdb_associations_get(accounting->connection, &which);

	api_leave();
	if (!answer)
		api_fail("slurmdbd", errno);

	slurmdb_assoc_rec_t **records =
		(slurmdb_assoc_rec_t **) api_list_items(answer);

	for (slurmdb_assoc_rec_t **record = records; *record; record++) {
		association_t *one = find(associations, (*record)->id);
		char **ids = (char **) api_list_items((*record)->qos_list);

		for (char **id = ids; *id && one; id++)
			one->drops_inherited_qos |= **id == '-';
		free((void *) ids);
	}
	free((void *) records);
	slurm_list_destroy(answer);
	slurm_list_destroy(which.cluster_list);
}

void associations_load(associations_t *associations, accounting_t *accounting)
{
	slurmdb_assoc_rec_t **records = accounting_associations(accounting);

	*associations = (associations_t){ 0 };
	while (records[associations->count])
		associations->count++;
	associations->all =
		must_allocate(associations->count + 1, sizeof(association_t));
	for (int i = 0; i < associations->count; i++)
		associations->all[i] = read_one(accounting, records[i]);
	qsort(associations->all, associations->count, sizeof(association_t),
	      by_id);
	for (int i = 0; i < associations->count; i++) {
		association_t *one = &associations->all[i];

		if (!one->user && one->record->acct &&
		    !strcmp(one->record->acct, "root"))
			associations->root = one;
		else if (one->record->parent_id != one->record->id)
			one->parent =
				find(associations, one->record->parent_id);
	}
	note_dropped_qos(associations, accounting);
}

void associations_destroy(associations_t *associations)
{
	for (int i = 0; i < associations->count; i++)
		free((void *) associations->all[i].qos);
	free(associations->all);
	*associations = (associations_t){ 0 };
}

bool association_may_use(const association_t *association,
			 const slurmdb_qos_rec_t *qos)
{
	for (const slurmdb_qos_rec_t **one = association->qos; *one; one++)
		if (*one == qos)
			return true;
	return false;
}

static bool grant(const associations_t *associations,
		  const slurmdb_qos_rec_t *qos, bool to_user)
{
	for (int i = 0; i < associations->count; i++)
		if ((associations->all[i].user || !to_user) &&
		    association_may_use(&associations->all[i], qos))
			return true;
	return false;
}

bool associations_grant(const associations_t *associations,
			const slurmdb_qos_rec_t *qos)
{
	return grant(associations, qos, false);
}

bool associations_grant_to_user(const associations_t *associations,
				const slurmdb_qos_rec_t *qos)
{
	return grant(associations, qos, true);
}

const slurmdb_qos_rec_t *
associations_usual_qos(const associations_t *associations)
{
	const association_t *root = associations->root;

	if (!root)
		return NULL;
	return association_may_use(root, root->default_qos) ?
		       root->default_qos :
		       root->qos[0];
}

char *association_name(const association_t *association)
{
	if (!association->user)
		return text_format("account %s", association->record->acct);
	return text_format("%s (%s)", association->user,
			   association->record->acct);
}
