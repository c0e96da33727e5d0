/* A machine's GPUs, and how close they are to each other and to its cores. */
#ifndef SCLASS_TOPOLOGY_H
#define SCLASS_TOPOLOGY_H

#include <hwloc.h>
#include <limits.h>
#include <stdbool.h>

#include "sclass/error.h"
#include "sclass/placement.h"

/* The links of the graph. They end up in gres.conf, so they never change. */
typedef enum {
	SCLASS_LINK_MACHINE = 0,
	SCLASS_LINK_SOCKET = 1,
	SCLASS_LINK_NUMA = 2,
	SCLASS_LINK_PCIE_SWITCH = 3,
	SCLASS_LINK_FABRIC = 10, /* or more: NVLink or XGMI, in GB/s */
} sclass_link_t;

typedef enum {
	SCLASS_NVIDIA,
	SCLASS_AMD,
	SCLASS_VENDOR_COUNT,
} sclass_vendor_t;

typedef struct {
	sclass_vendor_t vendor;
	char bus_id[24];
	const char *model; /* as the file has it, or NULL */
	hwloc_obj_t pci;
	hwloc_obj_t managed; /* its NVML or RSMI device, or NULL */
	hwloc_obj_t render; /* its DRM render device, or NULL */
	hwloc_obj_t home; /* the part of the machine that it hangs from */
	hwloc_obj_t socket; /* NULL if it belongs to no single one */
	hwloc_obj_t numa; /* likewise */
} sclass_gpu_t;

/* The GPUs are in the order in which their vendor's tools number them. */
typedef struct {
	hwloc_topology_t hwloc;
	sclass_gpu_t gpus[SCLASS_MAX_GPUS];
	sclass_gpu_graph_t graph;
	bool has_fabric_matrix[SCLASS_VENDOR_COUNT];
} sclass_machine_t;

/* The export that HWLOC_XMLFILE puts in this machine's place, or NULL. */
const char *sclass_machine_stand_in(void);

/*
 * This machine, or the one that an lstopo export describes if `xml_path` is
 * not NULL. It may have no GPUs or no cores. NULL on an error.
 */
sclass_machine_t *sclass_machine_load(const char *xml_path,
				      sclass_error_t *err);

/* This machine, to bind to. No GPU library is loaded, so no fabric is seen. */
sclass_machine_t *sclass_machine_load_for_binding(sclass_error_t *err);

void sclass_machine_destroy(sclass_machine_t *machine);

#define SCLASS_NVIDIA_PROC "/proc/driver/nvidia/gpus"

typedef struct {
	char path[48];
	bool assumed; /* from the GPU's place in the order */
} sclass_device_file_t;

/* `nvidia_proc` is the driver's folder, or NULL for another machine. */
sclass_device_file_t sclass_gpu_device_file(const sclass_machine_t *machine,
					    int index, const char *nvidia_proc);

/*
 * The logical numbers of the cores that `part` of the machine has, as "0-23".
 * "" if it has none, NULL if memory ran out. Free it.
 */
char *sclass_machine_cores(const sclass_machine_t *machine, hwloc_obj_t part);

/* One of a step's tasks on this machine. */
typedef struct {
	hwloc_const_cpuset_t step_cpus;
	uint64_t step_gpus;
	int step_tasks;
	uint64_t gpus;
	int cpus_asked;
} sclass_task_t;

/* The device files of a machine's GPUs, in the machine's order. */
typedef struct {
	char root[PATH_MAX];
	sclass_device_file_t files[SCLASS_MAX_GPUS];
	int count;
} sclass_devices_t;

/*
 * `root` has the machine's dev, proc and sys: "" for this one. Fails if Slurm's
 * numbers for its GPUs cannot be traced to hwloc's.
 */
int sclass_devices_read(sclass_devices_t *devices,
			const sclass_machine_t *machine, const char *root,
			sclass_error_t *err);

/* The GPUs that the calling process may open. */
uint64_t sclass_devices_in_reach(const sclass_devices_t *devices);

/*
 * Turns Slurm's numbers for the task's and the step's GPUs into the machine's,
 * given those that the task may open. False if there is no telling.
 */
bool sclass_task_renumber(sclass_task_t *task, const sclass_devices_t *devices,
			  uint64_t in_reach);

/*
 * T4. Sets `cpus` to the step's CPUs on the NUMA nodes of the task's GPUs, or
 * else on their sockets. False if even those are too few: nearness is never
 * bought with CPUs that the task asked for, or with its GPUs' share of them.
 */
bool sclass_task_cpus(const sclass_machine_t *machine,
		      const sclass_task_t *task, hwloc_cpuset_t cpus);

/* T4. False unless one NUMA node of several is the nearest to all `gpus`. */
bool sclass_task_memory(const sclass_machine_t *machine, uint64_t gpus,
			hwloc_nodeset_t nodes);

#endif
