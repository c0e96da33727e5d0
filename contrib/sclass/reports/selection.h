/* The options by which `usage` and `preemptions` choose runs. */
#ifndef SCLASS_SELECTION_H
#define SCLASS_SELECTION_H

#include "contrib/sclass/output/table.h"
#include "contrib/sclass/slurm/accounting.h"
#include "contrib/sclass/slurm/cluster.h"

#define OPTION_ME (OPTION_JSON + 1)

/* clang-format off */
#define SELECTION_OPTIONS \
	{ "start", required_argument, NULL, 'S' }, \
	{ "starttime", required_argument, NULL, 'S' }, \
	{ "end", required_argument, NULL, 'E' }, \
	{ "endtime", required_argument, NULL, 'E' }, \
	{ "partition", required_argument, NULL, 'p' }, \
	{ "queue", required_argument, NULL, 'p' }, \
	{ "account", required_argument, NULL, 'A' }, \
	{ "user", required_argument, NULL, 'u' }, \
	{ "me", no_argument, NULL, OPTION_ME }

#define SELECTION_HELP \
	"  -S, --start TIME        from this time (midnight)\n" \
	"  -E, --end TIME          up to this time (now)\n" \
	"  -p, --partition QUEUES  only these queues (also --queue)\n" \
	"  -A, --account ACCOUNTS  only these accounts\n" \
	"  -u, --user USERS        only these users\n" \
	"      --me                only your own jobs\n"
/* clang-format on */

/* Begin with a zeroed one, and free `users.uids`. */
typedef struct {
	const char *start_text, *end_text;
	time_t start, end; /* the end is not part of the window */
	const char *queues, *accounts; /* lists; NULL for all */
	user_set_t users;
} selection_t;

/* Takes one of SELECTION_OPTIONS, and ignores any other option. */
void selection_option(selection_t *selection, int option, const char *value);

/* After the last option. Exits on a bad time. */
void selection_read_window(selection_t *selection);

/* By its queue and account. slurmdbd itself is asked for the users. */
bool selection_has(const selection_t *selection, const slurmdb_job_rec_t *run);

/* Whether preemption ended the run inside the window. */
bool selection_has_preemption(const selection_t *selection,
			      const slurmdb_job_rec_t *run);

/* Exits if a queue or account neither exists, nor did for one of `runs`. */
void selection_check_names(const selection_t *selection,
			   const cluster_t *cluster, accounting_t *accounting,
			   slurmdb_job_rec_t **runs);

#endif
