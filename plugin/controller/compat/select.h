/* The select plugin interface of each Slurm release. */
#ifndef CONTROLLER_COMPAT_SELECT_H
#define CONTROLLER_COMPAT_SELECT_H

#include "plugin/controller/compat/compat.h"

#include "src/common/plugin.h"

/* clang-format off */

#if SLURM_SINCE(25, 5)
/* Only slurmctld loads the plugin, and knows cons_tres by its id. */
#define SELECT_WRAPPER_ID SELECT_PLUGIN_CONS_TRES
#define SELECTED_IN_SLURMCTLD(type) true
#else
/* The id goes over the wire and into saved state: never change it. */
#define SELECT_WRAPPER_ID 1109
#define SELECTED_IN_SLURMCTLD(type) \
	(running_in_slurmctld() && !xstrcmp(slurm_conf.select_type, type))
#endif

#if !SLURM_SINCE(23, 11)
/*
 * scontrol reserves cores only under the ids of Slurm's own plugins. It does so
 * with this one too, which is free unless the machine is a Cray.
 */
#define SELECT_ID_TO_RESERVE_CORES SELECT_PLUGIN_CRAY_CONS_TRES
#endif

/* Up to 23.02 it is slurmd's only call after it has read its settings anew. */
#define SELECT_HAS_NODEINFO_ALLOC (!SLURM_SINCE(25, 5))
#if SELECT_HAS_NODEINFO_ALLOC
#define SELECT_NODEINFO_ALLOC(X) X(void *, select_nodeinfo_alloc, (void), )
#else
#define SELECT_NODEINFO_ALLOC(X)
#endif

#if SLURM_SINCE(24, 11)
#define WITH_WILL_RUN(...) , __VA_ARGS__
#else
#define WITH_WILL_RUN(...)
#endif

#define JOB_TEST_PARAMETERS \
	job_record_t *job, bitstr_t *nodes, uint32_t min_nodes, \
	uint32_t max_nodes, uint32_t req_nodes, uint16_t mode, \
	list_t *candidates, list_t **victims, reserved_t *reserved \
	WITH_WILL_RUN(will_run_data_t *will_run)

#define JOB_TEST_FROM_PARAMETERS { \
	.job = job, .nodes = nodes, .min_nodes = min_nodes, \
	.max_nodes = max_nodes, .req_nodes = req_nodes, .mode = mode, \
	.candidates = candidates, .victims = victims, .reserved = reserved \
	WITH_WILL_RUN(.will_run = will_run) }

#define JOB_TEST_ARGUMENTS(test) \
	(test)->job, (test)->nodes, (test)->min_nodes, (test)->max_nodes, \
	(test)->req_nodes, (test)->mode, (test)->candidates, (test)->victims, \
	(test)->reserved WITH_WILL_RUN((test)->will_run)

/* Calls that go to cons_tres unchanged: X(type, name, parameters, arguments) */
#define SELECT_FORWARDED(X) \
	X(int, job_ready, (job_record_t *a), (a)) \
	X(int, job_suspend, (job_record_t *a, bool b), (a, b)) \
	X(int, job_resume, (job_record_t *a, bool b), (a, b)) \
	X(int, select_nodeinfo_set_all, (void), ()) \
	SELECT_BEFORE_23_02(X) SELECT_BEFORE_23_11(X) SELECT_BEFORE_25_05(X) \
	SELECT_SINCE_26_05(X)

#if SLURM_SINCE(23, 2)
#define SELECT_BEFORE_23_02(X)
#else
#define SELECT_BEFORE_23_02(X) \
	X(int, job_signal, (void *a, int b), (a, b)) \
	X(char *, select_jobinfo_sprint, (void *a, char *b, size_t c, int d), \
	  (a, b, c, d)) \
	X(char *, select_jobinfo_xstrdup, (void *a, int b), (a, b)) \
	X(int, update_node_config, (int a), (a))
#endif

#if SLURM_SINCE(23, 11)
#define SELECT_BEFORE_23_11(X)
#else
#define SELECT_BEFORE_23_11(X) \
	X(void *, resv_test, (void *a, uint32_t b, void *c, void *d), \
	  (a, b, c, d))
#endif

#if SLURM_SINCE(25, 5)
#define SELECT_BEFORE_25_05(X)
#else
#define SELECT_BEFORE_25_05(X) \
	X(int, state_save, (char *a), (a)) \
	X(int, state_restore, (char *a), (a)) \
	X(int, job_init, (void *a), (a)) \
	X(void *, step_pick_nodes, (void *a, void *b, uint32_t c, void *d), \
	  (a, b, c, d)) \
	X(int, step_start, (void *a), (a)) \
	X(int, step_finish, (void *a, bool b), (a, b)) \
	X(int, select_nodeinfo_pack, (void *a, void *b, uint16_t c), (a, b, c)) \
	X(int, select_nodeinfo_unpack, (void *a, void *b, uint16_t c), \
	  (a, b, c)) \
	X(int, select_nodeinfo_free, (void *a), (a)) \
	X(int, select_nodeinfo_get, (void *a, int b, int c, void *d), \
	  (a, b, c, d)) \
	X(void *, select_jobinfo_alloc, (void), ()) \
	X(int, select_jobinfo_free, (void *a), (a)) \
	X(int, select_jobinfo_set, (void *a, int b, void *c), (a, b, c)) \
	X(int, select_jobinfo_get, (void *a, int b, void *c), (a, b, c)) \
	X(void *, select_jobinfo_copy, (void *a), (a)) \
	X(int, select_jobinfo_pack, (void *a, void *b, uint16_t c), (a, b, c)) \
	X(int, select_jobinfo_unpack, (void *a, void *b, uint16_t c), \
	  (a, b, c)) \
	X(int, get_info_from_plugin, (int a, void *b, void *c), (a, b, c))
#endif

#if SLURM_SINCE(26, 5)
#define SELECT_SINCE_26_05(X) X(void, job_mem_reduce, (job_record_t *a), (a))
#else
#define SELECT_SINCE_26_05(X)
#endif

/* clang-format on */

#endif
