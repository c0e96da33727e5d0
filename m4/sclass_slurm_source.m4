# SCLASS_SLURM_SOURCE: Slurm's private headers, which must be those of the
# installed Slurm: the controller's records change between patch releases.
# Sets SLURM_SOURCE, SLURM_BUILD and SLURM_SOURCE_CPPFLAGS.
AC_DEFUN([SCLASS_SLURM_SOURCE], [
AC_REQUIRE([SCLASS_SLURM])
AC_ARG_WITH([slurm-source], [AS_HELP_STRING([--with-slurm-source=DIR],
	[the source tree of exactly that Slurm])])
AC_ARG_WITH([slurm-build], [AS_HELP_STRING([--with-slurm-build=DIR],
	[the folder with that Slurm's config.h (default: the source tree if it is
	configured, else one is made here)])])

sclass_advice="Give the source tree of Slurm $SLURM_VERSION in --with-slurm-source=DIR:
  Debian, Ubuntu:  contrib/quickstart build fetches it (apt-get source slurm-wlm)
  RPM packages:    unpack the tarball in the source RPM of your slurm package
  your own build:  the tree that you built, or slurm-$SLURM_VERSION.tar.bz2 from SchedMD"

AC_MSG_CHECKING([for Slurm's source tree])
AS_IF([test -z "$with_slurm_source"],
	[AC_MSG_ERROR([the controller plugins need Slurm's private headers.
$sclass_advice])])
AS_IF([test ! -f "$with_slurm_source/src/slurmctld/slurmctld.h" || test ! -f "$with_slurm_source/META"],
	[AC_MSG_ERROR([$with_slurm_source is not a Slurm source tree.
$sclass_advice])])
SLURM_SOURCE=$(cd "$with_slurm_source" && pwd)
sclass_found=$(sed -n -E 's/^[[[:space:]]]*(Major|Minor|Micro):[[[:space:]]]*//p' "$SLURM_SOURCE/META" | paste -s -d .)
AS_IF([test "$sclass_found" != "$SLURM_VERSION"],
	[AC_MSG_ERROR([$SLURM_SOURCE is Slurm $sclass_found, but $SLURM_VERSION is installed in $SLURM_PREFIX.
$sclass_advice])])
AC_MSG_RESULT([$SLURM_SOURCE])

AS_IF([test -n "$with_slurm_build"], [],
	[test -f "$SLURM_SOURCE/config.h"], [with_slurm_build=$SLURM_SOURCE],
	[with_slurm_build=slurm-config/$SLURM_VERSION
	SCLASS_CONFIGURE_SLURM([$with_slurm_build])])
AS_IF([test ! -f "$with_slurm_build/config.h"],
	[AC_MSG_ERROR([$with_slurm_build has no config.h. Leave out --with-slurm-build to have one made.])])
SLURM_BUILD=$(cd "$with_slurm_build" && pwd)
SCLASS_HEADER_VERSION([sclass_found], ["$SLURM_BUILD/config.h"])
AS_IF([test "$sclass_found" != "$SLURM_VERSION"],
	[AC_MSG_ERROR([$SLURM_BUILD/config.h is from Slurm $sclass_found, but $SLURM_VERSION is installed in $SLURM_PREFIX.
Run Slurm $SLURM_VERSION's configure there, or name another folder in --with-slurm-build=DIR.])])

AC_SUBST([SLURM_SOURCE])
AC_SUBST([SLURM_BUILD])
AC_SUBST([SLURM_SOURCE_CPPFLAGS], ["-isystem $SLURM_BUILD -isystem $SLURM_SOURCE"])
])

# SCLASS_CONFIGURE_SLURM(FOLDER): make Slurm's config.h; nothing is compiled.
AC_DEFUN([SCLASS_CONFIGURE_SLURM], [
AS_IF([test ! -f "$1/config.h"], [
	AC_MSG_NOTICE([running Slurm's configure in $1, for its config.h])
	AS_MKDIR_P(["$1"])
	(cd "$1" && "$SLURM_SOURCE/configure" --disable-debug --no-create &&
		./config.status slurm/slurm_version.h config.h) >"$1/configure.log" 2>&1 ||
		AC_MSG_ERROR([Slurm's configure failed; see $1/configure.log])])
])
