/* What `sclass gres` and `sclass topo` share. */
#include <stdio.h>
#include <stdlib.h>

#include "contrib/sclass/command.h"
#include "contrib/sclass/commands/machine.h"
#include "contrib/sclass/output/text.h"

static const struct {
	const char *name, *fabric, *library, *check;
} vendors[SCLASS_VENDOR_COUNT] = {
	[SCLASS_NVIDIA] = { "NVIDIA", "NVLink", "NVML", "nvidia-smi topo -m" },
	[SCLASS_AMD] = { "AMD", "XGMI", "ROCm SMI", "rocm-smi --showtopo" },
};

sclass_machine_t *machine_open(const char *source)
{
	sclass_error_t err;
	sclass_machine_t *machine = sclass_machine_load(source, &err);

	if (machine && machine->graph.count)
		return machine;
	if (!machine)
		command_fail(STATUS_FAILED, "%s", err.text);
	else if (!source)
		command_fail(
			STATUS_FAILED,
			"no NVIDIA or AMD GPU on this machine; run this on a GPU node, or give --input=FILE.xml");
	else if (hwloc_get_next_pcidev(machine->hwloc, NULL))
		command_fail(STATUS_FAILED,
			     "%s: no NVIDIA or AMD GPU in this machine",
			     source);
	else
		command_fail(
			STATUS_FAILED,
			"%s: no GPU, nor any other PCI device; export it with `lstopo-no-graphics --whole-io`",
			source);
	sclass_machine_destroy(machine);
	return NULL;
}

bool machine_has_cores(const sclass_machine_t *machine)
{
	return hwloc_get_nbobjs_by_type(machine->hwloc, HWLOC_OBJ_CORE) > 0;
}

static void print_fabric_gap(const sclass_machine_t *machine,
			     sclass_vendor_t vendor, const char *prefix)
{
	int gpus = 0, managed = 0;

	for (int i = 0; i < machine->graph.count; i++) {
		if (machine->gpus[i].vendor == vendor) {
			gpus++;
			managed += machine->gpus[i].managed != NULL;
		}
	}
	if (gpus < 2 || machine->has_fabric_matrix[vendor])
		return;
	printf("%sAssumed: no %s, because hwloc %s %s.\n", prefix,
	       vendors[vendor].fabric,
	       managed ? "has no link matrix from" : "saw these GPUs without",
	       vendors[vendor].library);
	printf("%s  If `%s` shows %s, use an hwloc of 2.5 or later\n"
	       "%s  that was built with %s.\n",
	       prefix, vendors[vendor].check, vendors[vendor].fabric, prefix,
	       vendors[vendor].library);
}

void machine_print_gaps(const sclass_machine_t *machine, const char *prefix)
{
	for (int vendor = 0; vendor < SCLASS_VENDOR_COUNT; vendor++)
		print_fabric_gap(machine, vendor, prefix);
	if (!machine_has_cores(machine))
		printf("%sThe topology has no cores, so those beside each GPU are not known.\n"
		       "%s  Run this on the node, or export all of it with\n"
		       "%s  `lstopo-no-graphics --disallowed --whole-io FILE.xml`.\n",
		       prefix, prefix, prefix);
}

char *machine_gpu_model(const sclass_gpu_t *gpu)
{
	if (gpu->model)
		return text_harmless(gpu->model);
	return text_format("%s device %04x", vendors[gpu->vendor].name,
			   gpu->pci->attr->pcidev.device_id);
}
