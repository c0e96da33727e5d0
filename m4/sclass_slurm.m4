# SCLASS_SLURM: the installed Slurm and the source tree that it was built from.
AC_DEFUN([SCLASS_SLURM], [
AC_ARG_WITH([slurm], [AS_HELP_STRING([--with-slurm=DIR], [Slurm's prefix])], [], [with_slurm=/usr])
AC_ARG_WITH([slurm-source], [AS_HELP_STRING([--with-slurm-source=DIR], [Slurm's source tree])])
AC_ARG_WITH([slurm-build], [AS_HELP_STRING([--with-slurm-build=DIR], [the folder with Slurm's config.h])])
AS_IF([test "$with_slurm" != /usr], [
	SLURM_CPPFLAGS="-isystem $with_slurm/include"
	SLURM_LIBS="-L$with_slurm/lib -Wl,-rpath,$with_slurm/lib"])
AC_SUBST([SLURM_CPPFLAGS])
AC_SUBST([SLURM_LIBS], ["$SLURM_LIBS -lslurm"])
AC_SUBST([SLURM_SOURCE_CPPFLAGS], ["-isystem $with_slurm_build -isystem $with_slurm_source"])
])
