/* sclass topo: a node's GPUs and their links, drawn for a person. */
#include <libsmartcols.h>
#include <stdio.h>
#include <stdlib.h>

#include "contrib/sclass/command.h"
#include "contrib/sclass/commands/machine.h"
#include "contrib/sclass/output/text.h"

static const struct option options[] = {
	{ "input", required_argument, NULL, 'i' },
	{ 0 },
};

enum {
	COLUMN_PLACE,
	COLUMN_CORES,
	COLUMN_BUS_ID,
	COLUMN_MODEL
};

/* Takes over `text`. */
static void set_cell(struct libscols_line *line, size_t column, char *text)
{
	if (scols_line_refer_data(line, column, text))
		free(text);
}

/* The line of a socket or NUMA node, which is made when first needed. */
static struct libscols_line *line_of(struct libscols_table *table,
				     const sclass_machine_t *machine,
				     struct libscols_line *parent,
				     hwloc_obj_t part)
{
	if (!part)
		return parent;
	if (!part->userdata) {
		part->userdata = must(scols_table_new_line(table, parent));
		set_cell(part->userdata, COLUMN_PLACE,
			 part->type == HWLOC_OBJ_PACKAGE ?
				 text_format("Socket %u", part->logical_index) :
				 text_format("NUMA node %u", part->os_index));
		set_cell(part->userdata, COLUMN_CORES,
			 must(sclass_machine_cores(machine, part)));
	}
	return part->userdata;
}

static void print_tree(const sclass_machine_t *machine)
{
	struct libscols_table *table = must(scols_new_table());

	must(scols_table_new_column(table, "PLACE", 0, SCOLS_FL_TREE));
	must(scols_table_new_column(table, "CORES", 0, 0));
	must(scols_table_new_column(table, "BUS ID", 0, 0));
	must(scols_table_new_column(table, "MODEL", 0, SCOLS_FL_TRUNC));
	for (int i = 0; i < machine->graph.count; i++) {
		const sclass_gpu_t *gpu = &machine->gpus[i];
		struct libscols_line *line =
			line_of(table, machine, NULL, gpu->socket);

		/* A NUMA node may span sockets, and then adds nothing. */
		if (!gpu->socket || !gpu->numa ||
		    hwloc_bitmap_isincluded(gpu->numa->cpuset,
					    gpu->socket->cpuset))
			line = line_of(table, machine, line, gpu->numa);
		line = must(scols_table_new_line(table, line));
		set_cell(line, COLUMN_PLACE, text_format("GPU %d", i));
		set_cell(line, COLUMN_BUS_ID, text_format("%s", gpu->bus_id));
		set_cell(line, COLUMN_MODEL, machine_gpu_model(gpu));
	}
	scols_print_table(table);
	scols_unref_table(table);
}

/* Four columns each, so that 16 GPUs fit a terminal. */
static void print_link(int link)
{
	static const char *const names[] = {
		[SCLASS_LINK_MACHINE] = ".",
		[SCLASS_LINK_SOCKET] = "S",
		[SCLASS_LINK_NUMA] = "N",
		[SCLASS_LINK_PCIE_SWITCH] = "P",
	};

	if (link <= SCLASS_LINK_PCIE_SWITCH)
		printf(" %3s", names[link]);
	else
		printf(" %3d", link);
}

static void print_links(const sclass_gpu_graph_t *graph)
{
	printf("\nLINKS ");
	for (int i = 0; i < graph->count; i++)
		printf(" %3d", i);
	for (int i = 0; i < graph->count; i++) {
		printf("\nGPU %-2d", i);
		for (int j = 0; j < graph->count; j++) {
			if (i == j)
				printf("   -");
			else
				print_link(graph->link[i][j]);
		}
	}
	puts("\n\nA number is GB/s of NVLink or XGMI. Otherwise the two share a PCIe switch (P),\n"
	     "a NUMA node (N), a socket (S) or only the machine (.).");
}

static status_t run(int argc, char **argv)
{
	const char *input = sclass_machine_stand_in();
	sclass_machine_t *machine;

	while (command_next_option(&topo_command, argc, argv, options, 0) != -1)
		input = optarg;
	machine = machine_open(input);
	if (!machine)
		return STATUS_FAILED;
	print_tree(machine);
	if (machine->graph.count > 1)
		print_links(&machine->graph);
	machine_print_gaps(machine, "");
	sclass_machine_destroy(machine);
	return STATUS_OK;
}

const command_t topo_command = {
	.name = "topo",
	.summary = "draw a node's GPUs and the links between them",
	.help = "Usage: sclass topo [--input=FILE.xml]\n"
		"\n"
		"Draw the GPUs under their sockets and NUMA nodes, and a table of how\n"
		"close each pair is.\n"
		"\n" MACHINE_INPUT_HELP "\n"
		"Examples:\n"
		"  srun --nodelist=gpu1 sclass topo\n"
		"  sclass topo --input=gpu1.xml\n",
	.run = run,
};
