/*
 * Adds shards to the benchmark's emulated nodes. The linker's --wrap puts this
 * between tests/bench/nodes.c and the controller: each GPU of a node in the
 * hostlist $SHARD_NODES registers with four. Such GPUs have no type.
 */
#include "config.h"

#include <stdlib.h>
#include <string.h>

#include "src/common/hostlist.h"
#include "src/common/pack.h"
#include "src/common/slurm_protocol_api.h"
#include "src/common/slurm_protocol_defs.h"
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 2, 0)
#include "src/interfaces/gres.h"
#else
#include "src/common/gres.h"
#endif

enum {
	SHARDS_PER_GPU = 4,
	TEXTS = 5, /* of a record: cores, links, name, type and unique id */
	NAME = 2,
};

/* Reads one GPU's record and appends that of its shards. */
static void add_record(buf_t *gpus, buf_t *buffer)
{
	uint32_t magic = 0, cpus = 0, ignored = 0;
	uint64_t count = 0;
	char *text[TEXTS] = { 0 };
	uint32_t size[TEXTS] = { 0 };

	if (unpack32(&magic, gpus) || unpack64(&count, gpus) ||
	    unpack32(&cpus, gpus) || unpack32(&ignored, gpus) ||
	    unpack32(&ignored, gpus))
		abort();
	for (int i = 0; i < TEXTS; i++)
		if (unpackmem_ptr(&text[i], &size[i], gpus))
			abort();

	pack32(magic, buffer);
	pack64(SHARDS_PER_GPU, buffer);
	pack32(cpus, buffer);
	pack32(GRES_CONF_HAS_FILE | GRES_CONF_SHARED, buffer);
	pack32(gres_build_id("shard"), buffer);
	for (int i = 0; i < TEXTS; i++)
		if (i == NAME)
			packmem("shard", sizeof("shard"), buffer);
		else
			packmem(text[i], size[i], buffer);
}

static void add_shards(buf_t *buffer)
{
	uint32_t end = get_buf_offset(buffer);
	buf_t *gpus = init_buf(end);
	uint16_t version = 0, count = 0;

	memcpy(get_buf_data(gpus), get_buf_data(buffer), end);
	if (unpack16(&version, gpus) || unpack16(&count, gpus))
		abort();
	set_buf_offset(buffer, sizeof(version));
	pack16(2 * count, buffer);
	set_buf_offset(buffer, end);
	for (int i = 0; i < count; i++)
		add_record(gpus, buffer);
	free_buf(gpus);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*) */
int __real_slurm_send_recv_controller_rc_msg(slurm_msg_t *request, int *rc,
					     slurmdb_cluster_rec_t *cluster);

int __wrap_slurm_send_recv_controller_rc_msg(slurm_msg_t *request, int *rc,
					     slurmdb_cluster_rec_t *cluster)
{
	static void *nodes;
	slurm_node_registration_status_msg_t *status = request->data;

	if (!nodes)
		nodes = hostlist_create(getenv("SHARD_NODES"));
	if (request->msg_type == MESSAGE_NODE_REGISTRATION_STATUS &&
	    hostlist_find(nodes, status->node_name) >= 0)
		add_shards(status->gres_info);
	return __real_slurm_send_recv_controller_rc_msg(request, rc, cluster);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */
