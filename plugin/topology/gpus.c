/* Finds each GPU once, its place in the machine and its device file. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/topology/discovery.h"

#define PCI_VENDOR_NVIDIA 0x10de
#define PCI_VENDOR_AMD 0x1002
#define FIRST_RENDER_MINOR 128

static bool is_gpu(const struct hwloc_pcidev_attr_s *pci)
{
	/* The Rage XL and ES1000 are the consoles of older server boards. */
	if (pci->vendor_id == PCI_VENDOR_AMD &&
	    (pci->device_id == 0x4752 || pci->device_id == 0x515e))
		return false;
	if (pci->vendor_id != PCI_VENDOR_NVIDIA &&
	    pci->vendor_id != PCI_VENDOR_AMD)
		return false;
	/* VGA, 3D, other display, accelerator. */
	return pci->class_id == 0x0300 || pci->class_id == 0x0302 ||
	       pci->class_id == 0x0380 || pci->class_id == 0x1200;
}

/* The `nth` OS device of `pci`, from 0, whose name starts with `prefix`. */
static hwloc_obj_t os_device(hwloc_obj_t pci, const char *prefix, int nth)
{
	for (hwloc_obj_t child = pci->io_first_child; child;
	     child = child->next_sibling)
		if (child->type == HWLOC_OBJ_OS_DEVICE && child->name &&
		    !strncmp(child->name, prefix, strlen(prefix)) && nth-- == 0)
			return child;
	return NULL;
}

/* The 3 of "nvml3". */
static long number_of(hwloc_obj_t device)
{
	return strtol(device->name + strcspn(device->name, "0123456789"), NULL,
		      10);
}

static const char *find_model(hwloc_obj_t pci)
{
	for (hwloc_obj_t child = pci->io_first_child; child;
	     child = child->next_sibling) {
		const char *model =
			hwloc_obj_get_info_by_name(child, "GPUModel");

		if (model && *model)
			return model;
	}
	return hwloc_obj_get_info_by_name(pci, "PCIDevice");
}

static hwloc_obj_t find_socket(hwloc_topology_t hwloc, hwloc_obj_t home)
{
	/* A machine or group with one child is no larger than that child. */
	while (home->type != HWLOC_OBJ_PACKAGE && home->arity == 1)
		home = home->first_child;
	if (home->type == HWLOC_OBJ_PACKAGE)
		return home;
	return hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_PACKAGE, home);
}

/* Of several kinds of memory in one place, the first is the ordinary one. */
static hwloc_obj_t find_numa(hwloc_topology_t hwloc, hwloc_obj_t home)
{
	hwloc_obj_t numa = NULL;

	while ((numa = hwloc_get_next_obj_by_type(hwloc, HWLOC_OBJ_NUMANODE,
						  numa)))
		if (hwloc_bitmap_isset(home->nodeset, numa->os_index) &&
		    hwloc_bitmap_isincluded(home->cpuset, numa->cpuset))
			return numa;
	return NULL;
}

/* A partitioned AMD package is several GPUs; `part` counts them. */
static sclass_gpu_t describe(hwloc_topology_t hwloc, hwloc_obj_t pci, int part)
{
	const struct hwloc_pcidev_attr_s *attr = &pci->attr->pcidev;
	bool amd = attr->vendor_id == PCI_VENDOR_AMD;
	sclass_gpu_t gpu = {
		.vendor = amd ? SCLASS_AMD : SCLASS_NVIDIA,
		.model = find_model(pci),
		.pci = pci,
		.managed = os_device(pci, amd ? "rsmi" : "nvml", part),
		.render = os_device(pci, "renderD", part),
		.home = hwloc_get_non_io_ancestor_obj(hwloc, pci),
	};

	gpu.socket = find_socket(hwloc, gpu.home);
	gpu.numa = find_numa(hwloc, gpu.home);
	(void) snprintf(gpu.bus_id, sizeof(gpu.bus_id), "%04x:%02x:%02x.%x",
			attr->domain, attr->bus, attr->dev, attr->func);
	return gpu;
}

