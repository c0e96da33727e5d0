/*
 * The fields of a job's record and details that do not count as they stand when
 * two requests are compared (records/request.c). Any other field makes jobs
 * differ unless its bytes are equal, so a new one can cost time and no more.
 *
 * TEXT: a string that counts by its content.
 * SKIP: it has no bearing on a start, or follows from fields that count, or the
 * scheduler keeps rewriting it.
 */
#ifndef CONTROLLER_COMPAT_FIELDS_H
#define CONTROLLER_COMPAT_FIELDS_H

#include "plugin/controller/compat/compat.h"

/* clang-format off */
#if SLURM_SINCE(23, 2)
#define JOB_FIELDS_23_02(TEXT, SKIP) \
	TEXT(extra) TEXT(lic_req) SKIP(container_id) SKIP(failed_node)
#define DETAILS_FIELDS_23_02(TEXT, SKIP) SKIP(job_size_bitmap)
#define JOB_SIZES(details) ((details)->job_size_bitmap)
#else
#define JOB_FIELDS_23_02(TEXT, SKIP)
#define DETAILS_FIELDS_23_02(TEXT, SKIP) TEXT(extra)
#define JOB_SIZES(details) NULL
#endif

#if SLURM_SINCE(23, 11)
#define JOB_FIELDS_23_11(TEXT, SKIP) \
	SKIP(extra_constraints) SKIP(id) SKIP(node_addrs) SKIP(prolog_launch_time)
#else
#define JOB_FIELDS_23_11(TEXT, SKIP) SKIP(cr_enabled)
#endif

#if SLURM_SINCE_PATCH(25, 5, 1) || \
	(SLURM_SINCE_PATCH(24, 11, 7) && !SLURM_SINCE(25, 5))
#define JOB_FIELDS_24_05(TEXT, SKIP) SKIP(switch_jobinfo) SKIP(prio_mult)
#elif SLURM_SINCE(24, 5)
#define JOB_FIELDS_24_05(TEXT, SKIP) SKIP(switch_jobinfo) SKIP(part_prio)
#else
#define JOB_FIELDS_24_05(TEXT, SKIP) SKIP(priority_array)
#endif

#if SLURM_SINCE(24, 11)
#define JOB_FIELDS_24_11(TEXT, SKIP) SKIP(qos_list)
#define DETAILS_FIELDS_24_11(TEXT, SKIP) TEXT(qos_req)
#else
#define JOB_FIELDS_24_11(TEXT, SKIP)
#define DETAILS_FIELDS_24_11(TEXT, SKIP)
#endif

#if SLURM_SINCE(25, 5)
#define JOB_FIELDS_25_05(TEXT, SKIP) \
	SKIP(node_bitmap_preempt) SKIP(alloc_tls_cert) SKIP(licenses_allocated)
#define DETAILS_FIELDS_25_05(TEXT, SKIP) TEXT(resv_req)
#else
#define JOB_FIELDS_25_05(TEXT, SKIP) SKIP(front_end_ptr) SKIP(select_jobinfo)
#define DETAILS_FIELDS_25_05(TEXT, SKIP)
#endif

#if SLURM_SINCE(25, 11)
#define JOB_FIELDS_25_11(TEXT, SKIP) \
	SKIP(hres_select) SKIP(job_next_sluid) SKIP(step_id) SKIP(topo_jobinfo)
#else
#define JOB_FIELDS_25_11(TEXT, SKIP)
#endif

#if SLURM_SINCE(26, 11)
#define JOB_FIELDS_26_11(TEXT, SKIP) SKIP(alloc_partition) SKIP(runtime)
#else
#define JOB_FIELDS_26_11(TEXT, SKIP) SKIP(container_type)
#endif

#if SLURM_SINCE(26, 5)
#define JOB_FIELDS_26_05(TEXT, SKIP) \
	TEXT(exclusive) TEXT(oversubscribe) SKIP(steps_drained_subs) \
	JOB_FIELDS_26_11(TEXT, SKIP)
#else
#define JOB_FIELDS_26_05(TEXT, SKIP)
#endif

