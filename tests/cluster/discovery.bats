#!/usr/bin/env bats
# sclass gres and sclass topo, on XML files. No daemon is needed.

load helpers
load machines

REAL=$SOURCE_DIR/../shared/topologies

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

needs_real_machines() {
	[[ -d $REAL ]] || skip "the exports of real machines are not in ../shared/topologies"
}

# field KEY FILE.xml [OPTION]...: its value on each GPU's line, joined by spaces.
field() {
	built_sclass gres --input "${@:2}" | sed -n "/^Name=gpu /s/.* $1=\([^ ]*\).*/\1/p" | xargs
}

# refuses FILE PART...: both commands fail with one line that names it and these.
refuses() {
	local command
	for command in gres topo; do
		run -1 built_sclass "$command" --input "$1"
		assert_equal "${#lines[@]}" 1
		assert_contains "$output" "sclass: $1: " "${@:2}"
	done
}

@test "sclass gres prints a line for each GPU, with its file, cores and links" {
	two_islands | machine_xml >m.xml
	run -0 built_sclass gres --input m.xml
	assert_equal "$(grep -vc '^#' <<<"$output")" 8
	assert_contains "$output" 'Gres=gpu:8' 'Assumed: device numbers' \
		'Name=gpu File=/dev/nvidia0 Cores=0-7 Links=-1,100,100,100,0,0,0,0' \
		'Name=gpu File=/dev/nvidia6 Cores=8-15 Links=0,0,0,0,100,100,-1,100'
	[[ $output != *'no NVLink'* ]]
	assert_equal "$(HWLOC_XMLFILE=m.xml built_sclass gres)" "$output"
}

@test "without NVML, links come from PCIe and sockets, and a comment says so" {
	machine_xml >m.xml <<-END
		socket 0 2
		port
		pci 0000:10:00.0 0302 10de:1eb8
		pci 0000:11:00.0 0302 10de:1eb8
		port
		pci 0000:20:00.0 0302 10de:1eb8
		socket 1 3
		port
		pci 0001:10:00.0 0302 10de:1eb8
	END
	assert_equal "$(field Links m.xml)" '-1,3,2,0 3,-1,2,0 2,2,-1,0 0,0,0,-1'
	assert_equal "$(field Cores m.xml)" '0-1 0-1 0-1 2-3'
	assert_contains "$(built_sclass gres -i m.xml)" '# Assumed: no NVLink' 'built with NVML'
}

@test "consoles, switches and sound devices are not GPUs" {
	machine_xml >m.xml <<-END
		socket 0
		port
		pci 0000:01:00.0 0300 1a03:2000 card0
		pci 0000:02:00.0 0300 1002:515e card1
		pci 0000:03:00.0 0680 10de:1af1
		pci 0000:04:00.0 0300 10de:2684 card2 renderD128 cuda0 opencl0d0 nvml0
		pci 0000:04:00.1 0403 10de:22ba
	END
	assert_equal "$(field File m.xml)" /dev/nvidia0
	assert_contains "$(built_sclass gres -i m.xml)" 'GPU 0: 0000:04:00.0'
}

@test "a pair has the better of its direct link and its way through switches" {
	machine_xml >m.xml <<-END
		socket 0
		port
		pci 0000:10:00.0 0302 10de:20b0 nvml0
		pci 0000:11:00.0 0302 10de:20b0 nvml1
		pci 0000:12:00.0 0302 10de:20b0 nvml2
		pci 0000:20:00.0 0680 10de:1af1
		pci 0000:21:00.0 0680 10de:1af1
		link NVLinkBandwidth nvml0 nvml1 2000000
		link NVLinkBandwidth nvml1 nvml2 25000
		link NVLinkBandwidth nvml0 0000:20:00.0 50000
		link NVLinkBandwidth nvml1 0000:20:00.0 50000
		link NVLinkBandwidth nvml1 0000:21:00.0 50000
		link NVLinkBandwidth nvml2 0000:20:00.0 50000
		link NVLinkBandwidth nvml2 0000:21:00.0 50000
	END
	assert_equal "$(field Links m.xml)" '-1,1023,50 1023,-1,100 50,100,-1'
}

@test "AMD GPUs come in ROCm's order, a package's parts each by itself" {
	machine_xml >m.xml <<-END
		socket 0
		port
		pci 0000:10:00.0 1200 1002:74a1 rsmi1 rsmi2 renderD136 renderD137
		port
		pci 0000:20:00.0 1200 1002:74a1 rsmi0 renderD129
		link XGMIBandwidth rsmi0 rsmi1 100000
		link XGMIBandwidth rsmi0 rsmi2 100000
		link XGMIHops rsmi0 rsmi2 2
	END
	assert_equal "$(field File m.xml)" '/dev/dri/renderD129 /dev/dri/renderD136 /dev/dri/renderD137'
	assert_equal "$(field Links m.xml)" '-1,100,50 100,-1,3 50,3,-1'
	[[ $(built_sclass gres -i m.xml) != *Assumed* ]]
}

@test "sclass topo draws the sockets and the links" {
	two_islands | machine_xml >m.xml
	run -0 built_sclass topo --input m.xml
	[[ $output =~ Socket\ 1\ +8-15.*NUMA\ node\ 1.*GPU\ 4\ +0000:14:00.0 ]]
	assert_contains "$output" 'GPU 5    .   .   .   . 100   - 100 100'
}

