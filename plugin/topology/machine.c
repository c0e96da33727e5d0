/* Loads a machine through hwloc. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/topology/discovery.h"

/* Those that open GPUs or move the calling thread from core to core. */
static const char *const intrusive_backends[] = {
	"cuda", "nvml", "rsmi", "opencl", "levelzero", "gl", "x86",
};

static sclass_machine_t *create(unsigned long flags, sclass_error_t *err)
{
	sclass_machine_t *machine = calloc(1, sizeof(*machine));

	if (!machine || hwloc_topology_init(&machine->hwloc)) {
		free(machine);
		sclass_fail(err, "out of memory");
		return NULL;
	}
	/* Slurm numbers all cores, whatever a cgroup hides from the caller. */
	hwloc_topology_set_flags(
		machine->hwloc, flags | HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
	hwloc_topology_set_io_types_filter(machine->hwloc,
					   HWLOC_TYPE_FILTER_KEEP_ALL);
	return machine;
}

static int load_live(hwloc_topology_t hwloc, sclass_error_t *err)
{
	if (hwloc_topology_load(hwloc))
		return sclass_fail(err, "hwloc cannot read this machine: %s",
				   strerror(errno));
	return 0;
}

static sclass_machine_t *discover(sclass_machine_t *machine,
				  const char *xml_path, sclass_error_t *err)
{
	int rc = xml_path ? sclass_discover_xml(machine->hwloc, xml_path, err) :
			    load_live(machine->hwloc, err);

	if (rc || sclass_discover_gpus(machine, err)) {
		if (xml_path)
			sclass_fail_in(err, "%s", xml_path);
		sclass_machine_destroy(machine);
		return NULL;
	}
	sclass_discover_links(machine);
	return machine;
}

const char *sclass_machine_stand_in(void)
{
	const char *path = getenv("HWLOC_XMLFILE");

	return path && *path ? path : NULL;
}

sclass_machine_t *sclass_machine_load(const char *xml_path, sclass_error_t *err)
{
	sclass_machine_t *machine = create(0, err);

	return machine ? discover(machine, xml_path, err) : NULL;
}

sclass_machine_t *sclass_machine_load_for_binding(sclass_error_t *err)
{
	/* Left to find HWLOC_XMLFILE itself, hwloc would silently not bind. */
	sclass_machine_t *machine =
		create(HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM, err);

	if (!machine)
		return NULL;
	for (size_t i = 0;
	     i < sizeof(intrusive_backends) / sizeof(*intrusive_backends); i++)
		hwloc_topology_set_components(
			machine->hwloc,
			HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
			intrusive_backends[i]);
	return discover(machine, sclass_machine_stand_in(), err);
}

void sclass_machine_destroy(sclass_machine_t *machine)
{
	if (!machine)
		return;
	hwloc_topology_destroy(machine->hwloc);
	free(machine);
}

char *sclass_machine_cores(const sclass_machine_t *machine, hwloc_obj_t part)
{
	hwloc_bitmap_t numbers = hwloc_bitmap_alloc();
	hwloc_obj_t core = NULL;
	char *text = NULL;

	if (!numbers)
		return NULL;
	while ((core = hwloc_get_next_obj_by_type(machine->hwloc,
						  HWLOC_OBJ_CORE, core)))
		if (hwloc_bitmap_intersects(core->cpuset, part->cpuset))
			hwloc_bitmap_set(numbers, core->logical_index);
	if (hwloc_bitmap_list_asprintf(&text, numbers) < 0)
		text = NULL;
	hwloc_bitmap_free(numbers);
	return text;
}
