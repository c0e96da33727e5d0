/* What differs between Slurm's releases for placement. */
#include <dlfcn.h>

#include "plugin/controller/compat/placement.h"

#if SLURM_SINCE(23, 11)
#include "src/plugins/select/cons_tres/part_data.h"
#else
#include "src/plugins/select/cons_common/part_data.h"
#endif

#if SLURM_SINCE(25, 5)
#include "src/interfaces/topology.h"
#endif

#if !SLURM_SINCE(25, 11)
#define SELECT_SOCKET CR_SOCKET
#define SELECT_CORE CR_CORE
#define SELECT_LLN CR_LLN
#endif

core_table_t compat_core_table(void)
{
	/* The name matches the library that is loaded, wherever it lies. */
	void *cons_tres =
		dlopen("select_cons_tres.so", RTLD_LAZY | RTLD_NOLOAD);
	core_table_t table;

	if (!cons_tres)
		return NULL;
	table = dlsym(cons_tres, "select_part_record");
	dlclose(cons_tres);
	return table;
}

static void clear_cores(bitstr_t **by_node, const node_record_t *node,
			bitstr_t *cores)
{
	bitstr_t *taken = by_node ? by_node[node->index] : NULL;

	if (taken && bit_size(taken) == bit_size(cores))
		bit_and_not(cores, taken);
}

#if SLURM_SINCE(23, 11)

static void clear_reserved_cores(reserved_t *reserved,
				 const node_record_t *node, bitstr_t *cores)
{
	clear_cores(reserved->exc_cores, node, cores);
}

reserved_t *compat_reserve_cores(const job_test_t *test, bitstr_t **cores)
{
	reserved_t *copy = xmalloc(sizeof(*copy));
	bitstr_t **before = test->reserved ? test->reserved->exc_cores : NULL;

	if (test->reserved)
		*copy = *test->reserved;
	copy->exc_cores = xcalloc(node_record_count, sizeof(bitstr_t *));
	for (int i = 0; i < node_record_count; i++)
		copy->exc_cores[i] = cores[i] || !before ? cores[i] : before[i];
	return copy;
}

void compat_free_reserved(reserved_t *reserved)
{
	xfree(reserved->exc_cores);
	xfree(reserved);
}

list_t *compat_reserved_gres(const job_test_t *test, bool *own)
{
	const reserved_t *reserved = test->reserved;

	*own = reserved && !reserved->gres_list_exc;
	if (!reserved)
		return NULL;
	return *own ? reserved->gres_list_inc : reserved->gres_list_exc;
}

#else /* One bitmap has the cores of all nodes, and GPUs cannot be reserved.   \
       */

static void clear_reserved_cores(reserved_t *reserved,
				 const node_record_t *node, bitstr_t *cores)
{
	int64_t first = cr_get_coremap_offset(node->index);

	for (int i = 0; i < node->tot_cores; i++)
		if (first + i < bit_size(reserved) &&
		    bit_test(reserved, first + i))
			bit_clear(cores, i);
}

reserved_t *compat_reserve_cores(const job_test_t *test, bitstr_t **cores)
{
	reserved_t *copy =
		test->reserved ?
			bit_copy(test->reserved) :
			bit_alloc(cr_get_coremap_offset(node_record_count));

	for (int node = 0; node < node_record_count; node++) {
		int64_t first, end;

		if (!cores[node])
			continue;
		first = cr_get_coremap_offset(node);
		end = cr_get_coremap_offset(node + 1);
		/* cons_tres misreads the cores before a gap in the table. */
		if (end - first != bit_size(cores[node]) ||
		    end > bit_size(copy))
			continue;
		for (int64_t i = first; i < end; i++)
			if (bit_test(cores[node], i - first))
				bit_set(copy, i);
	}
	return copy;
}

void compat_free_reserved(reserved_t *reserved)
{
	FREE_NULL_BITMAP(reserved);
}

list_t *compat_reserved_gres(const job_test_t *test, bool *own)
{
	(void) test;
	*own = false;
	return NULL;
}

#endif

void compat_clear_taken_cores(core_table_t table, const job_test_t *test,
			      const node_record_t *node, bitstr_t *cores)
{
	for (const part_res_record_t *part = *table; part; part = part->next)
		for (int row = 0; part->row && row < part->num_rows; row++)
			clear_cores(part->row[row].row_bitmap, node, cores);
	if (test->reserved)
		clear_reserved_cores(test->reserved, node, cores);
}

const gres_node_state_t *compat_shared_gres(const gres_node_state_t *gpus)
{
#if SLURM_SINCE_PATCH(23, 11, 4)
	return gpus->alt_gres ? gpus->alt_gres->gres_data : NULL;
#else
	return gpus->alt_gres_ns;
#endif
}

bool compat_gpus_need_registration(const gres_node_state_t *gpus)
{
#if SLURM_SINCE(23, 11) && !SLURM_SINCE_PATCH(24, 11, 1)
	/* The saved topology is ignored in the test, but used in the pick. */
	if (gpus->topo_cnt && gpus->gres_cnt_found == NO_VAL64)
		return true;
#endif
	return gpus->type_cnt && !gpus->topo_cnt;
}

bool compat_allocates_sockets(const job_record_t *job)
{
	uint16_t own = job->part_ptr ? job->part_ptr->cr_type : 0;

	return !(own & SELECT_CORE) &&
	       ((own | slurm_conf.select_type_param) & SELECT_SOCKET);
}

bool compat_prefers_least_loaded(const job_record_t *job)
{
	return (slurm_conf.select_type_param & SELECT_LLN) ||
	       (job->part_ptr && (job->part_ptr->flags & PART_FLAG_LLN));
}

bool compat_has_switches(const job_record_t *job)
{
#if SLURM_SINCE(25, 5)
	/* topology.yaml may give a partition its own, which is seldom flat. */
	return (job->part_ptr && job->part_ptr->topology_idx) ||
	       topology_get_plugin_id() != TOPOLOGY_PLUGIN_FLAT;
#else
	const char *plugin = slurm_conf.topology_plugin;

	(void) job;
	return plugin && !xstrcasestr(plugin, "none") &&
	       !xstrcasestr(plugin, "default");
#endif
}
