# The sandbox's accounts, users and QOS.
# shellcheck disable=SC2154  # variables are shared with the other parts

readonly CLASSES=high,medium,low,shared-medium,shared-low,shared-cluster

account() {
	sacctmgr -i "$@" &>>"$SANDBOX/log/accounting.out" || fail_with_log accounting "failed at sacctmgr $*"
}

create_accounts() {
	account add cluster sandbox
	if [[ $mode == sclass ]]; then
		sclass setup --apply --offline sandbox &>>"$SANDBOX/log/accounting.out" ||
			fail_with_log accounting "failed at sclass setup"
		# The grace of a QOS would override that of a partition.
		if [[ -z $grace || ${partition_lines[*],,}${conf_lines[*],,} == *gracetime=* ]]; then
			account modify qos "$CLASSES" set gracetime=0
		fi
	else
		create_stock_classes
	fi
	account add account users
	account add user "$SANDBOX_USER${SANDBOX_OTHER_USER:+,$SANDBOX_OTHER_USER}" account=users
}

# The nearest that preempt/qos comes to the policy: each class may preempt those
# below it.
create_stock_classes() {
	local class lower=$CLASSES rank=6
	account add qos "$CLASSES"
	account modify cluster sandbox set "qos+=$CLASSES"
	while [[ $lower == *,* ]]; do
		class=${lower%%,*} lower=${lower#*,}
		account modify qos "$class" set "priority=$((rank--))" "preempt=$lower"
	done
}
