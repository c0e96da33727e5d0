/* Whose turn it is, and who must keep off which nodes (O1, O3, O5). */
#include "plugin/sched/turn.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/job.h"
#include "plugin/sched/line.h"
#include "plugin/sched/quota.h"

/* The first waiting record; with `self`, only if it goes before that one. */
static record_t *first_waiting(sched_t *sched, line_t *line,
			       const record_t *self)
{
	INVARIANT(sched->budget.effort != EFFORT_NONE);
	line_sort(line);
	if (line->cursor_for != sched->rewinds)
		line->cursor = 0;
	line->cursor_for = sched->rewinds;
	/* An answer that has changed moves the cursor back. */
	while (line->cursor < line->records.count) {
		int at = line->cursor;
		record_t *record = line->records.items[at];
		bool is_waiting;

		if (self && line_compare(record->job, self->job) >= 0)
			break;
		is_waiting = record_is_waiting(sched, record) &&
			     job_verify(sched, record->job);
		if (is_waiting && line->cursor == at)
			return record;
		if (!is_waiting && line->cursor == at)
			line->cursor++;
	}
	return NULL;
}

record_t *turn_head(sched_t *sched, line_t *line)
{
	return first_waiting(sched, line, NULL);
}

record_t *turn_known_head(sched_t *sched, line_t *line)
{
	line_sort(line);
	FOR_EACH (record_t, record, line->records)
		if (record_is_waiting(sched, record))
			return record;
	return NULL;
}

record_t *turn_first_ahead(sched_t *sched, const record_t *record)
{
	return first_waiting(sched, record->line, record);
}

record_t *turn_first_unclaimed(sched_t *sched, line_t *line, int *at)
{
	if (!turn_head(sched, line))
		return NULL;
	for (*at = MAX(*at, line->cursor); *at < line->records.count; ++*at) {
		record_t *record = line->records.items[*at];

		/* The claim of an array is for one of its tasks. */
		if (record->job->claim && record->job->is_array)
			break;
		if (!record->job->claim && record_is_waiting(sched, record))
			return record;
	}
	return NULL;
}

static bool has_idle_gpus(const sched_t *sched,
			  const sclass_component_t *component,
			  const nodeset_t *nodes)
{
	const sclass_demand_t *demand = &component->demand;
	int64_t least = sclass_demand_least(demand).of[SCLASS_GPUS];
	int64_t spread = demand->units * demand->unit.of[SCLASS_GPUS];
	int count = 0;

	NODESET_FOR_EACH (index, component->usable) {
		const node_t *node = &sched->nodes[index];

		if (!nodeset_has(nodes, index) ||
		    MAX(node->idle_gpus, 0) < least ||
		    (demand->whole_nodes && node->portions_held))
			continue;
		spread -= MAX(node->idle_gpus, 0);
		if (++count >= demand->min_nodes && spread <= 0)
			return true;
	}
	return false;
}

typedef bool component_test_t(const sched_t *sched,
			      const sclass_component_t *component,
			      const nodeset_t *nodes);

/* Whether all components of some possible option pass the test. */
static bool any_option(const sched_t *sched, const fit_t *fit,
		       const nodeset_t *nodes, component_test_t *test)
{
	for (const option_t *option = fit->options;
	     option < fit->options + fit->count; option++) {
		bool passes = option->is_possible;

		for (int i = 0; passes && i < option->model.count; i++)
			passes = test(sched, &option->model.components[i],
				      nodes);
		if (passes)
			return true;
	}
	return false;
}

bool fit_has_idle_gpus(const sched_t *sched, const fit_t *fit,
		       const nodeset_t *nodes)
{
	return any_option(sched, fit, nodes, has_idle_gpus);
}

/* Whether, as far as its own queue goes, it is such a job's turn anywhere. */
static bool has_turn(const sched_t *sched, const record_t *record,
		     const record_t *head, const nodeset_t *taken_by_higher)
{
	if (record->line->class == SCLASS_HIGH)
		return record_fit(record) == record_fit(head);
	return !nodeset_covers(taken_by_higher, record_usable(sched, record));
}

static void add_wants(sched_t *sched, const record_t *record,
		      const record_t *head, const nodeset_t *taken_by_higher)
{
	line_t *line = record->line;
	const fit_t *fit = record_fit(record);

	if (quota_of_class_is_lacking(sched, record))
		return;
	nodeset_add(line->usable, record_usable(sched, record));
	if (!fit ||
	    (!nodeset_covers(line->wanted, record_usable(sched, record)) &&
	     !quota_is_lacking(sched, record) &&
	     (has_turn(sched, record, head, taken_by_higher) ||
	      !fit_has_idle_gpus(sched, fit, fit->usable))))
		nodeset_add(line->wanted, record_usable(sched, record));
}

static void collect_wants(sched_t *sched, line_t *line, const record_t *head,
			  const nodeset_t *taken_by_higher)
{
	nodeset_t *all = nodeset_copy(sched->available);
	uint64_t walk = ++sched->walks;

	nodeset_keep(all, line->queue->nodes);
	line->usable = nodeset_create(sched->node_count);
	line->wanted = nodeset_create(sched->node_count);
	/* A4: no high job can start before its head does. */
	if (line->class == SCLASS_HIGH &&
	    quota_of_class_is_lacking(sched, head))
		nodeset_clear(all);
	add_wants(sched, head, head, taken_by_higher);
	/* Backwards, since a class may lose its last member on the way. */
	for (int i = line->classes.count - 1;
	     i >= 0 && !nodeset_covers(line->wanted, all); i--) {
		const eq_class_t *class;
		const record_t *member;
		fit_t *fit;

		if (i >= line->classes.count)
			continue;
		class = line->classes.items[i];
		if (class->fit && class->fit->walk == walk)
			continue;
		do
			member = class->members;
		while (!record_is_waiting(sched, member) && !member->eq_class &&
		       class->members);
		if (!record_is_waiting(sched, member))
			continue;
		if ((fit = record_fit(member)))
			fit->walk = walk;
		add_wants(sched, member, head, taken_by_higher);
	}
	free(all);
}

