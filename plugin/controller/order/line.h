/*
 * The pending jobs of each queue, in their order.
 *
 * A job that has a class holds a ticket, with a seat in each of its queues. A
 * lane is the part of a queue that is in one reservation, or in none, and has a
 * row of seats for each class. All of it needs the job write lock.
 */
#ifndef CONTROLLER_LINE_H
#define CONTROLLER_LINE_H

#include "plugin/controller/records/queues.h"
#include "sclass/facts.h"
#include "sclass/order.h"

typedef struct ticket ticket_t;
typedef struct lane lane_t;

typedef struct {
	ticket_t *ticket;
	lane_t *lane;
	time_t fits_since; /* 0 unless it had room at the last review */
	time_t nudge_at; /* when to ask Slurm's scheduler again, while it has */

	/* What sort.c has found out, and in which sort. */
	uint64_t ranked_in;
	int tier;
	bool is_head;
} seat_t;

struct ticket {
	ticket_t *next_in_bucket;
	uint32_t job_id; /* of a heterogeneous job's leader */
	uint32_t priority, qos_id;
	sclass_place_t place;
	uint64_t request, circumstances, time_limit; /* hashes */
	sclass_why_t hindrance; /* a hold, a dependency or a start time */
	sclass_verdict_t verdict; /* as in its SystemComment */
	int64_t noticed; /* when a scheduler saw that the hindrance was gone */
	uint64_t counted; /* the last census that saw the job */
	bool is_provisional; /* made while Slurm tested it: the hashes may be
				off */
	bool is_reviewed, is_void;
	int seat_count;
	seat_t seats[];
};

typedef struct {
	seat_t **seats; /* void tickets stay until line_end_batch() */
	int count, size;
	int next_plan, next_verdict; /* where the last review ran out of time */

	/* What turn.c has found out, and in which epoch. */
	uint64_t head_epoch, wants_epoch;
	int head; /* no seat before this one is waiting */
	bitstr_t *usable; /* by any waiting job */
	bitstr_t
		*wanted; /* by one that waits for more than quota or its turn */
} row_t;

struct lane {
	const queue_t *queue;
	char *reservation;
	row_t rows[SCLASS_CLASS_COUNT];
};

/* Drops all tickets and lanes. */
void line_clear(void);

/* NULL if the job has none. It lasts until line_end_batch(). */
ticket_t *line_ticket(uint32_t job_id);

/* Replaces the job's ticket. NULL if it has no class in any queue. */
ticket_t *line_enter(job_record_t *leader);

void line_leave(uint32_t job_id);

/* The seat in that queue, or NULL. `ticket` and `queue` may be NULL. */
seat_t *line_seat(ticket_t *ticket, const queue_t *queue);

row_t *line_row(const seat_t *seat);

/* Negative if `a` goes before `b` in a lane. Total. */
int line_compare(const ticket_t *a, const ticket_t *b);

/*
 * Between these two, rows are out of order and priorities may be changed. The
 * end drops the tickets that `census` has not counted.
 */
void line_begin_batch(void);
void line_end_batch(uint64_t census);

int line_lane_count(void);
lane_t *line_lane(int index);

bool line_is_empty(void);

#endif
