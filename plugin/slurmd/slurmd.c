/* What slurmd does differently under another SelectType, put right. */
#include "src/common/slurm_xlator.h"

#include "plugin/controller/compat/slurmd.h"
#include "plugin/controller/running_version.h"
#include "plugin/slurmd/slurmd.h"

#if COMPAT_SLURMD_COMPARES_SELECT_TYPE

static bool is_slurmd_under_sclass(void)
{
	return running_in_slurmd() &&
	       !xstrcmp(slurm_conf.select_type, "select/cons_tres_sclass");
}

/*
 * Where the hardware has slurm.conf's cores in another number of sockets, a
 * slurmd under cons_tres registers the hardware's. slurmctld checks the GPUs'
 * cores against those.
 */
static bool take_hardware_sockets(void)
{
	if (compat_keeps_configured_sockets() ||
	    conf->sockets == conf->actual_sockets ||
	    conf->sockets * conf->cores !=
		    conf->actual_sockets * conf->actual_cores)
		return false;
	info("sclass: registering the hardware's %u sockets of %u cores, as under select/cons_tres",
	     conf->actual_sockets, conf->actual_cores);
	conf->sockets = conf->actual_sockets;
	conf->cores = conf->actual_cores;
	return true;
}

void slurmd_starting(void)
{
	/* Slurm loads a SPANK plugin of any patch release, whose structs
	 * differ. */
	if (running_version() != SLURM_VERSION_NUMBER) {
		error("sclass: spank_sclass.so was built for another release of Slurm; build and install sclass for this one");
		return;
	}
	if (!is_slurmd_under_sclass())
		return;
	if (take_hardware_sockets())
		compat_repack_slurmd_conf();
	compat_load_all_select_plugins();
}

void slurmd_reconfigured(void)
{
	if (is_slurmd_under_sclass())
		(void) take_hardware_sockets();
}

#else

void slurmd_starting(void)
{
}

void slurmd_reconfigured(void)
{
}

#endif
