# SCLASS_SLURM_RELEASE: refuse a Slurm that sclass cannot work with.
AC_DEFUN([SCLASS_SLURM_RELEASE], [
AC_REQUIRE([SCLASS_SLURM_SOURCE])
SCLASS_REFUSE_SLURM_WITH([HAVE_NATIVE_CRAY],
	[for a Cray with Aries, and so takes no SelectType but select/cray_aries])
SCLASS_REFUSE_SLURM_WITH([HAVE_FRONT_END],
	[with --enable-front-end, and so its nodes have no slurmd to register their GPUs])

AC_MSG_CHECKING([whether the plugins fit Slurm's interfaces])
SCLASS_TRY_PLUGIN([select], [select_cons_tres_sclass])
SCLASS_TRY_PLUGIN([preempt], [preempt_sclass])
SCLASS_TRY_PLUGIN([job_submit], [job_submit_sclass])
AC_MSG_RESULT([yes])

AS_VERSION_COMPARE([$SLURM_VERSION], [26.06], [], [],
	[AC_MSG_WARN([sclass has not been run with a Slurm after 26.05: run its tests before you use it])])
])

# SCLASS_REFUSE_SLURM_WITH(MACRO, REASON): if Slurm's config.h defines it.
AC_DEFUN([SCLASS_REFUSE_SLURM_WITH], [
AS_IF([grep -q '^@%:@define $1 ' "$SLURM_BUILD/config.h"],
	[AC_MSG_ERROR([sclass cannot work with this Slurm: it was built $2.])])
])

# SCLASS_TRY_PLUGIN(KIND, NAME): its entry points compile, and are all there.
AC_DEFUN([SCLASS_TRY_PLUGIN], [
AS_MKDIR_P([conftest.dir])
AS_IF([{ $CC $CPPFLAGS -std=gnu11 -D_GNU_SOURCE -I"$srcdir" -I"$srcdir/include" $SLURM_SOURCE_CPPFLAGS \
	-shared -fPIC -o conftest.dir/$2.so "$srcdir/plugin/$1/$2.c" &&
	NM=$NM "$srcdir/plugin/check-interface" "$SLURM_SOURCE" $1 conftest.dir/$2.so; } >conftest.err 2>&1],
	[rm -rf conftest.dir],
	[AC_MSG_RESULT([no])
	AC_MSG_ERROR([sclass cannot work with Slurm $SLURM_VERSION:
$(sed 12q conftest.err)
doc/install.md lists the releases that it works with.])])
])
