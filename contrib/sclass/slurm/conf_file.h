/* A slurm.conf that is not in force, as Slurm's own parser reads it. */
#ifndef SCLASS_CONF_FILE_H
#define SCLASS_CONF_FILE_H

#include "contrib/sclass/slurm/compat.h"

/* As the controller would report it, in the fields that the checks read. */
typedef struct {
	slurm_conf_t *conf;
	partition_info_msg_t partitions;
	node_info_msg_t nodes; /* by name */
	char **undefined_nodes; /* of each partition: one of them, or NULL */
} conf_file_t;

/*
 * Tries the file in a child, since the parser exits on a mistake. Call it
 * before any other use of libslurm. `*complaints` is NULL, or text to be freed.
 */
bool conf_file_try(const char *path, char **complaints);

/*
 * The file replaces libslurm's own settings, so no call to a daemon may follow.
 * `present`, which may be NULL, gives the nodes that have added themselves.
 */
void conf_file_read(conf_file_t *file, const char *path,
		    const node_info_msg_t *present);
void conf_file_destroy(conf_file_t *file);

/* Whether it has a node of this name. */
bool conf_file_has_node(const conf_file_t *file, const char *name);

#endif
