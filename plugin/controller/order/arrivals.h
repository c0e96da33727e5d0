/* When a job joins the line, and when it loses its place there (O2). */
#ifndef CONTROLLER_ARRIVALS_H
#define CONTROLLER_ARRIVALS_H

#include "plugin/controller/order/line.h"

/*
 * Slurm shows a plugin a job before it is complete, and an update before it is
 * applied. So these two only take a note, with the time.
 */
void arrivals_note(uint32_t job_id);
void arrivals_note_update(job_record_t *job);

/* Enters the noted jobs. No submission or update may be half done. */
void arrivals_flush(void);

/*
 * Names the leader of the job that Slurm is testing, or with 0 none. Slurm
 * changes such a job's size and time limit for the length of the test, so a
 * ticket made meanwhile is provisional, and an update is followed only later.
 */
void arrivals_set_tested(uint32_t job_id);

/* After a flush: whether an update of the tested job is yet to be followed. */
bool arrivals_owes_update(void);

/* The ticket of a job that a scheduler is trying, and so is eligible. */
ticket_t *arrivals_admit(job_record_t *leader);

/* For a scheduler's sort, during which no ticket may change. */
void arrivals_notice(ticket_t *ticket);

/* Brings a pending job's ticket up to date. `is_recount` if all were dropped.
 */
ticket_t *arrivals_check(job_record_t *leader, bool is_recount);

/* A job is being deallocated, and may be requeued. */
void arrivals_job_ending(job_record_t *job);

/* A hold, a dependency or a start time; otherwise SCLASS_WHY_UNKNOWN. */
sclass_why_t arrivals_hindrance(job_record_t *leader);

/* Whether it is a pending job, or the leader of one, that may have a ticket. */
bool arrivals_is_pending(const job_record_t *job);

#endif
