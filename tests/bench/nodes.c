/*
 * bench-nodes GRES_CONF: stands in for the slurmd of every node.
 *
 * It registers each node of the cluster that SLURM_CONF names, prints "ready",
 * and answers the controller until it is killed. After a controller's restart,
 * SIGHUP makes it do so again. No job runs a process: a job lasts until it is
 * ended, and leaves its nodes at once.
 *
 * GRES_CONF has one "Name=gpu" line for each GPU, whose NodeName=, Type=,
 * Cores= and Links= are read. Run it as SlurmUser. slurm.conf must give all
 * nodes one loopback address and port, as `sandbox --emulated` does, and a
 * TreeWidth of at least their number, since nothing is forwarded.
 */
#include "config.h"

#include <arpa/inet.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "src/common/hostlist.h"
#include "src/common/pack.h"
#include "src/common/read_config.h"
#include "src/common/slurm_protocol_api.h"
#include "src/common/slurm_protocol_defs.h"
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 2, 0)
#include "src/interfaces/gres.h"
#include "src/interfaces/switch.h"
#else
#include "src/common/gres.h"
#endif
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 5, 0)
#include "src/interfaces/conn.h"
#endif

enum {
	MAX_GPU_LINES = 1024,
	RECORD_MAGIC = 0x438a34d4, /* opens each GRES of a registration */
	UP_SECONDS = 3600,
};

typedef struct {
	void *nodes; /* a hostlist; NULL for all */
	char *type, *cores, *links;
} gpu_t;

static gpu_t gpus[MAX_GPU_LINES];
static uint16_t gpu_count;
static time_t started;

static char *value_of(const char *line, const char *key)
{
	const char *found = strcasestr(line, key);

	if (!found)
		return NULL;
	found += strlen(key);
	return strndup(found, strcspn(found, " \t\r\n"));
}

static void read_gpus(const char *path)
{
	FILE *file = fopen(path, "r");
	char *line = NULL, *nodes;
	size_t size = 0;

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	while (getline(&line, &size, file) > 0) {
		line[strcspn(line, "#")] = '\0';
		if (!strcasestr(line, "Name=gpu"))
			continue;
		if (gpu_count == MAX_GPU_LINES)
			errx(EXIT_FAILURE, "%s: over %d GPU lines", path,
			     MAX_GPU_LINES);
		nodes = value_of(line, "NodeName=");
		gpus[gpu_count++] = (gpu_t){
			.nodes = nodes ? hostlist_create(nodes) : NULL,
			.type = value_of(line, "Type="),
			.cores = value_of(line, "Cores="),
			.links = value_of(line, "Links="),
		};
		free(nodes);
	}
	free(line);
	(void) fclose(file);
}

static void pack_text(const char *text, buf_t *buffer)
{
	packmem((void *) text, text ? strlen(text) + 1 : 0, buffer);
}

static bool is_on(const gpu_t *gpu, const node_info_t *node)
{
	return !gpu->nodes || hostlist_find(gpu->nodes, node->name) >= 0;
}

/* The GPUs in the form that gres_node_config_unpack() reads. */
static buf_t *pack_gpus(const node_info_t *node)
{
	buf_t *buffer = init_buf(BUF_SIZE);
	uint16_t count = 0;

	for (const gpu_t *gpu = gpus; gpu < gpus + gpu_count; gpu++)
		count += is_on(gpu, node);
	pack16(SLURM_PROTOCOL_VERSION, buffer);
	pack16(count, buffer);
	for (const gpu_t *gpu = gpus; gpu < gpus + gpu_count; gpu++) {
		if (!is_on(gpu, node))
			continue;
		pack32(RECORD_MAGIC, buffer);
		pack64(1, buffer);
		pack32(node->cpus, buffer);
		pack32(GRES_CONF_HAS_FILE |
			       (gpu->type ? GRES_CONF_HAS_TYPE : 0),
		       buffer);
		pack32(gres_build_id("gpu"), buffer);
		pack_text(gpu->cores, buffer);
		pack_text(gpu->links, buffer);
		pack_text("gpu", buffer);
		pack_text(gpu->type, buffer);
		pack_text(NULL, buffer); /* unique id */
	}
	return buffer;
}

