/* libslurm's headers, and all that differs in them from 22.05 to 26.05. */
#ifndef SCLASS_COMMAND_COMPAT_H
#define SCLASS_COMMAND_COMPAT_H

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <slurm/slurm_version.h>
#include <slurm/slurmdb.h>

#define SLURM_SINCE(year, month)                                               \
	(SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))

#if SLURM_SINCE(23, 11)
typedef list_t slurm_list_t;
#else
typedef struct xlist slurm_list_t;
#endif

/*
 * libslurm exports these in every release but declares them in no header.
 * With them, times and reasons read exactly as in Slurm's own commands.
 */
extern int slurm_bit_test(bitstr_t *bits, int64_t bit);
extern int64_t slurm_bit_size(bitstr_t *bits);
extern int slurm_time_str2mins(const char *text);
extern time_t slurm_parse_time(const char *text, int in_the_past);
#if SLURM_SINCE(24, 5)
extern const char *slurm_job_state_reason_string(enum job_state_reason reason);
#define compat_reason_name slurm_job_state_reason_string
#else
extern const char *slurm_job_reason_string(enum job_state_reason reason);
#define compat_reason_name slurm_job_reason_string
#endif

#if SLURM_SINCE(26, 5)
#define compat_free_conf slurm_free_conf
#else
#define compat_free_conf slurm_free_ctl_conf
#endif

/* In a slurmdb_assoc_cond_t: QOS lists as they are stored, with + and -. */
#if SLURM_SINCE(24, 11)
#define COMPAT_RAW_QOS .flags = ASSOC_COND_FLAG_RAW_QOS
#else
#define COMPAT_RAW_QOS .with_raw_qos = 1
#endif

#if SLURM_SINCE(23, 11)
#define COMPAT_QOS_FLAG_RELATIVE QOS_FLAG_RELATIVE
#else
#define COMPAT_QOS_FLAG_RELATIVE 0
#endif

/* Whether AllowAccounts and DenyAccounts cover the accounts below theirs. */
#define COMPAT_PARTITIONS_TAKE_SUBACCOUNTS SLURM_SINCE(23, 2)

/* Whether slurmdbd fails to tell slurmctld what sub-accounts pass down. */
#define COMPAT_GRANTS_NEED_RECONFIGURE                                         \
	(SLURM_SINCE(23, 11) && !SLURM_SINCE(25, 5))

/* Whether the select plugin's id is in replies to clients; in a step's launch.
 */
#define COMPAT_CLIENTS_LOAD_SELECT (!SLURM_SINCE(25, 5))
#define COMPAT_STEPS_NAME_SELECT (!SLURM_SINCE(24, 5))

/* Whether slurmd compares SelectType with "select/cons_tres" exactly. */
#define COMPAT_SLURMD_NEEDS_SPANK (!SLURM_SINCE(25, 11))

#if SLURM_SINCE(25, 11)
#define COMPAT_CONSUMES_MEMORY SELECT_MEMORY
#else
#define COMPAT_CONSUMES_MEMORY CR_MEMORY
#endif

/* Bits of the public accounting_storage_enforce, which has no public names. */
enum {
	COMPAT_ENFORCE_ASSOCIATIONS = 1 << 0,
	COMPAT_ENFORCE_LIMITS = 1 << 1,
	COMPAT_ENFORCE_WCKEYS = 1 << 2,
	COMPAT_ENFORCE_QOS = 1 << 3,
	COMPAT_ENFORCE_SAFE = 1 << 4,
	COMPAT_ENFORCE_NO_JOBS = 1 << 5,
	COMPAT_ENFORCE_NO_STEPS = 1 << 6,
};

/* The options of preemption moved to a key of their own. */
#if SLURM_SINCE(23, 2)
#define COMPAT_SIGNAL_SETTING "PreemptParameters=send_user_signal"
#define compat_preempt_parameters(conf) ((conf)->preempt_params)
#define compat_signal_parameters(conf) ((conf)->preempt_params)
#else
#define COMPAT_SIGNAL_SETTING "SlurmctldParameters=preempt_send_user_signal"
#define compat_preempt_parameters(conf) ((const char *) NULL)
#define compat_signal_parameters(conf) ((conf)->slurmctld_params)
#endif

#endif
