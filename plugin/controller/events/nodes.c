/* Telling the scheduler of nodes, queues and reservations. */
#include "plugin/controller/events/nodes.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/controls/controls.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/request.h"
#include "plugin/controller/records/resources.h"

/* Seconds that nodes have to register, once slurmctld has loaded its state. */
#define REGISTRATION_WAIT 120

/* Seconds more that a victim may take to complete: giving up costs another. */
#define VICTIM_WAIT 120

typedef struct {
	uint64_t setup; /* a hash */
	time_t completing_since;
	bool has_victim;
} known_node_t;

static known_node_t *known;
static int known_count;
static bitstr_t *known_avail, *known_up, *known_completing;
static time_t loaded_at, reservations_at;
static uint64_t reservations; /* a hash */
static bool have_queues_changed;

void nodes_note_queues_changed(void)
{
	have_queues_changed = true;
}

void nodes_note_state_loaded(void)
{
	loaded_at = time(NULL);
}

void nodes_note_victim_end(const job_record_t *job)
{
	if (!job->node_bitmap)
		return;
	FOR_EACH_NODE (index, job->node_bitmap)
		if (index < known_count)
			known[index].has_victim = true;
}

static uint64_t hash_setup(const node_record_t *node,
			   const portions_t *capacity)
{
	uint64_t hash = sclass_hash(node->weight, node_has_like_gpus(node));

	hash = hash_text(hash_text(hash, node->features), node->features_act);
	hash = hash_text(sclass_hash(hash, node->tmp_disk), node->extra);
	hash = sclass_hash(hash, node->slurmd_start_time);
	for (int i = 0; i < capacity->count; i++)
		hash = sclass_hash(sclass_hash(hash, capacity->items[i].count),
				   capacity->items[i].resource.type);
	return hash | 1;
}

void nodes_tell_setups(sclass_sched_t *sched)
{
	portions_t capacity = { 0 };

	for (int i = 0; i < known_count; i++) {
		const node_record_t *node = node_record_table_ptr[i];
		sclass_node_setup_t setup = { 0 };
		uint64_t hash = 0;

		capacity.count = 0;
		if (node) {
			node_add_portions(&capacity, node);
			setup = (sclass_node_setup_t){
				capacity.items, capacity.count, node->weight,
				node_has_like_gpus(node)
			};
			hash = hash_setup(node, &capacity);
		}
		if (hash != known[i].setup)
			sclass_sched_set_node(sched, clock_now(), i, &setup);
		known[i].setup = hash;
	}
	free(capacity.items);
}

static bool is_out_of_service(const node_record_t *node)
{
	return IS_NODE_DOWN(node) || IS_NODE_DRAIN(node) ||
	       IS_NODE_FAIL(node) || IS_NODE_FUTURE(node);
}

static bool is_unregistered(const node_record_t *node, time_t now)
{
	return now - loaded_at < REGISTRATION_WAIT &&
	       !node->slurmd_start_time && !is_out_of_service(node) &&
	       !IS_NODE_NO_RESPOND(node) && !IS_NODE_CLOUD(node) &&
	       !IS_NODE_POWERED_DOWN(node) && !IS_NODE_POWERING_DOWN(node) &&
	       !IS_NODE_POWERING_UP(node);
}

static bool is_returning(const node_record_t *node)
{
	if (IS_NODE_REBOOT_ISSUED(node))
		return bit_test(rs_node_bitmap, node->index);
	return IS_NODE_POWERING_DOWN(node) && !is_out_of_service(node);
}

/* Slurm starts nothing there meanwhile, and an epilog can hang for good. */
static bool is_stuck_completing(int index, time_t now)
{
	known_node_t *node = &known[index];
	time_t wait = slurm_conf.kill_wait + slurm_conf.msg_timeout;

	if (!bit_test(cg_node_bitmap, index)) {
		node->has_victim &= !node->completing_since;
		node->completing_since = 0;
		return false;
	}
	if (!node->completing_since)
		node->completing_since = now;
	return now - node->completing_since >
	       wait + (node->has_victim ? VICTIM_WAIT : 0);
}

static void remember(bitstr_t **copy, bitstr_t *bitmap)
{
	bitstr_t *old = *copy;

	*copy = bit_copy(bitmap);
	FREE_NULL_BITMAP(old);
}

