/* sclass gres: the gres.conf lines that tell the controller a node's graph. */
#include <stdio.h>
#include <stdlib.h>

#include "contrib/sclass/command.h"
#include "contrib/sclass/commands/machine.h"
#include "contrib/sclass/output/text.h"

enum {
	OPTION_NUMA_AS_SOCKET = 256
};

static const struct option options[] = {
	{ "input", required_argument, NULL, 'i' },
	{ "numa-as-socket", no_argument, NULL, OPTION_NUMA_AS_SOCKET },
	{ 0 },
};

static void print_header(const sclass_machine_t *machine,
			 const sclass_device_file_t *files)
{
	bool assumed[SCLASS_VENDOR_COUNT] = { false };

	printf("# For slurm.conf: Gres=gpu:%d. With a type there, add Type= to each line.\n"
	       "# Keep AutoDetect off: slurmd drops a GPU whose links differ from its own.\n"
	       "# Links: %d and up, GB/s of NVLink or XGMI; %d, one PCIe switch;\n"
	       "# %d, one NUMA node; %d, one socket; %d, further apart; -1, the GPU itself.\n",
	       machine->graph.count, SCLASS_LINK_FABRIC,
	       SCLASS_LINK_PCIE_SWITCH, SCLASS_LINK_NUMA, SCLASS_LINK_SOCKET,
	       SCLASS_LINK_MACHINE);
	for (int i = 0; i < machine->graph.count; i++)
		assumed[machine->gpus[i].vendor] |= files[i].assumed;
	if (assumed[SCLASS_NVIDIA])
		puts("# Assumed: device numbers follow the order below. Only the driver knows them:\n"
		     "#   run this on the node, without --input and with the driver loaded, or\n"
		     "#   compare with \"Minor Number\" and \"Bus Id\" in `nvidia-smi -q`.");
	if (assumed[SCLASS_AMD])
		puts("# Assumed: device numbers follow the order below, as hwloc lists none.\n"
		     "#   Compare with `ls -l /dev/dri/by-path` on the node.");
	machine_print_gaps(machine, "# ");
}

static void print_gpu(const sclass_machine_t *machine, int index,
		      const char *file, bool numa_as_socket)
{
	const sclass_gpu_t *gpu = &machine->gpus[index];
	/* Slurm takes whole sockets only. */
	hwloc_obj_t part =
		numa_as_socket && gpu->numa ? gpu->numa : gpu->socket;
	char *cores =
		must(sclass_machine_cores(machine, part ? part : gpu->home));
	char *model = machine_gpu_model(gpu);

	printf("# GPU %d: %s %s\n", index, gpu->bus_id, model);
	printf("Name=gpu File=%s", file);
	if (*cores)
		printf(" Cores=%s", cores);
	for (int other = 0; other < machine->graph.count; other++)
		printf("%s%d", other ? "," : " Links=",
		       other == index ? -1 : machine->graph.link[index][other]);
	putchar('\n');
	free(model);
	free(cores);
}

static status_t run(int argc, char **argv)
{
	sclass_device_file_t files[SCLASS_MAX_GPUS];
	const char *source = sclass_machine_stand_in();
	bool numa_as_socket = false;
	sclass_machine_t *machine;
	int option;

	while ((option = command_next_option(&gres_command, argc, argv, options,
					     0)) != -1) {
		if (option == 'i')
			source = optarg;
		else
			numa_as_socket = true;
	}
	machine = machine_open(source);
	if (!machine)
		return STATUS_FAILED;
	for (int i = 0; i < machine->graph.count; i++)
		files[i] = sclass_gpu_device_file(
			machine, i, source ? NULL : SCLASS_NVIDIA_PROC);
	print_header(machine, files);
	for (int i = 0; i < machine->graph.count; i++)
		print_gpu(machine, i, files[i].path, numa_as_socket);
	/* The comment that says so may have gone into a file unread. */
	if (!machine_has_cores(machine))
		command_fail(
			STATUS_OK,
			"warning: the topology has no cores, so the lines have no Cores=");
	sclass_machine_destroy(machine);
	return STATUS_OK;
}

const command_t gres_command = {
	.name = "gres",
	.summary = "print gres.conf lines with a node's GPUs, cores and links",
	.help = "Usage: sclass gres [--input=FILE.xml] [--numa-as-socket]\n"
		"\n"
		"Print one gres.conf line for each GPU, with its device file, the cores\n"
		"beside it and its links. Comments say what had to be assumed.\n"
		"\n" MACHINE_INPUT_HELP
		"      --numa-as-socket  for SlurmdParameters=numa_node_as_socket\n"
		"\n"
		"Examples:\n"
		"  sclass gres > gres.conf\n"
		"  sclass gres --input=gpu1.xml | sed 's/^Name/NodeName=gpu[1-8] &/'\n",
	.run = run,
};
