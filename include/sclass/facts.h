/*
 * What the controller writes into a job's record.
 *
 * Both notes are one block, "[sclass key=value ...]", of numbers and fixed
 * words. Text around the block is kept, and so are keys that are not known.
 */
#ifndef SCLASS_FACTS_H
#define SCLASS_FACTS_H

#include <stdbool.h>
#include <stdint.h>

/* P4: what was settled as a grace began. It is dropped when the run ends. */
typedef struct {
	uint16_t mode; /* Slurm's number for PreemptMode */
	uint16_t mail; /* Slurm's bits for the mail that is withheld */
	bool unsignalled; /* no process of the job got a signal */
} sclass_grace_t;

/* V6. The first two are of one run; the others outlast a requeue. */
typedef struct {
	int64_t at; /* Unix time of the last save */
	uint32_t suspended; /* seconds for which it had been by then */
	uint32_t interval; /* seconds from the save before, or from the start */
	bool is_reported; /* it has a path to watch, or has ever reported */
} sclass_save_t;

/* AdminComment, a stored format. A field that is 0 is not written. */
typedef struct {
	uint32_t preempted_by; /* the job that last preempted this one */
	uint32_t preemptions;
	int64_t preempted_at; /* Unix time of that decision */
	int64_t started_at; /* of the run that it ended, which Slurm can forget
			     */
	int64_t since; /* O2, in Unix microseconds; 0 while not eligible */
	uint32_t set_aside; /* O7: how often Slurm has failed to start it */
	uint32_t misjudged; /* O7: how often it started, though "impossible" */
	uint32_t continues; /* P4: the victim that submitted it in its place */
	uint32_t array_status; /* P4: the worst of its tasks' final runs */
	sclass_grace_t grace;
	sclass_save_t save;
} sclass_facts_t;

/* Any text is accepted, NULL too. What is absent or malformed reads as 0. */
sclass_facts_t sclass_facts_read(const char *comment);

/*
 * The comment with these facts in it; without a block if all of them are 0.
 * Free it. NULL if memory ran out.
 */
char *sclass_facts_write(const char *comment, const sclass_facts_t *facts);

/* Why a pending job has not started. */
typedef enum {
	SCLASS_WHY_UNKNOWN,
	/* The job is waiting: */
	SCLASS_WHY_RESOURCES, /* it is its turn, and there is no room */
	SCLASS_WHY_VICTIMS, /* P3: `job` is the last to leave, by `until` */
	SCLASS_WHY_PATIENCE, /* P6: it could preempt, and will by `until` */
	SCLASS_WHY_PAUSED, /* C1: it would preempt, but for a pause */
	SCLASS_WHY_QUOTA, /* A1, A4 */
	SCLASS_WHY_TURN, /* O1: `job` is the first high job of the queue */
	SCLASS_WHY_HIGHER_CLASS, /* O3, O5: `job` could use its nodes */
	/* The job is not waiting, and holds nobody back: */
	SCLASS_WHY_HELD,
	SCLASS_WHY_DEPENDENCY,
	SCLASS_WHY_BEGIN_TIME,
	SCLASS_WHY_LICENSES,
	SCLASS_WHY_BURST_BUFFER,
	SCLASS_WHY_THROTTLE,
	SCLASS_WHY_LIMIT, /* of its user, account or QOS */
	SCLASS_WHY_RESERVATION,
	SCLASS_WHY_IMPOSSIBLE, /* could not run in its emptied queue */
	SCLASS_WHY_SET_ASIDE, /* O7: Slurm did not start it; next try `until` */
} sclass_why_t;

/* SystemComment of a pending job: the controller's reason of the moment. */
typedef struct {
	sclass_why_t why;
	uint32_t job;
	int64_t until; /* Unix time */
	/* A4: 1 + the index of the quota that binds; 0 for the plain one. */
	uint32_t quota;
} sclass_reason_t;

/* The fixed word: "resources", "higher-class", ... */
const char *sclass_why_name(sclass_why_t why);
bool sclass_why_is_waiting(sclass_why_t why);

sclass_reason_t sclass_reason_read(const char *comment);

/* As sclass_facts_write(). SCLASS_WHY_UNKNOWN removes the block. */
char *sclass_reason_write(const char *comment, const sclass_reason_t *reason);

/*
 * A client's `text` for a comment that is now `current`, which may be NULL:
 * blocks in the text are dropped, and the current block is kept. Free it. NULL
 * if memory ran out.
 */
char *sclass_comment_replace(const char *current, const char *text);

#endif
