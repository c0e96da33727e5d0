/*
 * The library that the select, preempt and job_submit plugins share.
 *
 * Slurm loads each plugin privately, and up to 24.11 loads select plugins into
 * every client too, where slurmctld's symbols do not exist. So no plugin links
 * to the library: each opens it, inside slurmctld only.
 */
#ifndef CONTROLLER_CONTROLLER_H
#define CONTROLLER_CONTROLLER_H

#include "plugin/controller/allocator.h"

/* Hooks need the job write lock unless their own header says otherwise. */
typedef struct {
	const char *version; /* first in every release */
	int (*attach)(void);

	/* select */
	int (*start)(allocator_t cons_tres); /* these two with no lock */
	void (*stop)(void);
	int (*job_test)(job_test_t *test);
	bool (*may_begin)(void);
	void (*job_started)(job_record_t *job);
	void (*job_ending)(job_record_t *job);
	void (*job_resized)(void);
	void (*state_loaded)(void); /* a start, reconfigure or takeover */
	void (*queues_changed)(void);

	/* preempt */
	bool (*goes_before)(const job_queue_rec_t *a, const job_queue_rec_t *b);
	uint16_t (*preempt_mode)(const job_record_t *job);
	uint32_t (*grace_time)(const job_record_t *job);

	/* job_submit */
	int (*check_new)(job_desc_msg_t *desc, char **message);
	int (*check_update)(job_desc_msg_t *desc, job_record_t *job, uid_t uid,
			    char **message);
	void (*show_new)(job_desc_msg_t *desc);
	void (*show_update)(job_desc_msg_t *desc, job_record_t *job, uid_t uid);
} controller_t;

/* For a plugin's init(). Logs the cause and returns NULL on a failure. */
const controller_t *controller_attach(void);

#endif
