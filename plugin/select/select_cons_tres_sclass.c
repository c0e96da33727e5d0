/*
 * select/cons_tres_sclass: cons_tres, with the controller's say in each start.
 *
 * Up to Slurm 24.11 every client and daemon loads this file, so it may use only
 * what libslurm exports.
 */
#include "src/common/slurm_xlator.h"

#include "plugin/controller/compat/select.h"
#include "plugin/controller/controller.h"
#include "plugin/slurmd/slurmd.h"

const char plugin_name[] = "cons_tres with priority classes";
const char plugin_type[] = "select/cons_tres_sclass";
uint32_t plugin_id = SELECT_WRAPPER_ID;
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

#define POINTER(type, name, parameters, arguments)                             \
	type(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
#define SYMBOL(type, name, parameters, arguments) "select_p_" #name,
#define FORWARD(type, name, parameters, arguments)                             \
	type select_p_##name parameters                                        \
	{                                                                      \
		return cons_tres.name arguments;                               \
	}

#define WRAPPED(X)                                                             \
	X(int, job_test, (JOB_TEST_PARAMETERS), )                              \
	X(int, job_begin, (job_record_t *), )                                  \
	X(int, select_nodeinfo_set, (job_record_t *), )                        \
	X(int, job_fini, (job_record_t *), )                                   \
	X(int, job_resized, (job_record_t *, node_record_t *), )               \
	X(int, job_expand, (job_record_t *, job_record_t *), )                 \
	X(int, node_init, (void), )                                            \
	X(int, reconfigure, (void), ) SELECT_NODEINFO_ALLOC(X)

static struct {
	WRAPPED(POINTER)
	SELECT_FORWARDED(POINTER)
} cons_tres;

static plugin_handle_t handle = PLUGIN_INVALID_HANDLE;

/* NULL outside slurmctld, and where SelectType names another plugin. */
static const controller_t *controller;

SELECT_FORWARDED(FORWARD)

static int test_by_cons_tres(const job_test_t *test)
{
	return cons_tres.job_test(JOB_TEST_ARGUMENTS(test));
}

int init(void)
{
	static const char *symbols[] = { WRAPPED(SYMBOL)
						 SELECT_FORWARDED(SYMBOL) };

	handle = plugin_load_and_link("select/cons_tres", ARRAY_SIZE(symbols),
				      symbols, (void **) &cons_tres);
	if (handle == PLUGIN_INVALID_HANDLE) {
		error("sclass: cannot load select/cons_tres from PluginDir");
		return SLURM_ERROR;
	}
	if (!SELECTED_IN_SLURMCTLD(plugin_type))
		return SLURM_SUCCESS;
	controller = controller_attach();
	return controller ? controller->start(test_by_cons_tres) : SLURM_ERROR;
}

void fini(void)
{
	if (controller)
		controller->stop();
	controller = NULL;
	plugin_unload(handle);
	handle = PLUGIN_INVALID_HANDLE;
}

int select_p_job_test(JOB_TEST_PARAMETERS)
{
	job_test_t test = JOB_TEST_FROM_PARAMETERS;

	return controller ? controller->job_test(&test) :
			    test_by_cons_tres(&test);
}

int select_p_job_begin(job_record_t *job)
{
	return controller && !controller->may_begin() ?
		       SLURM_ERROR :
		       cons_tres.job_begin(job);
}

int select_p_select_nodeinfo_set(job_record_t *job)
{
	int rc = cons_tres.select_nodeinfo_set(job);

	if (controller && job->job_resrcs)
		controller->job_started(job);
	return rc;
}

int select_p_job_fini(job_record_t *job)
{
	if (controller)
		controller->job_ending(job);
	return cons_tres.job_fini(job);
}

int select_p_job_resized(job_record_t *job, node_record_t *node)
{
	if (controller)
		controller->job_resized();
	return cons_tres.job_resized(job, node);
}

int select_p_job_expand(job_record_t *from, job_record_t *to)
{
	if (controller)
		controller->job_resized();
	return cons_tres.job_expand(from, to);
}

int select_p_node_init(void)
{
	if (controller)
		controller->state_loaded();
	return cons_tres.node_init();
}

#if SELECT_HAS_NODEINFO_ALLOC
void *select_p_select_nodeinfo_alloc(void)
{
	slurmd_reconfigured();
	return cons_tres.select_nodeinfo_alloc();
}
#endif

int select_p_reconfigure(void)
{
	int rc = cons_tres.reconfigure();

	if (controller)
		controller->queues_changed();
	return rc;
}
