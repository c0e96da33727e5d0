/* The cheapest way to make room on one node, under the quota, or both. */
#ifndef SCLASS_VICTIMS_ROOM_H
#define SCLASS_VICTIMS_ROOM_H

#include "cover.h"
#include "model.h"

#pragma GCC visibility push(hidden)

/* Calls of `link_score`; later ties go unscored. */
#define MAX_LINK_SCORES 2048

typedef struct {
	int candidate;
	const sclass_holding_t *holding;
} tenant_t;

typedef struct {
	model_t *model;
	sclass_class_t ceiling; /* V1: no victim is of a higher class */
	cost_t *price; /* by candidate; at first the true cost */
	cover_t *cover; /* has the latest answer */
	int64_t effort_limit; /* past it, every search is greedy */

	tenant_t *tenants; /* those of node n start at `first_tenant[n]` */
	int *first_tenant;
	int *relievers, reliever_count; /* all that the quota could need */
	bool *listed; /* scratch, by candidate */
	int *best, best_count; /* scratch: candidates */
	int *unproven; /* scratch: nodes */
	int scored_node, scores_left;
} room_t;

/* What to make room for. Candidates that are stopped already cost nothing. */
typedef struct {
	int node; /* -1 for the quota alone */
	int demand;
	int64_t units;
	bool quota; /* get under the quota too */
	bool links; /* break ties by `link_score` */
} room_request_t;

/* NULL if memory ran out. */
room_t *room_create(arena_t *arena, model_t *model, sclass_class_t ceiling);

/* The part of a candidate's relief that the job has a use for. */
int64_t room_relief(const sclass_problem_t *problem, int candidate, int limit);

/* A short search, whose answer is in `room->cover`. False if there is none. */
bool room_quote(room_t *room, const room_request_t *request);

/* Stops the victims of the answer in `room->cover`. */
void room_accept(room_t *room);

/*
 * V4. Stops the cheapest victims for the request on any node that is not
 * `barred` (by node, or NULL), or on `request.node` if that is not -1. Returns
 * the node, or -1 if none will do.
 */
int room_make(room_t *room, room_request_t request, const bool *barred);

/* Stops the cheapest victims that get the queue under its quota. */
bool room_meet_quota(room_t *room);

#pragma GCC visibility pop

#endif