@test "a model's name cannot add a line or steer a terminal" {
	# libxml2 would refuse the escape, and hwloc's own parser takes it.
	export HWLOC_LIBXML=0
	two_islands | machine_xml |
		sed $'/name="cuda0"/a <info name="GPUModel" value="A&#10;Name=gpu\e[2J"/>' >m.xml
	assert_contains "$(built_sclass gres -i m.xml)" ':00.0 A?Name=gpu?[2J'
	assert_contains "$(built_sclass topo -i m.xml)" 'A?Name=gpu?[2J'
}

@test "a file with other line ends, or a byte order mark, reads the same" {
	two_islands | machine_xml >m.xml
	sed $'1s/^/\xef\xbb\xbf/; s/$/\r/' m.xml >windows.xml
	assert_equal "$(built_sclass gres -i windows.xml)" "$(built_sclass gres -i m.xml)"
	tr '\n' '\r' <m.xml >mac.xml
	assert_equal "$(built_sclass gres -i mac.xml)" "$(built_sclass gres -i m.xml)"
}

@test "a file without cores gives lines without them, and says so" {
	two_islands | machine_xml | sed 's/"Core"/"Group"/' >m.xml
	run -0 --separate-stderr built_sclass gres --input m.xml
	assert_contains "$output" '# The topology has no cores' 'File=/dev/nvidia7 Links='
	# shellcheck disable=SC2154
	assert_contains "$stderr" 'warning: the topology has no cores'
}

@test "a machine without GPUs, or with too many, is refused" {
	printf 'socket 0\nport\npci 0000:01:00.0 0200 8086:1521\n' | machine_xml >m.xml
	refuses m.xml 'no NVIDIA or AMD GPU'
	echo socket 0 | machine_xml >m.xml
	refuses m.xml 'nor any other PCI device' --whole-io
	printf 'socket 0\nport\npci 0000:01:00.0 1200 1002:74a1 %s\n' "$(echo rsmi{0..64})" | machine_xml >m.xml
	refuses m.xml 'more than 64 GPUs'
}

@test "a file that hwloc cannot load is refused with the cause" {
	two_islands | machine_xml >good.xml
	refuses missing.xml 'No such file'
	refuses . 'Is a directory'
	refuses /dev/null 'not an hwloc export'
	refuses /dev/zero 'larger than 64 MiB'
	head -c 3000 good.xml >m.xml
	refuses m.xml 'cut short'
	iconv -t UTF-16 good.xml >m.xml
	refuses m.xml UTF-16
	sed 's/version="2.0"/version="9.0"/' good.xml >m.xml
	refuses m.xml 'format 9 is too new'
	sed 's/"Package"/"Parcel"/' good.xml >m.xml
	refuses m.xml 'cannot load it'
	sed '1a <!-- a note -->' good.xml >m.xml
	HWLOC_LIBXML=0 refuses m.xml comments
}

@test "real machines give the expected GPUs, each on its NUMA node" {
	needs_real_machines
	local file
	for file in $(tail -n +2 "$REAL/expected.tsv" | cut -f 1 | uniq); do
		assert_equal "$(built_sclass topo -i "$REAL/$file" | awk '
			match($0, /NUMA node [0-9]+/) { numa = substr($0, RSTART + 10, RLENGTH - 10) }
			match($0, /[0-9a-f]+:..:..\../) { print substr($0, RSTART, RLENGTH), numa }' | sort)" \
			"$(awk -v file="$file" '$1 == file { print $2, $5 }' "$REAL/expected.tsv" | sort)"
		assert_equal "$(field File "$REAL/$file" | wc -w)" "$(grep -c "^$file" "$REAL/expected.tsv")"
	done
}

@test "real machines give the expected links and cores" {
	needs_real_machines
	assert_equal "$(field Links "$REAL"/dgx2-*.xml | tr ' ,' '\n' | sort -n | uniq -c | xargs)" '16 -1 240 150'
	assert_equal "$(field Links "$REAL/power8-4xP100-nvlink.xml")" '-1,40,0,0 40,-1,0,0 0,0,-1,40 0,0,40,-1'
	assert_equal "$(field Links "$REAL"/tioga-*.xml | tr ' ,' '\n' | sort -n | uniq -c | xargs)" '8 -1 56 100'
	assert_equal "$(field Links "$REAL/turin-4xH200-pcionly.xml")" '-1,1,0,0 1,-1,0,0 0,0,-1,1 0,0,1,-1'
	assert_equal "$(field Links "$REAL/turin-4xH200-nvlink.xml" | cut -d ' ' -f 1)" -1,150,150,150
	assert_equal "$(field Cores "$REAL/turin-4xH200-nvlink.xml")" '0-63 0-63 64-127 64-127'
	assert_equal "$(field Cores "$REAL/turin-4xH200-nvlink.xml" --numa-as-socket)" '16-31 32-47 96-111 112-127'
}

@test "real files that give no lines, or no cores, say why" {
	needs_real_machines
	refuses "$REAL/quartz-nogpu.xml" 'no NVIDIA or AMD GPU'
	# A newer hwloc reads this one.
	run built_sclass gres --input "$REAL/unloadable/dgx2-xml-v3.xml"
	[[ $status/$output == 1/*'format 3 is too new'* || $status/$output == 0/*Gres=gpu:16* ]]
	HWLOC_LIBXML=0 refuses "$REAL/unloadable/aws-p4d-leading-comment.xml" comments
	run -0 built_sclass gres --input "$REAL/aws-p5-8xH100.xml"
	assert_contains "$output" 'has no cores'
}
