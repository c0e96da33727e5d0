Name:           sclass
Version:        @VERSION@
Release:        1.slurm@SLURM_VERSION@%{?dist}
Summary:        Priority classes for GPU queues on Slurm
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz
BuildRequires:  gcc make pkgconfig(hwloc) pkgconfig(smartcols) libcsv-devel
Requires:       @SLURM_DEPENDENCY@

# Plugins are not libraries to link with.
%global __provides_exclude_from ^%{_libdir}/sclass/

%description
Plugins that order and preempt jobs by priority class, keep GPU quotas and
place jobs on well-connected GPUs, and the sclass command that explains what
they do.

This package works only with Slurm @SLURM_VERSION@.

%prep
%setup -q

%build
# Slurm needs its plugins to bind lazily, as its own spec file has them do.
export LDFLAGS="%{?build_ldflags} -Wl,-z,lazy"
%configure --docdir=%{_docdir}/sclass @SLURM_OPTIONS@
%make_build

%install
%make_install

%files
%license COPYING
%{_bindir}/sclass
%{_libdir}/sclass/
%{_mandir}/man*/*
%{_datadir}/sclass/
%{_datadir}/bash-completion/completions/sclass
%doc %{_docdir}/sclass/
