/* Reads a proposed slurm.conf beside the cluster as it is, and audits it. */
#include "contrib/sclass/preflight/preflight.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "contrib/sclass/slurm/api.h"

/* The parser would wait a minute for it. Free the result. */
static char *absolute_path(const char *path)
{
	char *folder = getcwd(NULL, 0);
	struct stat file;

	if (stat(path, &file) || access(path, R_OK))
		command_exit(STATUS_USAGE, "cannot read %s: %s", path,
			     strerror(errno));
	if (!S_ISREG(file.st_mode))
		command_exit(STATUS_USAGE, "%s is not a file", path);

	char *whole = *path == '/' || !folder ?
			      must(strdup(path)) :
			      text_format("%s/%s", folder, path);

	free(folder);
	return whole;
}

static bool parses(audit_t *audit, const char *path)
{
	char *complaints;
	bool is_valid = conf_file_try(path, &complaints);

	if (!complaints && is_valid)
		return true;
	(is_valid ? audit_advice :
		    audit_error)(audit, "slurm-conf", "Slurm %s %s: %s",
				 is_valid ? "complains of" : "refuses", path,
				 complaints ? complaints : "its parser failed");
	audit_fix(audit, FIX_IN_WORDS,
		  "Correct it, and check again; see slurm.conf(5).");
	free(complaints);
	return is_valid;
}

static void compare(audit_t *audit, const conf_file_t *file,
		    const job_list_t *jobs)
{
	preflight_startup(audit, file);
	if (audit_set_up(audit)) {
		preflight_partitions(audit);
		preflight_jobs(audit, file, jobs);
		if (audit->accounting) {
			preflight_limits(audit);
			preflight_submit_rights(audit);
			preflight_preempt_rights(audit);
		}
	}
	preflight_restarts(audit);
}

static void examine(audit_t *audit, const char *path)
{
	cluster_t present, proposed;
	conf_file_t file;
	job_list_t jobs;

	if (!cluster_try_load(&present))
		api_fail("slurmctld", errno);
	cluster_need_queues(&present);

	node_info_msg_t *nodes = api_nodes();

	job_list_load(&jobs, &present, false);
	if (accounting_is_set_up(present.conf)) {
		audit_open_accounting(audit, present.conf->cluster_name);
		audit_disconnect(audit);
	}

	conf_file_read(&file, path, nodes);
	cluster_load_proposed(&proposed, path, file.conf, &file.partitions);
	audit->cluster = &proposed;
	audit->present = &present;
	audit->nodes = &file.nodes;
	compare(audit, &file, &jobs);
	audit->cluster = audit->present = NULL;
	audit->nodes = NULL;

	/* The file owns these. */
	proposed.conf = NULL;
	proposed.partitions = NULL;
	cluster_destroy(&proposed);
	conf_file_destroy(&file);
	slurm_free_node_info_msg(nodes);
	job_list_destroy(&jobs);
	cluster_destroy(&present);
}

void preflight(audit_t *audit, const char *slurm_conf)
{
	char *path = absolute_path(slurm_conf);

	if (parses(audit, path))
		examine(audit, path);
	free(path);
}