#define JOB_FIELDS(TEXT, SKIP) \
	TEXT(account) TEXT(alloc_node) TEXT(batch_features) TEXT(burst_buffer) \
	TEXT(clusters) TEXT(cpus_per_tres) TEXT(licenses) TEXT(mcs_label) \
	TEXT(mem_per_tres) TEXT(network) TEXT(partition) TEXT(tres_bind) \
	TEXT(tres_freq) TEXT(tres_per_job) TEXT(tres_per_node) \
	TEXT(tres_per_socket) TEXT(tres_per_task) TEXT(tres_req_str) \
	/* Who it is, and what is said of it: */ \
	SKIP(admin_comment) SKIP(alloc_resp_port) SKIP(alloc_sid) \
	SKIP(array_job_id) SKIP(array_recs) SKIP(array_task_id) SKIP(comment) \
	SKIP(container) SKIP(db_flags) SKIP(db_index) SKIP(fed_details) \
	SKIP(het_details) SKIP(het_job_id) SKIP(het_job_id_set) \
	SKIP(het_job_list) SKIP(job_array_next_j) SKIP(job_array_next_t) \
	SKIP(job_id) SKIP(job_next) SKIP(mail_type) SKIP(mail_user) SKIP(name) \
	SKIP(origin_cluster) SKIP(other_port) SKIP(resp_host) \
	SKIP(selinux_context) SKIP(spank_job_env) SKIP(spank_job_env_size) \
	SKIP(system_comment) SKIP(user_name) SKIP(wckey) \
	/* Its rank, and the scheduler's notes: */ \
	SKIP(best_switch) SKIP(billable_tres) SKIP(burst_buffer_state) \
	SKIP(cpu_cnt) SKIP(direct_set_prio) SKIP(job_state) \
	SKIP(last_sched_eval) SKIP(node_cnt_wag) SKIP(part_ptr) \
	SKIP(preempt_in_progress) SKIP(prio_factors) SKIP(priority) \
	SKIP(qos_blocking_ptr) SKIP(sched_nodes) SKIP(site_factor) \
	SKIP(state_desc) SKIP(state_reason) SKIP(state_reason_prev_db) \
	SKIP(total_cpus) \
	/* An earlier run: */ \
	SKIP(alias_list) SKIP(batch_host) SKIP(derived_ec) SKIP(end_time) \
	SKIP(end_time_exp) SKIP(exit_code) SKIP(gres_detail_cnt) \
	SKIP(gres_detail_str) SKIP(gres_list_alloc) SKIP(gres_used) \
	SKIP(job_preempt_comp) SKIP(job_resrcs) SKIP(next_step_id) \
	SKIP(node_bitmap) SKIP(node_bitmap_cg) SKIP(node_bitmap_pr) \
	SKIP(node_cnt) SKIP(nodes) SKIP(nodes_completing) SKIP(nodes_pr) \
	SKIP(pre_sus_time) SKIP(preempt_time) SKIP(requid) SKIP(resize_time) \
	SKIP(restart_cnt) SKIP(start_time) SKIP(step_list) SKIP(suspend_time) \
	SKIP(time_last_active) SKIP(tot_sus_time) SKIP(total_nodes) \
	SKIP(tres_alloc_cnt) SKIP(tres_alloc_str) SKIP(tres_fmt_alloc_str) \
	/* Parsed from text that counts: */ \
	SKIP(gres_list_req) SKIP(gres_list_req_accum) SKIP(license_list) \
	SKIP(part_ptr_list) SKIP(resv_id) SKIP(resv_list) SKIP(resv_ptr) \
	SKIP(tres_fmt_req_str) SKIP(tres_req_cnt) \
	/* records/request.c sees to these: */ \
	SKIP(batch_flag) SKIP(bit_flags) SKIP(deadline) SKIP(details) \
	SKIP(limit_set) SKIP(resv_name) SKIP(time_limit) SKIP(time_min) \
	JOB_FIELDS_23_02(TEXT, SKIP) JOB_FIELDS_23_11(TEXT, SKIP) \
	JOB_FIELDS_24_05(TEXT, SKIP) \
	JOB_FIELDS_24_11(TEXT, SKIP) JOB_FIELDS_25_05(TEXT, SKIP) \
	JOB_FIELDS_25_11(TEXT, SKIP) JOB_FIELDS_26_05(TEXT, SKIP)

#define DETAILS_FIELDS(TEXT, SKIP) \
	TEXT(cluster_features) TEXT(cpu_bind) TEXT(exc_nodes) TEXT(features) \
	TEXT(mem_bind) TEXT(prefer) TEXT(req_nodes) \
	/* What it runs, and when: */ \
	SKIP(acctg_freq) SKIP(accrue_time) SKIP(argc) SKIP(argv) \
	SKIP(begin_time) SKIP(crontab_entry) SKIP(depend_list) \
	SKIP(dependency) SKIP(env_cnt) SKIP(env_hash) SKIP(env_sup) SKIP(nice) \
	SKIP(orig_dependency) SKIP(req_context) SKIP(script) SKIP(script_hash) \
	SKIP(std_err) SKIP(std_in) SKIP(std_out) SKIP(submit_line) \
	SKIP(submit_time) SKIP(work_dir) SKIP(x11_magic_cookie) \
	SKIP(x11_target) SKIP(x11_target_port) \
	/* The scheduler's notes, and its versions of the orig_ fields: */ \
	SKIP(cpus_per_task) SKIP(feature_list_use) SKIP(features_use) \
	SKIP(max_cpus) SKIP(min_cpus) SKIP(min_gres_cpu) SKIP(min_job_gres_cpu) \
	SKIP(pn_min_cpus) SKIP(pn_min_memory) SKIP(preempt_start_time) \
	SKIP(usable_nodes) \
	/* Parsed from text that counts, or seen to by records/request.c: */ \
	SKIP(exc_node_bitmap) SKIP(feature_list) SKIP(mc_ptr) \
	SKIP(prefer_list) SKIP(req_node_bitmap) \
	DETAILS_FIELDS_23_02(TEXT, SKIP) DETAILS_FIELDS_24_11(TEXT, SKIP) \
	DETAILS_FIELDS_25_05(TEXT, SKIP)

/* The bits of `bit_flags` that come and go while a job is pending. */
#define PASSING_FLAGS \
	(BACKFILL_TEST | BACKFILL_SCHED | BACKFILL_LAST | TEST_NOW_ONLY | \
	 JOB_MAGNETIC | JOB_ACCRUE_OVER | JOB_DEPENDENT | JOB_WAS_RUNNING | \
	 JOB_KILL_HURRY | TRES_STR_CALC)
/* clang-format on */

#endif
