/* The partitions that Slurm will give a request, and its user's QOS. */
#include <string.h>

#include "plugin/controller/compat/submit.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/submit/target.h"

static assoc_mgr_lock_t accounts_lock = {
	.assoc = READ_LOCK,
	.qos = READ_LOCK,
	.user = READ_LOCK,
};

/* These two need accounts_lock, and return NULL if there is none. */
static slurmdb_assoc_rec_t *find_assoc(const target_t *target)
{
	slurmdb_assoc_rec_t owner = {
		.acct = target->account,
		.partition = target->parts[0]->name,
		.uid = target->user,
	};
	slurmdb_assoc_rec_t *assoc = NULL;

	if (assoc_mgr_fill_in_assoc(acct_db_conn, &owner, accounting_enforce,
				    &assoc, true))
		return NULL;
	return assoc;
}

static slurmdb_qos_rec_t *find_qos(slurmdb_qos_rec_t *wanted)
{
	slurmdb_qos_rec_t *qos = NULL;

	if (assoc_mgr_fill_in_qos(acct_db_conn, wanted, accounting_enforce,
				  &qos, true))
		return NULL;
	return qos;
}

static sclass_access_t access_to(const target_t *target,
				 const slurmdb_qos_rec_t *qos)
{
	const slurmdb_assoc_rec_t *assoc;
	bitstr_t *allowed;

	if (!qos)
		return SCLASS_QOS_MISSING;
	if (target->may_use_any_qos ||
	    !(accounting_enforce & ACCOUNTING_ENFORCE_QOS))
		return SCLASS_QOS_USABLE;
	/* Slurm has better words for an account that is not the user's. */
	if (!(assoc = find_assoc(target)))
		return SCLASS_QOS_USABLE;
	allowed = assoc->usage->valid_qos;
	if (allowed && qos->id < bit_size(allowed) &&
	    bit_test(allowed, qos->id))
		return SCLASS_QOS_USABLE;
	return SCLASS_QOS_DENIED;
}

static sclass_access_t qos_access(void *arg, const char *qos)
{
	char *name = xstrdup(qos);
	slurmdb_qos_rec_t wanted = { .name = name };
	sclass_access_t access;

	assoc_mgr_lock(&accounts_lock);
	access = access_to(arg, find_qos(&wanted));
	assoc_mgr_unlock(&accounts_lock);
	xfree(name);
	return access;
}

/* Where no association has a default, Slurm asks by name for "normal". */
static char *find_default_qos(const target_t *target, bool or_normal)
{
	slurmdb_qos_rec_t wanted = { 0 };
	const slurmdb_qos_rec_t *qos = NULL;
	char *name;

	assoc_mgr_lock(&accounts_lock);
	assoc_mgr_get_default_qos_info(find_assoc(target), &wanted);
	if (wanted.id || or_normal)
		qos = find_qos(&wanted);
	name = qos ? xstrdup(qos->name) : NULL;
	assoc_mgr_unlock(&accounts_lock);
	return name;
}

char *target_default_qos(const target_t *target)
{
	return find_default_qos(target, true);
}

static const char *association_default(void *arg)
{
	target_t *target = arg;

	xfree(target->default_qos);
	return target->default_qos = find_default_qos(target, false);
}

static void start_target(target_t *target)
{
	*target =
		(target_t){ .policy = { .config = queues_config(),
					.access = qos_access,
					.arg = target,
					.default_qos = association_default } };
}

static bool has_part(const target_t *target, const part_record_t *part)
{
	for (int i = 0; i < target->policy.partition_count; i++) {
		if (target->parts[i] == part)
			return true;
	}
	return false;
}

static void add_part(target_t *target, part_record_t *part)
{
	int count = target->policy.partition_count;

	if (!part || has_part(target, part))
		return;
	xrecalloc(target->parts, count + 1, sizeof(part_record_t *));
	xrecalloc(target->partitions, count + 1, sizeof(*target->partitions));
	target->parts[count] = part;
	target->partitions[count] =
		(sclass_partition_t){ part->name, part->allow_qos };
	target->policy.partitions = target->partitions;
	target->policy.partition_count++;
}

/* The partition, or the Alternate that takes its jobs while it is closed. */
static part_record_t *open_part(part_record_t *part)
{
	for (int hops = list_count(part_list); part && hops > 0; hops--) {
		if (part->state_up & PARTITION_SUBMIT)
			return part;
		part = part->alternate ? find_part_record(part->alternate) :
					 NULL;
	}
	return NULL;
}

static bool add_named_parts(target_t *target, const char *names, bool if_open)
{
	char *copy = xstrdup(names), *rest = NULL;
	bool all_exist = true;

	for (char *name = strtok_r(copy, ",", &rest); name && all_exist;
	     name = strtok_r(NULL, ",", &rest)) {
		part_record_t *part = find_part_record(name);

		all_exist = part != NULL;
		add_part(target, if_open ? open_part(part) : part);
	}
	xfree(copy);
	return all_exist && target->policy.partition_count;
}

bool target_of_request(target_t *target, const char *names, char *reservation)
{
	slurmctld_resv_t *resv = NULL;

	start_target(target);
	if (names && names[strspn(names, ",")])
		return add_named_parts(target, names, true);
	if (!names && reservation && *reservation)
		resv = find_resv_name(reservation);
	add_part(target, open_part(resv && resv->part_ptr ? resv->part_ptr :
							    default_part_loc));
	return target->policy.partition_count;
}

bool target_of_job(target_t *target, const job_record_t *job)
{
	start_target(target);
	if (IS_JOB_PENDING(job) && job->part_ptr_list && job->partition)
		(void) add_named_parts(target, job->partition, false);
	add_part(target, job->part_ptr);
	return target->policy.partition_count;
}

void target_release(target_t *target)
{
	xfree(target->parts);
	xfree(target->partitions);
	xfree(target->default_qos);
}

bool target_is_managed(const target_t *target)
{
	for (int i = 0; i < target->policy.partition_count; i++) {
		if (queue_of(target->parts[i]).kind != SCLASS_KIND_UNMANAGED)
			return true;
	}
	return false;
}

bool target_equals(const target_t *a, const target_t *b)
{
	for (int i = 0; i < a->policy.partition_count; i++) {
		if (!has_part(b, a->parts[i]))
			return false;
	}
	return a->policy.partition_count == b->policy.partition_count;
}