static void tell_states(sclass_sched_t *sched, bitstr_t *avail)
{
	bitstr_t *rebooting = compat_rebooting_nodes();
	sclass_node_states_t states = { nodeset_create(known_count),
					nodeset_create(known_count),
					nodeset_create(known_count),
					nodeset_create(known_count) };
	time_t now = time(NULL);

	for (int i = 0; i < known_count; i++) {
		const node_record_t *node = node_record_table_ptr[i];
		bool is_up = !is_stuck_completing(i, now) &&
			     bit_test(avail, i) && !bit_test(rebooting, i);

		if (!node)
			continue;
		nodeset_put(states.up, i, is_up);
		nodeset_put(states.returning, i, !is_up && is_returning(node));
		nodeset_put(states.unregistered, i, is_unregistered(node, now));
		nodeset_put(states.completing, i,
			    is_up && bit_test(cg_node_bitmap, i));
	}
	sclass_sched_set_node_states(sched, clock_now(), &states);
	remember(&known_avail, avail);
	remember(&known_up, up_node_bitmap);
	remember(&known_completing, cg_node_bitmap);
	FREE_NULL_BITMAP(rebooting);
	free(states.up);
	free(states.returning);
	free(states.unregistered);
	free(states.completing);
}

void nodes_tell_states(sclass_sched_t *sched)
{
	tell_states(sched, avail_node_bitmap);
}

/* During a pass, Slurm also takes out the nodes that it has set aside. */
static void tell_states_in_pass(sclass_sched_t *sched)
{
	bitstr_t *avail = bit_copy(known_avail);

	FOR_EACH_NODE (index, avail)
		if (!node_record_table_ptr[index] ||
		    is_out_of_service(node_record_table_ptr[index]))
			bit_clear(avail, index);
	bit_or(avail, avail_node_bitmap);
	tell_states(sched, avail);
	FREE_NULL_BITMAP(avail);
}

static int hash_reservation(void *item, void *arg)
{
	const slurmctld_resv_t *reservation = item;
	const char *texts[] = { reservation->name,   reservation->node_list,
				reservation->users,  reservation->accounts,
				reservation->groups, reservation->tres_str };
	uint64_t *hash = arg;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		*hash = hash_text(*hash, texts[i]);
	*hash = sclass_hash(*hash, reservation->start_time);
	*hash = sclass_hash(*hash, reservation->end_time);
	return 0;
}

/* Slurm's stamp has whole seconds, so a second change in one goes by content.
 */
static void tell_reservations(sclass_sched_t *sched)
{
	uint64_t hash = last_resv_update;

	if (last_resv_update < reservations_at)
		return;
	if (resv_list)
		list_for_each(resv_list, hash_reservation, &hash);
	if (hash != reservations)
		sclass_sched_rules_changed(sched, clock_now());
	reservations = hash;
	reservations_at = time(NULL);
}

void nodes_tell_news(sclass_sched_t *sched)
{
	if (!bit_equal(cg_node_bitmap, known_completing) ||
	    !bit_equal(up_node_bitmap, known_up) ||
	    !bit_super_set(avail_node_bitmap, known_avail))
		tell_states_in_pass(sched);
	tell_reservations(sched);
}

bool nodes_tell_queues(sclass_sched_t *sched)
{
	if (!have_queues_changed)
		return false;
	have_queues_changed = false;
	for (int i = 0; i < queue_count(); i++) {
		const queue_t *queue = queue_at(i);
		const part_record_t *part = queue_part(queue);
		nodeset_t *nodes =
			nodeset_from_bitmap(part ? part->node_bitmap : NULL);
		sclass_queue_setup_t setup = {
			.name = queue_name_at(i),
			.is_paused = queue && controls_pause(queue->name)
		};

		sclass_sched_set_queue(sched, clock_now(), i, &setup, nodes);
		free(nodes);
	}
	nodes_tell_setups(sched);
	return true;
}

void nodes_tell_all(sclass_sched_t *sched)
{
	xfree(known);
	known_count = node_record_count;
	known = xcalloc(known_count + 1, sizeof(*known));
	have_queues_changed = true;
	nodes_tell_queues(sched);
	remember(&known_avail, up_node_bitmap);
	tell_states_in_pass(sched);
}
