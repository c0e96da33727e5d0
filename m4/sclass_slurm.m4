# SCLASS_SLURM: the installed Slurm, its public headers and libslurm.
# Sets SLURM_PREFIX, SLURM_VERSION, SLURM_CPPFLAGS and SLURM_LIBS.
AC_DEFUN([SCLASS_SLURM], [
AC_ARG_WITH([slurm], [AS_HELP_STRING([--with-slurm=DIR],
	[the prefix that Slurm is installed in (default: that of sinfo in PATH)])])
AS_CASE([$with_slurm], [""|yes], [
	sclass_sinfo=$(readlink -f "$(command -v sinfo || echo /usr/bin/sinfo)")
	with_slurm=${sclass_sinfo%/bin/*}])
AS_IF([test ! -f "$with_slurm/include/slurm/slurm.h"],
	[AC_MSG_ERROR([Slurm's headers are not in $with_slurm/include.
Install libslurm-dev or slurm-devel, or give Slurm's prefix in --with-slurm=DIR.])])
SLURM_PREFIX=$(cd "$with_slurm" && pwd)

SLURM_LIBS=-lslurm
AS_IF([test "$SLURM_PREFIX" != /usr], [
	SLURM_CPPFLAGS="-isystem $SLURM_PREFIX/include"
	for sclass_dir in "$SLURM_PREFIX"/lib "$SLURM_PREFIX"/lib64 "$SLURM_PREFIX"/lib/*-linux-*; do
		AS_IF([test -f "$sclass_dir/libslurm.so"],
			[SLURM_LIBS="-L$sclass_dir -Wl,-rpath,$sclass_dir -lslurm"])
	done])

sclass_cppflags=$CPPFLAGS sclass_libs=$LIBS
CPPFLAGS="$SLURM_CPPFLAGS $CPPFLAGS" LIBS="$SLURM_LIBS $LIBS"
AC_MSG_CHECKING([for Slurm])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <slurm/slurm.h>]], [[return !slurm_api_version();]])],
	[], [AC_MSG_ERROR([cannot link with libslurm from $SLURM_PREFIX; see config.log])])
CPPFLAGS=$sclass_cppflags LIBS=$sclass_libs

SCLASS_HEADER_VERSION([SLURM_VERSION], ["$SLURM_PREFIX"/include/slurm/slurm*.h])
AC_MSG_RESULT([$SLURM_VERSION in $SLURM_PREFIX])
AS_VERSION_COMPARE([$SLURM_VERSION], [22.05],
	[AC_MSG_ERROR([sclass needs Slurm 22.05 or later, and this is $SLURM_VERSION.
Its plugins are written for the records and interfaces that slurmctld has had since then.])])

sclass_running=$("$SLURM_PREFIX/sbin/slurmctld" -V 2>/dev/null | sed 's/.* //; s/-.*//')
AS_IF([test -n "$sclass_running" && test "$sclass_running" != "$SLURM_VERSION"],
	[AC_MSG_ERROR([$SLURM_PREFIX/sbin/slurmctld is Slurm $sclass_running, but the headers beside it are from $SLURM_VERSION.
Install the headers of $sclass_running.])])

AC_SUBST([SLURM_PREFIX])
AC_SUBST([SLURM_VERSION])
AC_SUBST([SLURM_CPPFLAGS])
AC_SUBST([SLURM_LIBS])
])

# SCLASS_HEADER_VERSION(VARIABLE, FILES): SLURM_VERSION_NUMBER, written as 22.05.8.
AC_DEFUN([SCLASS_HEADER_VERSION], [
sclass_number=$(sed -n 's/^@%:@define SLURM_VERSION_NUMBER  *0x/0x/p' $2 | sed 1q)
: "${sclass_number:=0}"
$1=$(printf %d.%02d.%d $((sclass_number / 65536)) $((sclass_number / 256 % 256)) $((sclass_number % 256)))
])
