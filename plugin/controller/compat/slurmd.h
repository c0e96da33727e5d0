/* slurmd's private headers, and what differs between its releases. */
#ifndef CONTROLLER_COMPAT_SLURMD_H
#define CONTROLLER_COMPAT_SLURMD_H

#include "plugin/controller/compat/compat.h"

#define COMPAT_SLURMD_COMPARES_SELECT_TYPE (!SLURM_SINCE(25, 11))

#if COMPAT_SLURMD_COMPARES_SELECT_TYPE

#include "src/slurmd/common/slurmstepd_init.h"
#include "src/slurmd/slurmd/slurmd.h"

/* The clients that load the same plugins have no such variable. */
#pragma weak conf

#if !SLURM_SINCE(24, 5)
#define CONF_FLAG_OR CTL_CONF_OR
#endif

static inline bool compat_keeps_configured_sockets(void)
{
	return (slurm_conf.conf_flags & CONF_FLAG_OR) || conf->dynamic_type;
}

/* The copy of its settings that slurmd keeps ready for each slurmstepd. */
static inline void compat_repack_slurmd_conf(void)
{
#if SLURM_SINCE(23, 2)
	build_conf_buf();
#else
	set_buf_offset(conf->buf, 0);
	pack_slurmd_conf_lite(conf, conf->buf);
#endif
}

/*
 * With enable_stepmgr, slurmd unpacks job records, which carry the id of a
 * select plugin, and from 25.05 a controller sends that of cons_tres. Left to
 * itself, slurmd loads only the plugin that SelectType names.
 */
static inline void compat_load_all_select_plugins(void)
{
#if SLURM_SINCE(24, 5) && !SLURM_SINCE(25, 5)
	(void) select_g_init(false);
#endif
}

#endif

#endif
