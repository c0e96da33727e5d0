/* sclass quotas: each quota, how full it is, and which ones bind. */
#include "contrib/sclass/reports/quotas.h"
#include "contrib/sclass/command.h"

static status_t run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "partition", required_argument, NULL, 'p' },
		{ "queue", required_argument, NULL, 'p' },
		OUTPUT_OPTIONS,
		{ 0 },
	};
	output_t output = { 0 };
	const char *wanted = NULL;
	cluster_t cluster;
	job_list_t list;
	int option;

	while ((option = command_next_option(&quotas_command, argc, argv,
					     options, 0)) != -1) {
		if (option == 'p')
			wanted = optarg;
		output_option(&output, option);
	}

	cluster_load(&cluster);
	cluster_need_queues(&cluster);
	cluster_need_named_queues(&cluster, wanted);
	job_list_load(&list, &cluster, true);

	quota_stats_t *quotas = quota_stats_take(&cluster, &list);

	quotas_show(quotas, wanted, &output);
	free(quotas);
	job_list_destroy(&list);
	cluster_destroy(&cluster);
	return STATUS_OK;
}

const command_t quotas_command = {
	.name = "quotas",
	.summary = "each quota, how full it is, and which ones bind",
	.help = "Usage: sclass quotas [OPTION]...\n"
		"Show each quota in force: of a queue, of several together, or of a class. One\n"
		"binds if a job waits for it, or if it is full.\n"
		"\n"
		"  -p, --partition QUEUES  only those of these queues (also --queue)\n" OUTPUT_HELP
		"\n"
		"Example:\n"
		"  sclass quotas --json | jq '.quotas[] | select(.binds)'\n",
	.run = run,
};
