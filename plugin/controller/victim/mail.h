/*
 * The mail about the end of a victim's run.
 *
 * Slurm writes it before we hear of that end, and would call an exit on the
 * signal a success or a failure. So it is withheld, and sent from here.
 */
#ifndef CONTROLLER_VICTIM_MAIL_H
#define CONTROLLER_VICTIM_MAIL_H

#include "plugin/controller/compat/compat.h"

/* Returns the types of mail that it has taken from the job. */
uint16_t mail_withhold(job_record_t *job);

/* Gives them back, and sends what is due for the job's present state. */
void mail_release(job_record_t *job, uint16_t types);

#endif
