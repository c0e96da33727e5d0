/* The CPUs and memory nearest to a task's GPUs (T4), and device files. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <cmocka.h>

#include "sclass/topology.h"

static sclass_machine_t machine;

/* Two sockets of two NUMA nodes, each with four CPUs and one GPU. */
static int build_machine(void **state)
{
	(void) state;
	if (hwloc_topology_init(&machine.hwloc) ||
	    hwloc_topology_set_synthetic(machine.hwloc,
					 "package:2 numa:2 core:4 pu:1") ||
	    hwloc_topology_load(machine.hwloc))
		return -1;
	machine.graph.count = 4;
	for (int i = 0; i < 4; i++) {
		sclass_gpu_t *gpu = &machine.gpus[i];

		gpu->numa = hwloc_get_obj_by_type(machine.hwloc,
						  HWLOC_OBJ_NUMANODE, i);
		gpu->home = gpu->numa->parent;
		gpu->socket = gpu->home->parent;
		(void) sprintf(gpu->bus_id, "0000:%02x:00.0", 10 + i);
	}
	return 0;
}

static int destroy_machine(void **state)
{
	(void) state;
	hwloc_topology_destroy(machine.hwloc);
	return 0;
}

/* As a mask; 0 if the task is left as it is. */
static unsigned long cpus_for(unsigned long step_mask, sclass_task_t task)
{
	hwloc_bitmap_t step = hwloc_bitmap_alloc(), cpus = hwloc_bitmap_alloc();
	unsigned long mask = 0;

	hwloc_bitmap_from_ulong(step, step_mask);
	task.step_cpus = step;
	if (sclass_task_cpus(&machine, &task, cpus))
		mask = hwloc_bitmap_to_ulong(cpus);
	hwloc_bitmap_free(step);
	hwloc_bitmap_free(cpus);
	return mask;
}

static sclass_task_t task_of(int tasks, uint64_t step_gpus, uint64_t gpus,
			     int cpus_asked)
{
	return (sclass_task_t){
		.step_tasks = tasks,
		.step_gpus = step_gpus,
		.gpus = gpus,
		.cpus_asked = cpus_asked,
	};
}

static void a_task_gets_the_steps_cpus_on_its_gpus_numa_node(void **state)
{
	(void) state;
	assert_int_equal(cpus_for(0xffff, task_of(4, 0xf, 0x4, 4)), 0x0f00);
	assert_int_equal(cpus_for(0x3003, task_of(2, 0x9, 0x8, 2)), 0x3000);
	assert_int_equal(cpus_for(0xffff, task_of(2, 0xf, 0x3, 1)), 0x00ff);
	assert_int_equal(cpus_for(0xffff, task_of(1, 0x2, 0x2, 1)), 0x00f0);
}

static void the_socket_serves_when_the_numa_node_has_too_few(void **state)
{
	(void) state;
	assert_int_equal(cpus_for(0xffff, task_of(1, 0x1, 0x1, 6)), 0x00ff);
	assert_int_equal(cpus_for(0x0330, task_of(2, 0x9, 0x1, 2)), 0x0030);
}

static void nearness_never_costs_a_task_its_cpus(void **state)
{
	(void) state;
	assert_int_equal(cpus_for(0xffff, task_of(1, 0x1, 0x1, 9)), 0);
	assert_int_equal(cpus_for(0x0701, task_of(1, 0x1, 0x1, 1)), 0);
	assert_int_equal(cpus_for(0x0f00, task_of(1, 0x1, 0x1, 1)), 0);
}

static void tasks_are_not_crowded_onto_the_few_near_cpus(void **state)
{
	(void) state;
	assert_int_equal(cpus_for(0x0303, task_of(2, 0x3, 0x2, 2)), 0);
	assert_int_equal(cpus_for(0x0303, task_of(4, 0x5, 0x1, 1)), 0x0003);
	assert_int_equal(cpus_for(0x0701, task_of(4, 0x5, 0x1, 1)), 0);
}

static void a_gpu_that_hwloc_does_not_know_binds_nothing(void **state)
{
	(void) state;
	assert_int_equal(cpus_for(0xffff, task_of(1, 0x10, 0x10, 1)), 0);
	assert_int_equal(cpus_for(0xffff, task_of(2, 0x11, 0x01, 1)), 0);
	assert_int_equal(cpus_for(0xffff, task_of(1, 0, 0, 1)), 0);
}

static void memory_is_preferred_only_where_all_its_gpus_are(void **state)
{
	hwloc_nodeset_t nodes = hwloc_bitmap_alloc();

	(void) state;
	assert_true(sclass_task_memory(&machine, 0x4, nodes));
	assert_int_equal(hwloc_bitmap_to_ulong(nodes), 0x4);
	assert_false(sclass_task_memory(&machine, 0x6, nodes));
	assert_false(sclass_task_memory(&machine, 0x10, nodes));
	hwloc_bitmap_free(nodes);
}

