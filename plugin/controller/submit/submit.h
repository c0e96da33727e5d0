/* Checking a job as it is submitted or updated (S1-S6, Q2, Q3, A1). */
#ifndef CONTROLLER_SUBMIT_H
#define CONTROLLER_SUBMIT_H

#include "plugin/controller/compat/compat.h"

/*
 * Both need the locks that a job_submit plugin is called with, and return a
 * Slurm error code. They set the QOS in `desc`, and add a line for the user to
 * `*message`, an xstring, unless `message` is NULL.
 */
int submit_check_new(job_desc_msg_t *desc, char **message);
int submit_check_update(job_desc_msg_t *desc, job_record_t *job, uid_t uid,
			char **message);

/*
 * Ahead of the site's own submit plugins, these put the QOS that the job asks
 * for into `desc`. They refuse nothing, and the two above undo them.
 */
void submit_show_new(job_desc_msg_t *desc);
void submit_show_update(job_desc_msg_t *desc, job_record_t *job, uid_t uid);

#endif