const line_t *turn_wants(sched_t *sched, line_t *line)
{
	const record_t *head = turn_head(sched, line);
	nodeset_t *taken_by_higher;

	if (head && line->usable &&
	    line->wants_for == sched->generation.revision)
		return line;
	free(line->usable);
	free(line->wanted);
	line->usable = line->wanted = NULL;
	if (!head)
		return line;
	taken_by_higher = nodeset_create(sched->node_count);
	for (sclass_class_t class = SCLASS_HIGH; class > line->class; class --)
		if (turn_wants(sched, line_sibling(line, class))->usable)
			nodeset_add(taken_by_higher,
				    line_sibling(line, class)->usable);
	collect_wants(sched, line, head, taken_by_higher);
	line->wants_for = sched->generation.revision;
	free(taken_by_higher);
	return line;
}

/* Returns a waiting job that took nodes away, or 0. */
static uint32_t yield_to(sched_t *sched, const line_t *own, line_t *line,
			 nodeset_t *nodes)
{
	bool same_queue = line->queue == own->queue;
	const nodeset_t *theirs;
	const record_t *head;

	if (!line->records.count ||
	    !sclass_order_yields(own->class, line->class, same_queue, false) ||
	    !nodeset_overlaps(nodes, line->queue->nodes) ||
	    !turn_wants(sched, line)->usable)
		return 0;
	theirs =
		sclass_order_yields(own->class, line->class, same_queue, true) ?
			line->usable :
			line->wanted;
	if (!nodeset_overlaps(nodes, theirs) ||
	    !(head = turn_head(sched, line)))
		return 0;
	nodeset_remove(nodes, theirs);
	return head->job->id;
}

/* C2: returns a promoted job of its line that took nodes away, or 0. */
static uint32_t yield_to_promoted(sched_t *sched, const record_t *record,
				  nodeset_t *nodes)
{
	uint32_t id = 0;

	line_sort(record->line);
	FOR_EACH (record_t, other, record->line->records) {
		if (other == record || !other->job->place.promoted_at)
			break;
		if (record_is_waiting(sched, other) &&
		    nodeset_overlaps(nodes, record_usable(sched, other))) {
			nodeset_remove(nodes, record_usable(sched, other));
			id = id ? id : other->job->id;
		}
	}
	return id;
}

/* For a job that is left too few nodes. */
static sclass_why_t name_yielding(const sched_t *sched, const record_t *record,
				  uint32_t other_id)
{
	return job_by_id(sched, other_id)->place.class == record->line->class ?
		       SCLASS_WHY_TURN :
		       SCLASS_WHY_HIGHER_CLASS;
}

sclass_reason_t turn_narrow(sched_t *sched, const record_t *record,
			    nodeset_t *nodes)
{
	line_t *own = record->line;
	sclass_reason_t reason = { 0 };
	uint32_t promoted;

	if (own->class == SCLASS_HIGH) {
		const record_t *first = turn_first_ahead(sched, record);

		return first ? (sclass_reason_t){ .why = SCLASS_WHY_TURN,
						  .job = first->job->id } :
			       reason;
	}
	FOR_EACH (line_t, lines, sched->lines) {
		if (lines->reservation != own->reservation)
			continue;
		for (sclass_class_t class = SCLASS_HIGH; class > own->class;
		     class --) {
			uint32_t id =
				yield_to(sched, own, &lines[class], nodes);

			reason.job = reason.job ? reason.job : id;
		}
	}
	promoted = yield_to_promoted(sched, record, nodes);
	reason.job = reason.job ? reason.job : promoted;
	if (reason.job && nodeset_is_empty(nodes))
		reason.why = name_yielding(sched, record, reason.job);
	return reason;
}

void turn_narrow_newcomer(sched_t *sched, const record_t *record,
			  nodeset_t *nodes)
{
	const line_t *own = record->line;

	FOR_EACH (line_t, lines, sched->lines)
		for (sclass_class_t class = SCLASS_HIGH;
		     lines->reservation == own->reservation &&
		     class > own->class;
		     class --)
			if (turn_wants(sched, &lines[class])->wanted)
				nodeset_remove(nodes, lines[class].wanted);
}

static bool is_left_enough(const sched_t *sched,
			   const sclass_component_t *component,
			   const nodeset_t *nodes)
{
	(void) sched;
	return nodeset_count_common(component->usable, nodes) >=
		       component->demand.min_nodes &&
	       (!component->required ||
		nodeset_covers(nodes, component->required));
}

sclass_reason_t turn_nodes(sched_t *sched, const record_t *record,
			   nodeset_t **nodes)
{
	const fit_t *fit = record_fit(record);
	sclass_reason_t reason;

	*nodes = nodeset_copy(fit->usable);
	reason = turn_narrow(sched, record, *nodes);
	if (!reason.why && reason.job &&
	    !any_option(sched, fit, *nodes, is_left_enough))
		reason.why = name_yielding(sched, record, reason.job);
	return reason;
}
