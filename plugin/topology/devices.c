/*
 * Which of the machine's GPUs a task really has (T4).
 *
 * Slurm's numbers follow the vendor's order only if gres.conf or AutoDetect
 * gives links. AutoDetect=nvidia goes by device file, and lines without links
 * come as they were written. What that means for a task depends on its cgroup:
 *
 * - A task that can open every GPU is given Slurm's numbers, and CUDA or ROCm
 *   reads them in the vendor's order, whatever files Slurm had in mind.
 * - A task that is confined has the files that it can open.
 */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sclass/topology.h"

/* The partitions after a package's first are not PCI devices. */
static bool is_partitioned(const sclass_gpu_t *gpu, const char *root)
{
	char path[PATH_MAX], mode[8];
	bool partitioned;
	FILE *file;

	(void) snprintf(path, sizeof(path),
			"%s/sys/bus/pci/devices/%s/current_compute_partition",
			root, gpu->bus_id);
	file = fopen(path, "re");
	if (!file)
		return false;
	partitioned =
		fgets(mode, sizeof(mode), file) && strncmp(mode, "SPX", 3) != 0;
	(void) fclose(file);
	return partitioned;
}

int sclass_devices_read(sclass_devices_t *devices,
			const sclass_machine_t *machine, const char *root,
			sclass_error_t *err)
{
	char proc[PATH_MAX];

	(void) snprintf(devices->root, sizeof(devices->root), "%s", root);
	(void) snprintf(proc, sizeof(proc), "%s" SCLASS_NVIDIA_PROC, root);
	devices->count = machine->graph.count;
	for (int i = 0; i < devices->count; i++) {
		const sclass_gpu_t *gpu = &machine->gpus[i];

		if (gpu->vendor != machine->gpus[0].vendor)
			return sclass_fail(err, "the GPUs are of two vendors");
		if (is_partitioned(gpu, root))
			return sclass_fail(err, "GPU %s is partitioned",
					   gpu->bus_id);
		devices->files[i] = sclass_gpu_device_file(machine, i, proc);
	}
	return 0;
}

/* A cgroup's reason shows in access() too, and that wakes no GPU. */
uint64_t sclass_devices_in_reach(const sclass_devices_t *devices)
{
	uint64_t gpus = 0;

	for (int i = 0; i < devices->count; i++) {
		char path[sizeof(devices->root) + sizeof(devices->files[i])];

		(void) snprintf(path, sizeof(path), "%s%s", devices->root,
				devices->files[i].path);
		if (!access(path, R_OK | W_OK))
			gpus |= SCLASS_GPU(i);
	}
	return gpus;
}

/* The GPUs whose files have these places in the order of all files. */
static uint64_t by_file(const sclass_devices_t *devices, uint64_t numbers)
{
	uint64_t gpus = 0;

	for (int i = 0; i < devices->count; i++) {
		int place = 0;

		for (int other = 0; other < devices->count; other++)
			place += strverscmp(devices->files[other].path,
					    devices->files[i].path) < 0;
		if (numbers & SCLASS_GPU(place))
			gpus |= SCLASS_GPU(i);
	}
	return gpus;
}

/* What is to `gpus` as `part` is to `whole`: the second of each, say. */
static uint64_t same_places(uint64_t part, uint64_t whole, uint64_t gpus)
{
	uint64_t chosen = 0;

	FOR_EACH_GPU (number, whole) {
		if (part & SCLASS_GPU(number))
			chosen |= gpus & -gpus;
		gpus &= gpus - 1;
	}
	return chosen;
}

bool sclass_task_renumber(sclass_task_t *task, const sclass_devices_t *devices,
			  uint64_t in_reach)
{
	int reached = sclass_gpu_count(in_reach);

	/* Slurm counts more GPUs than there are: it has split some. */
	if (sclass_gpu_next(task->step_gpus, devices->count) >= 0)
		return false;
	if (reached == devices->count)
		return true;
	for (int i = 0; i < devices->count; i++)
		if (devices->files[i].assumed)
			return !in_reach;
	if (reached == sclass_gpu_count(task->step_gpus)) {
		task->gpus = same_places(task->gpus, task->step_gpus, in_reach);
		task->step_gpus = in_reach;
		return true;
	}
	/* The other tasks' GPUs are out of sight: only a known order tells. */
	if (in_reach == task->gpus)
		return true;
	if (!in_reach || in_reach != by_file(devices, task->gpus))
		return false;
	task->gpus = in_reach;
	task->step_gpus = by_file(devices, task->step_gpus);
	return true;
}
