# SCLASS_FLAGS: --enable-werror, and the hardening flags that the compiler knows.
AC_DEFUN([SCLASS_FLAGS], [
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [fail on compiler warnings])])
AS_IF([test "$enable_werror" = yes], [WERROR_CFLAGS=-Werror])
AC_SUBST([WERROR_CFLAGS])

SCLASS_TRY_FLAG([HARDENING_CFLAGS], [-fstack-protector-strong])
SCLASS_TRY_FLAG([HARDENING_CFLAGS], [-fstack-clash-protection])
SCLASS_TRY_FLAG([HARDENING_CFLAGS], [-D_FORTIFY_SOURCE=2], [
#ifndef __OPTIMIZE__
#error fortification needs optimisation
#endif])
SCLASS_TRY_FLAG([HARDENING_LDFLAGS], [-Wl,-z,relro])
SCLASS_TRY_FLAG([HARDENING_LDFLAGS], [-Wl,-z,now])
AC_SUBST([HARDENING_CFLAGS])
AC_SUBST([HARDENING_LDFLAGS])
])

# SCLASS_TRY_FLAG(VARIABLE, FLAG, [PROLOGUE]): append FLAG if it gives no warning.
AC_DEFUN([SCLASS_TRY_FLAG], [
AC_MSG_CHECKING([whether $CC takes $2])
sclass_cflags=$CFLAGS
CFLAGS="$2 $CFLAGS -Werror"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[$3]])],
	[$1="$$1 $2"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
CFLAGS=$sclass_cflags
])
