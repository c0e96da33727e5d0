/* Refusing a job that is larger than its queue's quota (A1). */
#include "plugin/controller/compat/submit.h"
#include "plugin/controller/quota/quota.h"
#include "plugin/controller/submit/quota.h"

static void take_text(const char **field, const char *given)
{
	if (given)
		*field = given;
}

static void take_32(uint32_t *field, uint32_t given)
{
	if (given < NO_VAL)
		*field = given;
}

static void take_16(uint32_t *field, uint16_t given)
{
	if (given < NO_VAL16)
		*field = given;
}

static sclass_size_t size_of_job(const job_record_t *job)
{
	sclass_size_t size = {
		.per_job = job->tres_per_job,
		.per_node = job->tres_per_node,
		.per_socket = job->tres_per_socket,
		.per_task = job->tres_per_task,
	};

	if (!job->details)
		return size;
	take_32(&size.nodes, job->details->min_nodes);
	take_32(&size.tasks, job->details->num_tasks);
	take_16(&size.tasks_per_node, job->details->ntasks_per_node);
	take_16(&size.tasks_per_gpu, job->details->ntasks_per_tres);
	if (job->details->mc_ptr)
		take_16(&size.sockets_per_node,
			job->details->mc_ptr->sockets_per_node);
	size.whole_nodes = compat_wants_whole_nodes(job);
	return size;
}

sclass_size_t submit_size(const job_desc_msg_t *desc, const job_record_t *job)
{
	sclass_size_t size = job ? size_of_job(job) : (sclass_size_t){ 0 };

	if (!desc)
		return size;
	take_text(&size.per_job, desc->tres_per_job);
	take_text(&size.per_node, desc->tres_per_node);
	take_text(&size.per_socket, desc->tres_per_socket);
	take_text(&size.per_task, desc->tres_per_task);
	take_32(&size.nodes, desc->min_nodes);
	take_32(&size.tasks, desc->num_tasks);
	take_16(&size.tasks_per_node, desc->ntasks_per_node);
	take_16(&size.tasks_per_gpu, desc->ntasks_per_tres);
	take_16(&size.sockets_per_node, desc->sockets_per_node);
	if (desc->shared != NO_VAL16)
		size.whole_nodes = desc->shared == JOB_SHARED_NONE;
	return size;
}

bool submit_resizes(const job_desc_msg_t *desc)
{
	sclass_size_t size = submit_size(desc, NULL);

	return size.per_job || size.per_node || size.per_socket ||
	       size.per_task || size.nodes || size.sockets_per_node ||
	       size.tasks || size.tasks_per_node || size.tasks_per_gpu ||
	       size.whole_nodes;
}

static int check_queue(const part_record_t *part, const sclass_quota_t *quota,
		       sclass_size_t size, sclass_need_t *need,
		       sclass_error_t *err)
{
	sclass_stock_t stock = { 0 };

	/* OverSubscribe=EXCLUSIVE */
	size.whole_nodes |= part->max_share == 0;
	if (size.whole_nodes && compat_has_explicit_gpus(part->node_bitmap))
		size.whole_nodes = false;
	if (!size.nodes)
		size.nodes = part->min_nodes;
	if (sclass_size_needs_stock(&size, quota))
		stock = quota_stock(quota, part->node_bitmap);
	sclass_size_add(need, &size, quota, &stock);
	return sclass_size_check(need, quota, &stock, err);
}

int submit_check_quota(const target_t *target, const sclass_size_t *size,
		       sclass_class_t class, sclass_need_t *need,
		       sclass_error_t *err)
{
	const sclass_need_t earlier = *need;
	const part_record_t *part = NULL;

	for (int i = 0; i < target->policy.partition_count; i++) {
		const sclass_quota_t *quota;

		part = target->parts[i];
		quota = sclass_config_job_quota(target->policy.config,
						part->name, class);
		*need = earlier;
		if (!quota || !check_queue(part, quota, *size, need, err))
			return 0;
	}
	sclass_fail_in(err, "this %s job is too large for %s",
		       sclass_class_name(class), part ? part->name : "");
	return sclass_fail_allowing(err, &target->policy);
}