static void register_node(const node_info_t *node)
{
	slurm_node_registration_status_msg_t status = {
		.node_name = node->name,
		.hostname = node->name,
		.version = SLURM_VERSION_STRING,
		.cpus = node->cpus,
		.boards = node->boards,
		.sockets = node->sockets,
		.cores = node->cores,
		.threads = node->threads,
		.real_memory = node->real_memory,
		.tmp_disk = node->tmp_disk,
		.gres_info = pack_gpus(node),
		.hash_val = NO_VAL,
		.slurmd_start_time = started,
		.timestamp = time(NULL),
		.up_time = UP_SECONDS + time(NULL) - started,
	};
	slurm_msg_t request;
	int rc = SLURM_SUCCESS;

	slurm_msg_t_init(&request);
	request.msg_type = MESSAGE_NODE_REGISTRATION_STATUS;
	request.data = &status;
	if (slurm_send_recv_controller_rc_msg(&request, &rc, NULL) || rc)
		warnx("%s did not register: %s", node->name,
		      slurm_strerror(rc ? rc : errno));
	free_buf(status.gres_info);
}

static void answer(slurm_msg_t *request)
{
	switch (request->msg_type) {
	case REQUEST_KILL_PREEMPTED:
	case REQUEST_KILL_TIMELIMIT:
	case REQUEST_TERMINATE_JOB:
		slurm_send_rc_msg(request, ESLURMD_KILL_JOB_ALREADY_COMPLETE);
		break;
	case REQUEST_JOB_NOTIFY:
	case REQUEST_RECONFIGURE:
	case REQUEST_SHUTDOWN:
		break; /* no answer is read */
	default:
		slurm_send_rc_msg(request, SLURM_SUCCESS);
	}
}

static void *serve(void *listener)
{
	for (;;) {
		slurm_addr_t peer;
		slurm_msg_t request;
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 5, 0)
		void *conn = slurm_accept_msg_conn(*(int *) listener, &peer);

		if (!conn)
			continue;
#else
		int conn = slurm_accept_msg_conn(*(int *) listener, &peer);

		if (conn < 0)
			continue;
#endif
		slurm_msg_t_init(&request);
		if (slurm_receive_msg(conn, &request, 0) == SLURM_SUCCESS)
			answer(&request);
		slurm_free_msg_members(&request);
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 5, 0)
		conn_g_destroy(conn, true);
#else
		close(conn);
#endif
	}
	return NULL;
}

static int listen_as(const node_info_t *node)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(node->port),
	};
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	int on = 1;

	if (!inet_aton(node->node_addr, &address.sin_addr) ||
	    inet_netof(address.sin_addr) != IN_LOOPBACKNET)
		errx(EXIT_FAILURE, "NodeAddr=%s is not a loopback address",
		     node->node_addr);
	if (fd < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(fd, (struct sockaddr *) &address, sizeof(address)) ||
	    listen(fd, SOMAXCONN))
		err(EXIT_FAILURE, "cannot listen on port %u", node->port);
	return fd;
}

int main(int argc, char **argv)
{
	static int listener;
	node_info_msg_t *nodes;
	pthread_t server;
	sigset_t hangup;

	if (argc != 2)
		errx(EXIT_FAILURE, "usage: bench-nodes GRES_CONF");
	read_gpus(argv[1]);
	/* It never outlives whoever started it. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	(void) signal(SIGPIPE, SIG_IGN);
	started = time(NULL);
	sigemptyset(&hangup);
	sigaddset(&hangup, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &hangup, NULL);

	slurm_init(NULL);
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 2, 0) &&                     \
	SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 11, 0)
	/* The order to suspend a job is unpacked by that plugin. */
	switch_init(true);
#endif
	if (slurm_load_node(0, &nodes, SHOW_ALL))
		errx(EXIT_FAILURE, "no list of nodes: %s",
		     slurm_strerror(errno));
	if (!nodes->record_count)
		errx(EXIT_FAILURE, "the cluster has no nodes");
	listener = listen_as(&nodes->node_array[0]);
	if (pthread_create(&server, NULL, serve, &listener))
		errx(EXIT_FAILURE, "cannot start a thread");

	do {
		for (uint32_t i = 0; i < nodes->record_count; i++)
			register_node(&nodes->node_array[i]);
		puts("ready");
		(void) fflush(stdout);
	} while (sigwaitinfo(&hangup, NULL) == SIGHUP || errno == EINTR);
	return EXIT_FAILURE;
}
