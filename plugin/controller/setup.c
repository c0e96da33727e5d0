/* Whether slurm.conf turns on all three plugins. With fewer, sclass stands by.
 */
#include <string.h>

#include "plugin/controller/compat/compat.h"
#include "plugin/controller/setup.h"

static char *missing; /* NULL if nothing is */

static bool lists_job_submit(void)
{
	char *list = xstrdup_printf(",%s,", slurm_conf.job_submit_plugins);
	bool is_listed = strstr(list, ",sclass,") || strstr(list, "/sclass,");

	xfree(list);
	return is_listed;
}

void setup_check(void)
{
	char *lines = NULL;

	if (xstrcmp(slurm_conf.select_type, "select/cons_tres_sclass"))
		xstrcat(lines, " SelectType=select/cons_tres_sclass");
	if (xstrcmp(slurm_conf.preempt_type, "preempt/sclass"))
		xstrcat(lines, " PreemptType=preempt/sclass");
	if (!slurm_conf.job_submit_plugins || !lists_job_submit())
		xstrcat(lines, " JobSubmitPlugins=sclass");
	if (lines && xstrcmp(lines, missing))
		error("sclass: it orders, preempts and places no job until slurm.conf has%s; add that and restart slurmctld, or turn all of sclass off",
		      lines);
	xfree(missing);
	missing = lines;
}

bool setup_is_complete(void)
{
	return !missing;
}