typedef struct {
	bool managed, render; /* every GPU of the vendor has such a device */
} known_t;

/* NVML goes by bus id, and ROCm by the order of the kernel's devices. */
static int64_t place_in_order(const sclass_gpu_t *gpu, const known_t *known)
{
	const struct hwloc_pcidev_attr_s *pci = &gpu->pci->attr->pcidev;

	if (known->managed)
		return number_of(gpu->managed);
	if (known->render && gpu->vendor == SCLASS_AMD)
		return number_of(gpu->render);
	return (int64_t) pci->domain << 16 | pci->bus << 8 | pci->dev << 3 |
	       pci->func;
}

static int compare_gpus(const void *left, const void *right, void *arg)
{
	const sclass_gpu_t *a = left, *b = right;
	const known_t *known = (const known_t *) arg + a->vendor;
	int64_t first, second;

	if (a->vendor != b->vendor)
		return a->vendor < b->vendor ? -1 : 1;
	first = place_in_order(a, known);
	second = place_in_order(b, known);
	return (first > second) - (first < second);
}

static void sort_gpus(sclass_gpu_t *gpus, int count)
{
	known_t known[SCLASS_VENDOR_COUNT] = { { true, true }, { true, true } };

	for (int i = 0; i < count; i++) {
		known[gpus[i].vendor].managed &= gpus[i].managed != NULL;
		known[gpus[i].vendor].render &= gpus[i].render != NULL;
	}
	qsort_r(gpus, count, sizeof(*gpus), compare_gpus, known);
}

int sclass_discover_gpus(sclass_machine_t *machine, sclass_error_t *err)
{
	hwloc_obj_t pci = NULL;
	int count = 0;

	while ((pci = hwloc_get_next_pcidev(machine->hwloc, pci))) {
		if (!is_gpu(&pci->attr->pcidev))
			continue;
		for (int part = 0; !part || os_device(pci, "rsmi", part);
		     part++) {
			if (count == SCLASS_MAX_GPUS)
				return sclass_fail(
					err, "more than %d GPUs in one machine",
					SCLASS_MAX_GPUS);
			machine->gpus[count++] =
				describe(machine->hwloc, pci, part);
		}
	}
	sort_gpus(machine->gpus, count);
	machine->graph.count = count;
	return 0;
}

/* The N of /dev/nvidiaN, which follows neither bus nor NVML order; or -1. */
static long nvidia_minor(const char *nvidia_proc, const char *bus_id)
{
	static const char key[] = "Device Minor:";
	char path[PATH_MAX], line[256];
	long minor = -1;
	FILE *file;

	(void) snprintf(path, sizeof(path), "%s/%s/information", nvidia_proc,
			bus_id);
	file = fopen(path, "re");
	if (!file)
		return -1;
	while (fgets(line, sizeof(line), file)) {
		const char *value = line + strlen(key);
		char *end;

		if (strncmp(line, key, strlen(key)) != 0)
			continue;
		minor = strtol(value, &end, 10);
		if (end == value)
			minor = -1;
	}
	(void) fclose(file);
	return minor;
}

sclass_device_file_t sclass_gpu_device_file(const sclass_machine_t *machine,
					    int index, const char *nvidia_proc)
{
	const sclass_gpu_t *gpu = &machine->gpus[index];
	bool amd = gpu->vendor == SCLASS_AMD;
	sclass_device_file_t file = { 0 };
	long minor = -1;

	if (amd && gpu->render)
		minor = number_of(gpu->render);
	else if (!amd && nvidia_proc)
		minor = nvidia_minor(nvidia_proc, gpu->bus_id);
	if (minor < 0) {
		file.assumed = true;
		minor = amd ? FIRST_RENDER_MINOR : 0;
		for (int i = 0; i < index; i++)
			minor += machine->gpus[i].vendor == gpu->vendor;
	}
	(void) snprintf(file.path, sizeof(file.path), "/dev/%s%ld",
			amd ? "dri/renderD" : "nvidia", minor);
	return file;
}
