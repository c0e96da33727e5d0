/* The grace of new classes, and whether a victim can use its grace (P4). */
#include "contrib/sclass/checks/audit.h"
#include "contrib/sclass/output/text.h"

/* Enough for most checkpoints, and bearable for the job that waits. */
#define STANDARD_GRACE 60

uint32_t audit_new_qos_grace(const audit_t *audit)
{
	/* That of a QOS would override what the site gave its partitions. */
	for (int i = 0; i < audit->cluster->queue_count; i++)
		if (queue_grace_time(&audit->cluster->queues[i], NULL))
			return 0;
	return STANDARD_GRACE;
}

/* Now, or once `sclass setup` has made its QOS. */
static bool class_has_grace(const audit_t *audit, sclass_class_t class)
{
	const char *name;

	for (int i = 0;
	     (name = sclass_config_qos(audit->cluster->config, class, i));
	     i++) {
		const slurmdb_qos_rec_t *qos =
			accounting_qos(audit->accounting, name);

		if (qos ? queue_grace_time(NULL, qos) :
			  !i && audit_new_qos_grace(audit))
			return true;
	}
	return false;
}

static bool has_grace(const audit_t *audit)
{
	const cluster_t *cluster = audit->cluster;

	for (int i = 0; i < cluster->queue_count; i++)
		if (queue_is_managed(&cluster->queues[i]) &&
		    queue_grace_time(&cluster->queues[i], NULL))
			return true;
	for (sclass_class_t class = SCLASS_HIGH; class; class --)
		if (audit->accounting && class_has_grace(audit, class))
			return true;
	return false;
}

void audit_grace_signal(audit_t *audit)
{
	const slurm_conf_t *conf = audit->cluster->conf;
	const char *others = compat_signal_parameters(conf);

	if (text_list_has(conf->slurmctld_params, "preempt_send_user_signal") ||
	    text_list_has(compat_preempt_parameters(conf),
			  "send_user_signal") ||
	    !has_grace(audit))
		return;
	audit_advice(
		audit, "grace-signal",
		"There is a GraceTime, but a victim does not get the signal that it chose with --signal (P4).");
	audit_fix(audit, FIX_SLURM_CONF, COMPAT_SIGNAL_SETTING "%s%s",
		  others && *others ? "," : "", others ? others : "");
}
