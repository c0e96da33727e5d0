AC_PREREQ([2.69])
AC_INIT([sclass], [1.0.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar])
AM_SILENT_RULES([yes])

AC_PROG_CC
LT_INIT([disable-static])

PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.4])
PKG_CHECK_MODULES([SMARTCOLS], [smartcols])
PKG_CHECK_MODULES([CMOCKA], [cmocka])
SCLASS_SLURM

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
