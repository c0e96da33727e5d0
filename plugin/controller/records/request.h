/* Telling whether two pending jobs, or one job at two times, ask for the same.
 */
#ifndef CONTROLLER_REQUEST_H
#define CONTROLLER_REQUEST_H

#include "plugin/controller/compat/compat.h"

/* All that could decide whether and where it starts, but for what follows. */
uint64_t request_hash(job_record_t *leader);
uint64_t request_hash_time_limit(job_record_t *leader);

/* Only what O2 calls its queue, size, nodes and constraints. */
uint64_t request_hash_size(job_record_t *leader);

/* Each takes NULL too. */
uint64_t hash_text(uint64_t hash, const char *text);
uint64_t hash_bitmap(uint64_t hash, bitstr_t *bitmap);

#endif
