ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/include -I$(top_srcdir)
AM_CFLAGS = -std=gnu11 -Wall -Wextra $(WERROR_CFLAGS) $(HARDENING_CFLAGS)
AM_LDFLAGS = $(HARDENING_LDFLAGS)

# The folder that an admin appends to PluginDir.
plugindir = $(libdir)/sclass
# Binding is lazy: not every program that loads a plugin has all its symbols.
PLUGIN_LDFLAGS = $(AM_LDFLAGS) -Wl,-z,lazy -module -avoid-version -shared

# Unit tests compile the code under test again, with these flags.
UNIT_CFLAGS = $(AM_CFLAGS) $(CMOCKA_CFLAGS) -fsanitize=address,undefined \
	-fno-sanitize-recover=all -U_FORTIFY_SOURCE
UNIT_LIBS = libpolicy_sanitized.la $(CMOCKA_LIBS)

bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
plugin_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
noinst_HEADERS =
dist_man_MANS = doc/sclass.7
TESTS =
EXTRA_DIST =
CLEANFILES =

include plugin/policy/Makemodule.am
include plugin/sched/Makemodule.am
include plugin/config/Makemodule.am
include plugin/topology/Makemodule.am
include plugin/controller/Makemodule.am
include plugin/select/Makemodule.am
include plugin/preempt/Makemodule.am
include plugin/job_submit/Makemodule.am
include plugin/spank/Makemodule.am
include plugin/watcher/Makemodule.am
include contrib/sclass/Makemodule.am
include tests/unit/Makemodule.am
include tests/sched/Makemodule.am
include tests/cluster/Makemodule.am
include contrib/Makemodule.am
include tests/fuzz/Makemodule.am
include tests/bench/Makemodule.am
include tests/soak/Makemodule.am
include tests/clients/Makemodule.am
include tests/oracle/Makemodule.am

# All that `make check` compiles, without running it.
.PHONY: test-programs
test-programs: all $(check_PROGRAMS) $(check_LTLIBRARIES)

.PHONY: check-extended
check-extended:
	SCLASS_BUILD=. JOBS=2 $(srcdir)/tests/run $(srcdir)/tests/cluster/extended/*.bats
