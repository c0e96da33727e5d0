/* Showing Slurm some nodes as they would be without some of their jobs. */
#include "plugin/controller/answers/scene.h"
#include "plugin/controller/compat/sharing.h"
#include "sclass/memory.h"

typedef struct {
	node_record_t *node;
	uint32_t state, owner;
	uint16_t run_job_cnt;
	char *mcs_label;
} saved_node_t;

static bitstr_t **const bitmaps[] = {
	&avail_node_bitmap, &share_node_bitmap, &idle_node_bitmap,
	&cg_node_bitmap,    &rs_node_bitmap,
#if COMPAT_HAS_ASAP_NODES
	&asap_node_bitmap,
#endif
};

struct scene {
	bitstr_t *bitmaps[ARRAY_SIZE(bitmaps)];
	list_t *jobs;
	SCLASS_ARRAY(saved_node_t) nodes;
	bitstr_t *owned; /* by the user of a job that stays */
};

static int add_job(void *item, void *arg)
{
	job_record_t *job = item;
	scene_t *scene = arg;

	list_append(job_list, job);
	bit_and_not(idle_node_bitmap, job->node_bitmap);
	if (job->details && !job->details->share_res)
		bit_and_not(share_node_bitmap, job->node_bitmap);
	if (compat_wants_own_nodes(job))
		bit_or(scene->owned, job->node_bitmap);
	return 0;
}

static void set_node(scene_t *scene, node_record_t *node)
{
	saved_node_t saved = { node, node->node_state, node->owner,
			       node->run_job_cnt, node->mcs_label };

	SCLASS_APPEND(scene->nodes, saved);
	node->node_state &= ~NODE_STATE_COMPLETING;
	if (!bit_test(scene->owned, node->index))
		node->owner = NO_VAL;
	if (bit_test(idle_node_bitmap, node->index)) {
		node->run_job_cnt = 0;
		node->mcs_label = NULL;
	}
}

scene_t *scene_begin(bitstr_t *nodes, list_t *staying)
{
	/* Never freed, since other threads count Slurm's list without a lock.
	 */
	static list_t *jobs;
	scene_t *scene = xmalloc(sizeof(*scene));

	ASSERT_LOCK(JOB_LOCK, WRITE_LOCK);
	ASSERT_LOCK(NODE_LOCK, WRITE_LOCK);
	for (size_t i = 0; i < ARRAY_SIZE(bitmaps); i++) {
		scene->bitmaps[i] = *bitmaps[i];
		*bitmaps[i] = bit_alloc(node_record_count);
	}
	bit_or(avail_node_bitmap, nodes);
	bit_or(share_node_bitmap, nodes);
	bit_or(idle_node_bitmap, nodes);

	if (!jobs)
		jobs = list_create(NULL);
	scene->jobs = job_list;
	job_list = jobs;
	scene->owned = bit_alloc(node_record_count);
	if (staying)
		list_for_each(staying, add_job, scene);
	FOR_EACH_NODE (index, nodes)
		if (node_record_table_ptr[index])
			set_node(scene, node_record_table_ptr[index]);
	return scene;
}

void scene_end(scene_t *scene)
{
	list_t *jobs = job_list;

	job_list = scene->jobs;
	list_flush(jobs);
	for (int i = 0; i < scene->nodes.count; i++) {
		const saved_node_t *saved = &scene->nodes.items[i];

		saved->node->node_state = saved->state;
		saved->node->owner = saved->owner;
		saved->node->run_job_cnt = saved->run_job_cnt;
		saved->node->mcs_label = saved->mcs_label;
	}
	for (size_t i = 0; i < ARRAY_SIZE(bitmaps); i++) {
		FREE_NULL_BITMAP(*bitmaps[i]);
		*bitmaps[i] = scene->bitmaps[i];
	}
	FREE_NULL_BITMAP(scene->owned);
	free(scene->nodes.items);
	xfree(scene);
}
