/* The CPUs and the memory that are nearest to a task's GPUs (T4). */
#include "sclass/topology.h"

static int larger(int a, int b)
{
	return a > b ? a : b;
}

/* CPUs that the task must keep. Only those of an oversized step are spare. */
static int cpus_of_task(const sclass_machine_t *machine,
			const sclass_task_t *task)
{
	int of_step = hwloc_bitmap_weight(task->step_cpus) / task->step_tasks;
	int of_machine =
		hwloc_get_nbobjs_by_type(machine->hwloc, HWLOC_OBJ_PU) *
		sclass_gpu_count(task->gpus) / machine->graph.count;

	return larger(task->cpus_asked,
		      of_step < of_machine ? of_step : of_machine);
}

/* The tasks of the step's other GPUs in that place will be bound there too. */
static int tasks_in(const sclass_machine_t *machine, const sclass_task_t *task,
		    hwloc_const_cpuset_t place)
{
	int gpus = 0;

	FOR_EACH_GPU (gpu, task->step_gpus)
		gpus += hwloc_bitmap_intersects(machine->gpus[gpu].home->cpuset,
						place);
	return larger(
		task->step_tasks * gpus / sclass_gpu_count(task->step_gpus), 1);
}

static bool try_reach(const sclass_machine_t *machine,
		      const sclass_task_t *task, bool whole_sockets,
		      hwloc_cpuset_t cpus)
{
	int tasks;

	hwloc_bitmap_zero(cpus);
	FOR_EACH_GPU (index, task->gpus) {
		const sclass_gpu_t *gpu = &machine->gpus[index];
		hwloc_obj_t part = whole_sockets ? gpu->socket : gpu->numa;

		hwloc_bitmap_or(cpus, cpus, (part ? part : gpu->home)->cpuset);
	}
	tasks = tasks_in(machine, task, cpus);
	hwloc_bitmap_and(cpus, cpus, task->step_cpus);
	return hwloc_bitmap_weight(cpus) / tasks >=
	       larger(cpus_of_task(machine, task), 1);
}

static bool are_known(const sclass_machine_t *machine, uint64_t gpus)
{
	return gpus && sclass_gpu_next(gpus, machine->graph.count) < 0;
}

bool sclass_task_cpus(const sclass_machine_t *machine,
		      const sclass_task_t *task, hwloc_cpuset_t cpus)
{
	if (!are_known(machine, task->gpus) ||
	    !are_known(machine, task->step_gpus) || task->step_tasks < 1)
		return false;
	return try_reach(machine, task, false, cpus) ||
	       try_reach(machine, task, true, cpus);
}

bool sclass_task_memory(const sclass_machine_t *machine, uint64_t gpus,
			hwloc_nodeset_t nodes)
{
	if (!are_known(machine, gpus))
		return false;
	hwloc_bitmap_zero(nodes);
	FOR_EACH_GPU (index, gpus) {
		const sclass_gpu_t *gpu = &machine->gpus[index];

		hwloc_bitmap_or(nodes, nodes,
				(gpu->numa ? gpu->numa : gpu->home)->nodeset);
	}
	/* A kernel may take only the first of several as the preferred one. */
	return hwloc_bitmap_weight(nodes) == 1 &&
	       hwloc_get_nbobjs_by_type(machine->hwloc, HWLOC_OBJ_NUMANODE) > 1;
}
