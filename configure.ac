AC_PREREQ([2.69])
AC_INIT([sclass], [1.0.0])
AC_CONFIG_SRCDIR([include/sclass/class.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar])
AM_SILENT_RULES([yes])

AC_PROG_CC
LT_INIT([disable-static])
SCLASS_FLAGS

PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.4])
PKG_CHECK_MODULES([SMARTCOLS], [smartcols])
AC_CHECK_HEADER([csv.h], [], [AC_MSG_ERROR([libcsv is missing: install libcsv-dev or libcsv-devel])])
SCLASS_SLURM
SCLASS_SLURM_SOURCE
SCLASS_SLURM_RELEASE

PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
	[AC_MSG_WARN([cmocka is missing: make check will not build])])
AC_PATH_PROG([MUNGED], [munged], [], [$PATH:/usr/sbin:/sbin])
AS_IF([test -z "$MUNGED"],
	[AC_MSG_WARN([munge is missing: the sandbox and the cluster tests will not start])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
