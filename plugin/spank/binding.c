/* Binds a task to the cores and memory that are nearest to its GPUs (T4). */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <slurm/slurm.h>

#include "plugin/spank/binding.h"
#include "sclass/topology.h"

#define COUNTED_CPUS "SCLASS_CPUS_COUNTED"

/* One slurmstepd serves one step, and its tasks inherit this. */
static struct {
	sclass_machine_t *machine; /* NULL: nothing to bind */
	sclass_devices_t devices;
	hwloc_cpuset_t cpus;
	const char *gpus_variable;
	uint64_t gpus;
	uint32_t tasks;
	bool memory_chosen;
} step;

/* Nothing in a step shows that srun was given --cpus-per-gpu. */
void binding_note_options(void)
{
	static const char option[] = "--cpus-per-g";
	FILE *arguments = fopen("/proc/self/cmdline", "re");
	char *argument = NULL;
	size_t size = 0;

	if (!arguments)
		return;
	while (getdelim(&argument, &size, '\0', arguments) > 0)
		if (!strncmp(argument, option, strlen(option)))
			setenv(COUNTED_CPUS, "1", 1);
	free(argument);
	(void) fclose(arguments);
}

static bool is_set(spank_t spank, const char *name)
{
	char value[2];
	spank_err_t rc = spank_getenv(spank, name, value, sizeof(value));

	return rc == ESPANK_NOSPACE || (rc == ESPANK_SUCCESS && *value);
}

/* 0 if it is not a number of CPUs or tasks. */
static int count_in(spank_t spank, const char *name)
{
	char value[16];
	long count;

	if (spank_getenv(spank, name, value, sizeof(value)) != ESPANK_SUCCESS)
		return 0;
	count = strtol(value, NULL, 10);
	return count > 0 && count <= UINT16_MAX ? (int) count : 0;
}

/* Slurm's own numbers: unlike CUDA_VISIBLE_DEVICES, no cgroup changes them. */
static uint64_t gpus_in(spank_t spank, const char *name)
{
	char value[4 * SCLASS_MAX_GPUS];
	uint64_t gpus = 0;

	if (spank_getenv(spank, name, value, sizeof(value)) != ESPANK_SUCCESS)
		return 0;
	for (char *at = value, *end; *at; at = end + (*end == ',')) {
		long gpu = strtol(at, &end, 10);

		if (end == at || gpu < 0 || gpu >= SCLASS_MAX_GPUS)
			return 0;
		gpus |= SCLASS_GPU(gpu);
	}
	return gpus;
}

/* The variable with the step's GPUs; NULL if it runs no tasks of the job's. */
static const char *find_gpus_variable(spank_t spank)
{
	uint32_t id;

	if (spank_get_item(spank, S_JOB_STEPID, &id) != ESPANK_SUCCESS)
		return NULL;
	/* The script of a job with several tasks only launches them. */
	if (id == SLURM_BATCH_SCRIPT)
		return count_in(spank, "SLURM_NTASKS") > 1 ? NULL :
							     "SLURM_JOB_GPUS";
	return id <= SLURM_MAX_NORMAL_STEP_ID ? "SLURM_STEP_GPUS" : NULL;
}

/* False if slurm.conf has cores that the machine lacks. */
static bool find_step_cpus(spank_t spank)
{
	hwloc_bitmap_t numbers = hwloc_bitmap_alloc();
	char *list = NULL;
	bool found = numbers &&
		     spank_get_item(spank, S_STEP_ALLOC_CORES, &list) ==
			     ESPANK_SUCCESS &&
		     list && !hwloc_bitmap_list_sscanf(numbers, list);

	for (int i = found ? hwloc_bitmap_first(numbers) : -1; found && i >= 0;
	     i = hwloc_bitmap_next(numbers, i)) {
		hwloc_obj_t core = hwloc_get_obj_by_type(step.machine->hwloc,
							 HWLOC_OBJ_CORE, i);

		found = core &&
			!hwloc_bitmap_or(step.cpus, step.cpus, core->cpuset);
	}
	hwloc_bitmap_free(numbers);
	return found;
}

/* A folder beside an export stands in for the machine's files as well. */
static int read_devices(sclass_error_t *err)
{
	const char *export = sclass_machine_stand_in();
	char root[PATH_MAX] = "";

	if (export)
		(void) snprintf(root, sizeof(root), "%s.root", export);
	return sclass_devices_read(&step.devices, step.machine, root, err);
}