static sclass_device_file_t device_file_by_driver(const char *information)
{
	char root[] = "driver-XXXXXX", folder[64], path[96];
	sclass_device_file_t found;
	FILE *file;

	assert_non_null(mkdtemp(root));
	(void) sprintf(folder, "%s/%s", root, machine.gpus[1].bus_id);
	(void) sprintf(path, "%s/information", folder);
	assert_return_code(mkdir(folder, 0700), 0);
	file = fopen(path, "we");
	assert_non_null(file);
	assert_return_code(fputs(information, file), 0);
	assert_return_code(fclose(file), 0);
	found = sclass_gpu_device_file(&machine, 1, root);
	assert_false(remove(path) || remove(folder) || remove(root));
	return found;
}

static void the_driver_gives_the_device_number(void **state)
{
	sclass_device_file_t file = device_file_by_driver(
		"IRQ:   \t\t 77\nDevice Minor: \t 3\nGPU Excluded:\t No\n");

	(void) state;
	assert_string_equal(file.path, "/dev/nvidia3");
	assert_false(file.assumed);
}

static void without_the_driver_the_number_is_assumed(void **state)
{
	const sclass_device_file_t files[] = {
		device_file_by_driver("Device Minor: \t N/A\n"),
		sclass_gpu_device_file(&machine, 1, "no-such-folder"),
		sclass_gpu_device_file(&machine, 1, NULL),
	};

	(void) state;
	for (int i = 0; i < 3; i++) {
		assert_string_equal(files[i].path, "/dev/nvidia1");
		assert_true(files[i].assumed);
	}
}

/* As on a DGX A100, the device files do not follow the bus. */
static const sclass_devices_t shuffled = {
	.files = { { "/dev/nvidia2" },
		   { "/dev/nvidia10" },
		   { "/dev/nvidia0" },
		   { "/dev/nvidia1" } },
	.count = 4,
};

/* The step's GPUs and the task's as two hex digits; 0 if there is no telling.
 */
static uint64_t renumbered(const sclass_devices_t *devices, uint64_t numbers,
			   uint64_t in_reach)
{
	sclass_task_t task = { .step_gpus = numbers >> 4,
			       .gpus = numbers & 0xf };

	if (!sclass_task_renumber(&task, devices, in_reach))
		return 0;
	return task.step_gpus << 4 | task.gpus;
}

static void a_task_that_is_not_confined_uses_the_vendors_order(void **state)
{
	(void) state;
	assert_int_equal(renumbered(&shuffled, 0x31, 0xf), 0x31);
}

static void a_confined_step_has_the_gpus_that_it_can_open(void **state)
{
	(void) state;
	assert_int_equal(renumbered(&shuffled, 0x11, 0x4), 0x44);
	assert_int_equal(renumbered(&shuffled, 0x31, 0xa), 0xa2);
	assert_int_equal(renumbered(&shuffled, 0x32, 0xa), 0xa8);
}

static void a_confined_task_shows_which_order_slurm_has(void **state)
{
	(void) state;
	assert_int_equal(renumbered(&shuffled, 0x31, 0x1), 0x31);
	assert_int_equal(renumbered(&shuffled, 0x31, 0x4), 0xc4);
	assert_int_equal(renumbered(&shuffled, 0xc8, 0x2), 0x32);
}

static void gpus_that_cannot_be_traced_bind_nothing(void **state)
{
	sclass_devices_t guessed = shuffled;

	(void) state;
	assert_int_equal(renumbered(&shuffled, 0x31, 0x2), 0);
	assert_int_equal(renumbered(&shuffled, 0x11, 0x6), 0);
	assert_int_equal(renumbered(&shuffled, 0x11, 0), 0);
	assert_int_equal(renumbered(&shuffled, 0x111, 0x3), 0);
	guessed.files[3].assumed = true;
	assert_int_equal(renumbered(&guessed, 0x11, 0x4), 0);
}

static void gpus_of_two_vendors_bind_nothing(void **state)
{
	static sclass_machine_t mixed;
	sclass_devices_t devices;
	sclass_error_t err;

	(void) state;
	mixed = machine;
	assert_int_equal(sclass_devices_read(&devices, &mixed, "none", &err),
			 0);
	mixed.gpus[3].vendor = SCLASS_AMD;
	assert_int_equal(sclass_devices_read(&devices, &mixed, "none", &err),
			 -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_task_gets_the_steps_cpus_on_its_gpus_numa_node),
		cmocka_unit_test(
			the_socket_serves_when_the_numa_node_has_too_few),
		cmocka_unit_test(nearness_never_costs_a_task_its_cpus),
		cmocka_unit_test(tasks_are_not_crowded_onto_the_few_near_cpus),
		cmocka_unit_test(a_gpu_that_hwloc_does_not_know_binds_nothing),
		cmocka_unit_test(
			memory_is_preferred_only_where_all_its_gpus_are),
		cmocka_unit_test(the_driver_gives_the_device_number),
		cmocka_unit_test(without_the_driver_the_number_is_assumed),
		cmocka_unit_test(
			a_task_that_is_not_confined_uses_the_vendors_order),
		cmocka_unit_test(a_confined_step_has_the_gpus_that_it_can_open),
		cmocka_unit_test(a_confined_task_shows_which_order_slurm_has),
		cmocka_unit_test(gpus_that_cannot_be_traced_bind_nothing),
		cmocka_unit_test(gpus_of_two_vendors_bind_nothing),
	};

	return cmocka_run_group_tests(tests, build_machine, destroy_machine);
}
