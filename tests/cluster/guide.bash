# Follows doc/admin.md: its commands and its lines are read from the page.
#
# Only the machine differs. /etc/slurm is the sandbox's folder, and sudo,
# systemctl, pdsh, pdcp and apt-get are guide/machine, which acts on the sandbox.
# After each daemon's start or stop, a job that is running starts a step.

load "${BASH_SOURCE[0]%/*}/stock_site"

TEAMS=(--partition 'main Nodes=gpu[1-2] Default=YES' --partition 'research Nodes=gpu[3-4]')

teardown() {
	cluster_teardown && cluster_stop
}

teardown_file() { :; }
setup() { :; }

# site_start [OPTION]...: a cluster for one test.
site_start() {
	stock_site_start "$@" || return
	needs_lua
	export SOURCE_DIR WAIT_SECONDS
	NEW=$SANDBOX/etc.new NODES=(gpu{1..4})
	mkdir "$SANDBOX/machine"
	local command
	for command in sudo systemctl pdsh pdcp apt-get; do
		ln -s "$SOURCE_DIR/tests/cluster/guide/machine" "$SANDBOX/machine/$command"
	done
	daemon restart slurmctld "${NODES[@]}"
}

# As a package does it: new files in the place of the old ones, or none.
package() {
	local file
	for file in "$SANDBOX_PLUGINS"/*.so; do
		cp -a "$file" "$file.new" && mv "$file.new" "$file"
		[[ $1 != remove ]] || rm "$file"
	done
}

# Other clusters use the installed files.
site_with_own_package() {
	SCLASS_TREE='' site_start "${TEAMS[@]}"
	export -f package
	export APT_GET=package
}

# block HEADING NUMBER: that code block of the section, in doc/$PAGE.md.
block() {
	awk -v heading="$1" -v number="$2" '
		/^```/ { count += (in_block = !in_block) && in_section; next }
		!in_block && sub(/^#+ /, "") { in_section = $0 == heading }
		in_block && in_section && count == number' "$SOURCE_DIR/doc/${PAGE:-admin}.md" |
		sed -E "s,/etc/slurm([/. ]|\$),${SANDBOX-}/etc\\1,g" | grep . ||
		fail "the guide has no block $2 under \"$1\""
}

# follow HEADING NUMBER: run the block. Each command must succeed.
follow() {
	local commands
	commands=$(block "$@") || return
	PATH=$SANDBOX/machine:$PATH bash -eo pipefail -c "$commands" 3>&-
}

# As the comment on that line and the text below it say.
signal_line() {
	local line kept
	while read -r line; do
		if [[ $line == *'# from Slurm 23.02: '* ]]; then
			kept=$(sed -n 's/^SlurmctldParameters=/,/p' "$SLURM_CONF")
			slurm_at_least 23.02 && line=${line##*: } || line=${line%% *}$kept
		fi
		echo "$line"
	done
}

# prepare HEADING NUMBER: steps 1 to 3, with the partitions of that block.
prepare() {
	local plugin_dir
	follow '1. Make the classes' 1 >/dev/null
	plugin_dir=$(sclass setup | grep ^PluginDir=)
	block '2. Let Slurm find the plugins' 1 | sed "s|^PluginDir=.*|$plugin_dir|" | set_lines "$SLURM_CONF"
	follow '2. Let Slurm find the plugins' 2
	wait_until sinfo
	follow '3. Prepare the new files' 1
	block '3. Prepare the new files' 2 | signal_line | set_lines "$NEW/slurm.conf"
	block "$1" "$2" | set_lines "$NEW/slurm.conf"
	block '3. Prepare the new files' 4 >>"$NEW/plugstack.conf"
	follow '3. Prepare the new files' 5 >"$BATS_TEST_TMPDIR/preflight" || fail "$(<"$BATS_TEST_TMPDIR/preflight")"
}

# In the order that the guide has for this cluster and release.
switch_over() {
	if slurm_at_least 24.05; then
		follow 'From Slurm 24.05' 1
	elif grep -q enable_configless "$SLURM_CONF"; then
		follow Configless 1
	else
		follow '4. Switch over' 1
	fi
}

roll_back() {
	follow '3. Prepare the new files' 1
	block 'Roll back' 1 | set_lines "$NEW/slurm.conf"
	switch_over
}

# start_stepper [SBATCH OPTION]...: the job that starts steps, as $stepper.
start_stepper() {
	as_user mkdir steps
	stepper=$(running -w gpu1 "$@" --wrap '
		for n in $(seq 100); do
			until [ -e steps/$n.asked ]; do sleep 0.1; done
			touch steps/$n.begun
			{ srun --overlap true; echo $? >steps/$n.tmp; mv steps/$n.tmp steps/$n.status; } &
		done')
	"$SOURCE_DIR/tests/cluster/guide/machine"
}

failed_steps() {
	"$SOURCE_DIR/tests/cluster/guide/machine" && { grep -Lx 0 steps/*.status || true; }
}

assert_no_step_failed() {
	local failed statuses=(steps/*.status)
	failed=$(failed_steps)
	[[ -z $failed ]] || fail "steps failed: $failed: $(<"slurm-$stepper.out")"
	((${#statuses[@]} > 2))
}

# What the site had before: its limits and its script still hold.
assert_site_rules_hold() {
	local long
	long=$(submit --time=30-0 "$@")
	wait_until has_reason QOSMaxWall "$long"
	scancel "$long"
	refused --priority-class=high
	# shellcheck disable=SC2154  # run sets it
	assert_contains "$output" 'site: high needs approval'
}

# From now on, the nodes have no configuration of their own.
make_configless() {
	local node
	for node in "${NODES[@]}"; do
		printf '%s\n' "SANDBOX=$SANDBOX" "SANDBOX_ADDRESS=$SANDBOX_ADDRESS" \
			"$SOURCE_DIR/tests/cluster/site/configless" >>"$SANDBOX/launch/$node.env"
	done
	daemon restart "${NODES[@]}"
	[[ -f $SANDBOX/spool/gpu1/conf-cache/slurm.conf ]]
}