/* Slurm numbers each MIG instance, and hwloc only whole GPUs. */
static bool has_mig_instances(spank_t spank)
{
	char value[64 * SCLASS_MAX_GPUS];

	return spank_getenv(spank, "CUDA_VISIBLE_DEVICES", value,
			    sizeof(value)) == ESPANK_SUCCESS &&
	       strstr(value, "MIG-");
}

void binding_prepare(spank_t spank)
{
	sclass_error_t err;

	/*
	 * The environment is still the one that srun sent. In a task, Slurm's
	 * automatic binding reads the same as one that the user chose.
	 */
	if (is_set(spank, "SLURM_CPU_BIND_TYPE"))
		return;
	step.memory_chosen = is_set(spank, "SLURM_MEM_BIND_TYPE");
	step.gpus_variable = find_gpus_variable(spank);
	if (step.gpus_variable)
		step.gpus = gpus_in(spank, step.gpus_variable);
	if (!step.gpus || spank_get_item(spank, S_JOB_LOCAL_TASK_COUNT,
					 &step.tasks) != ESPANK_SUCCESS)
		return;
	step.machine = sclass_machine_load_for_binding(&err);
	if (!step.machine || read_devices(&err)) {
		slurm_verbose("sclass: not binding: %s", err.text);
		binding_finish();
		return;
	}
	step.cpus = hwloc_bitmap_alloc();
	if (!step.cpus || !find_step_cpus(spank)) {
		slurm_verbose(
			"sclass: not binding: the step's cores are not this machine's");
		binding_finish();
	}
}

static int cpus_asked(spank_t spank)
{
	/* Since Slurm 22.05, srun does not always inherit the job's -c. */
	uint32_t of_job = count_in(spank, "SLURM_CPUS_PER_TASK"), of_step = 1;

	if (is_set(spank, COUNTED_CPUS) || is_set(spank, "SLURM_CPUS_PER_GPU"))
		return hwloc_bitmap_weight(step.cpus) / (int) step.tasks;
	spank_get_item(spank, S_STEP_CPUS_PER_TASK, &of_step);
	return (int) (of_job > of_step ? of_job : of_step);
}

static void bind_cpus(const sclass_task_t *task, hwloc_cpuset_t nearest,
		      hwloc_cpuset_t current)
{
	hwloc_topology_t hwloc = step.machine->hwloc;

	if (!sclass_task_cpus(step.machine, task, nearest))
		return;
	/* task/affinity may have given it near cores all to itself. */
	if (!hwloc_get_cpubind(hwloc, current, HWLOC_CPUBIND_THREAD) &&
	    hwloc_bitmap_isincluded(current, nearest))
		return;
	if (hwloc_set_cpubind(hwloc, nearest, HWLOC_CPUBIND_THREAD))
		slurm_verbose("sclass: cannot bind to cores: %s",
			      strerror(errno));
}

/* Without HWLOC_MEMBIND_STRICT, a full NUMA node spills over to the others. */
static void prefer_memory(uint64_t gpus, hwloc_nodeset_t nodes)
{
	if (sclass_task_memory(step.machine, gpus, nodes) &&
	    hwloc_set_membind(step.machine->hwloc, nodes, HWLOC_MEMBIND_BIND,
			      HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET))
		slurm_verbose("sclass: cannot prefer memory: %s",
			      strerror(errno));
}

void binding_apply(spank_t spank)
{
	sclass_task_t task = {
		.step_cpus = step.cpus,
		.step_gpus = step.gpus,
		.step_tasks = (int) step.tasks,
	};
	hwloc_bitmap_t nearest, current;

	if (!step.machine || !step.tasks)
		return;
	task.gpus = gpus_in(spank, step.gpus_variable);
	/* Tasks that all see the same GPUs share them out by themselves. */
	if (step.tasks > 1 && task.gpus == step.gpus)
		return;
	if (has_mig_instances(spank) ||
	    !sclass_task_renumber(&task, &step.devices,
				  sclass_devices_in_reach(&step.devices))) {
		slurm_verbose(
			"sclass: not binding: cannot tell which GPUs the task has");
		return;
	}
	task.cpus_asked = cpus_asked(spank);
	nearest = hwloc_bitmap_alloc();
	current = hwloc_bitmap_alloc();
	if (nearest && current) {
		bind_cpus(&task, nearest, current);
		if (!step.memory_chosen)
			prefer_memory(task.gpus, nearest);
	}
	hwloc_bitmap_free(nearest);
	hwloc_bitmap_free(current);
}

void binding_finish(void)
{
	sclass_machine_destroy(step.machine);
	hwloc_bitmap_free(step.cpus);
	memset(&step, 0, sizeof(step));
}
