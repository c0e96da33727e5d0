# Made-up machines, as hwloc exports them.
#
# machine_xml reads a description, one part to a line:
#
#	socket 0 1 2 3                      a core for each CPU, and a NUMA node
#	port                                a PCIe root port on that socket
#	pci 0000:10:00.0 0302 10de:1db1 nvml0 cuda0     a device below that port
#	link NVLinkBandwidth nvml0 nvml1 50000          an entry of a matrix
#
# A link joins OS devices, by name, or PCI devices, by bus id.

# hwloc_mask BIT...
hwloc_mask() {
	local words=(0) bit word text=''
	for bit; do
		words[bit / 32]=$((${words[bit / 32]-0} | 1 << bit % 32))
	done
	for word in $(seq 0 "$(printf '%s\n' "${!words[@]}" | tail -n 1)"); do
		printf -v text '0x%08x%s' "${words[word]-0}" "${text:+,$text}"
	done
	echo "$text"
}

# xml_sets CPUSET NODESET
xml_sets() {
	echo "cpuset=\"$1\" complete_cpuset=\"$1\" nodeset=\"$2\" complete_nodeset=\"$2\""
}

# xml_open TYPE ATTRIBUTES
xml_open() {
	body+="<object type=\"$1\" gp_index=\"$((++objects))\" $2>"$'\n'
	((++depth))
}

# xml_close_to DEPTH
xml_close_to() {
	for (( ; depth > $1; depth--)); do
		body+=$'</object>\n'
	done
}

xml_socket() {
	local cpu node=${#nodes[@]} nodeset sets
	nodeset=$(hwloc_mask "$node")
	sets=$(xml_sets "$(hwloc_mask "$@")" "$nodeset")
	nodes+=("$node") cpus+=("$@")
	xml_close_to 0
	xml_open Package "os_index=\"$node\" $sets"
	xml_open NUMANode "os_index=\"$node\" $sets"
	for cpu; do
		xml_close_to 1
		sets=$(xml_sets "$(hwloc_mask "$cpu")" "$nodeset")
		xml_open Core "os_index=\"$cpu\" $sets"
		xml_open PU "os_index=\"$cpu\" $sets"
	done
}

xml_port() {
	xml_close_to 1
	xml_open Bridge 'bridge_type="0-1" depth="0" bridge_pci="0000:[00-ff]"'
	xml_open Bridge 'bridge_type="1-1" depth="1" bridge_pci="0000:[01-ff]" pci_busid="0000:00:01.0" pci_type="0604 [8086:0001] [0000:0000] 00"'
}

xml_pci() {
	local name
	xml_close_to 3
	xml_open PCIDev "pci_busid=\"$1\" pci_type=\"$2 [$3] [0000:0000] 00\""
	index_of[$1]=PCIDev:$objects
	for name in "${@:4}"; do
		xml_close_to 4
		xml_open OSDev "name=\"$name\" osdev_type=\"1\""
		index_of[$name]=OSDev:$objects
	done
}

xml_link() {
	members[$1]+="$2"$'\n'"$3"$'\n'
	value_of["$1 $2 $3"]=$4 value_of["$1 $3 $2"]=$4
}

xml_matrix() {
	local names a b indexes='' values=''
	mapfile -t names < <(printf %s "${members[$1]}" | sort -u)
	for a in "${names[@]}"; do
		indexes+="${index_of[$a]} "
		for b in "${names[@]}"; do
			values+="${value_of["$1 $a $b"]-0} "
		done
	done
	echo "<distances2hetero nbobjs=\"${#names[@]}\" kind=\"25\" name=\"$1\">"
	echo "<indexes length=\"${#indexes}\">$indexes</indexes>"
	echo "<u64values length=\"${#values}\">$values</u64values>"
	echo '</distances2hetero>'
}

machine_xml() (
	# bats traces every command, which would make this take seconds.
	trap - DEBUG
	local body='' objects=1 depth=0 nodes=() cpus=() words name
	local -A index_of=() members=() value_of=()
	while read -ra words; do
		"xml_${words[0]}" "${words[@]:1}"
	done
	xml_close_to 0
	echo '<?xml version="1.0" encoding="UTF-8"?>'
	echo '<topology version="2.0">'
	echo "<object type=\"Machine\" os_index=\"0\" gp_index=\"1\"" \
		"$(xml_sets "$(hwloc_mask "${cpus[@]}")" "$(hwloc_mask "${nodes[@]}")")>"
	echo "$body</object>"
	for name in "${!members[@]}"; do
		xml_matrix "$name"
	done
	echo '</topology>'
)

# Two sockets of eight cores, each with four GPUs that NVLink joins.
two_islands() {
	local socket gpu other
	for socket in 0 1; do
		echo socket $(seq $((socket * 8)) $((socket * 8 + 7)))
		for gpu in $(seq $((socket * 4)) $((socket * 4 + 3))); do
			echo port
			echo "pci 0000:1$gpu:00.0 0302 10de:20b0 cuda$gpu nvml$gpu"
			for ((other = socket * 4; other < gpu; other++)); do
				echo "link NVLinkBandwidth nvml$other nvml$gpu 100000"
			done
		done
	done
}

# The command, for use before or without a cluster.
built_sclass() {
	local program=$BUILD_DIR/sclass
	[[ -z ${SCLASS_TREE-} ]] || program=$(find "$SCLASS_TREE" -path '*/bin/sclass' -print -quit)
	"$program" "$@"
}

# gres_options NODES FILE.xml: the sandbox's options for `sclass gres`'s lines.
gres_options() {
	built_sclass gres --input "$2" | sed -n "s|^Name=gpu File=|--gres=NodeName=$1 &@DIR@|p"
}
