#!/usr/bin/env bats
# Quotas and health in the views; the alerts and the dashboard on a real Prometheus.
# The tests look at one scene, which setup_file makes and the last ones damage.
# shellcheck disable=SC2030,SC2031,SC2154  # bats sets stderr; jobs are exported

load helpers
load command

RULES=$SOURCE_DIR/contrib/monitoring/sclass.rules.yml
DASHBOARD=$SOURCE_DIR/contrib/monitoring/sclass.dashboard.json

setup_file() {
	local base=AllowQos=high,medium,low job
	cluster_start --nodes 'gpu[1-2]' --nodes 'gpu3 Gres=gpu:a100:8' --conf MessageTimeout=4 \
		--partition "main Nodes=gpu1 $base Default=YES" \
		--partition "research Nodes=gpu3 $base" \
		--partition "slow Nodes=gpu2 $base GraceTime=600" \
		--partition 'shared Nodes=gpu1 AllowQos=shared-medium,shared-low' \
		--sclass 'Queue=main,research GPUs=10' --sclass 'Queue=main Class=high GPUs=2' \
		--sclass 'Queue=research GPUs=8,a100:7'
	! command -v prometheus >/dev/null || start_prometheus
	job=$(submit -p shared --gres=gpu:8 --no-requeue)
	wait_state RUNNING "$job"
	export HIGH MEDIUM LEAVING OVER_CLASS OVER_JOINT OVER_OWN CLAIMANT
	HIGH=$(submit --qos=high --gres=gpu:2)
	MEDIUM=$(submit -p research --gres=gpu:6)
	LEAVING=$(submit -p slow --qos=low --gres=gpu:8)
	wait_state RUNNING "$HIGH" "$MEDIUM" "$LEAVING"
	OVER_CLASS=$(submit --qos=high --gres=gpu:1)
	OVER_JOINT=$(submit --gres=gpu:3 --array=1-2)
	OVER_OWN=$(submit -p research --gres=gpu:2)
	CLAIMANT=$(submit -p slow --gres=gpu:8)
	wait_reason "$CLAIMANT" victims "$LEAVING"
	sclass protect "$MEDIUM"
	sclass promote "$OVER_OWN"
	sclass pause -p slow
}

start_prometheus() {
	local folder=$BATS_FILE_TMPDIR
	python3 -B "$BATS_TEST_DIRNAME/serve_metrics.py" >"$folder/target" 2>"$folder/target.log" 3>&- &
	echo $! >>"$folder/pids"
	wait_until test -s "$folder/target"
	cat >"$folder/prometheus.yml" <<-END
		global: {scrape_interval: 2s, evaluation_interval: 1s}
		rule_files: [$RULES]
		scrape_configs: [{job_name: sclass, static_configs: [{targets: ['$(<"$folder/target")']}]}]
	END
	prometheus --config.file="$folder/prometheus.yml" --storage.tsdb.path="$folder/data" \
		--web.listen-address=127.0.0.1:0 &>"$folder/prometheus.log" 3>&- &
	echo $! >>"$folder/pids"
	wait_until grep 'Listening on' "$folder/prometheus.log"
	PROMETHEUS=$(grep 'Listening on' "$folder/prometheus.log" | grep -om1 '127\.0\.0\.1:[0-9]*')
	export PROMETHEUS
}

teardown() {
	[[ ${BATS_TEST_COMPLETED-}${BATS_TEST_SKIPPED-} ]] || show_cluster
}

teardown_file() {
	[[ ! -e $BATS_FILE_TMPDIR/pids ]] || xargs kill <"$BATS_FILE_TMPDIR/pids"
	cluster_stop
}

needs() {
	command -v "$1" || skip "$1 is not installed"
}

# metrics_have SAMPLE...
metrics_have() {
	local page sample
	page=$(as_user sclass metrics) || return 1
	for sample; do
		grep -qxE "sclass_${sample//\{/\\{}" <<<"$page" || { echo "no $sample" && return 1; }
	done
}

# query EXPRESSION: the values, in the order of their labels.
query() {
	curl -sSf --noproxy '*' "http://$PROMETHEUS/api/v1/query" --data-urlencode "query=$1" |
		jq -r '.data.result | sort_by(.metric | to_entries) | map(.value[1]) | join(" ")'
}

# gives REGEX EXPRESSION
gives() {
	local values
	values=$(query "$2") && echo "got: $values" && [[ $values =~ ^($1)$ ]]
}

# expressions FILTER: those of the panels that it selects, as Grafana sends them.
expressions() {
	jq -r ".panels[] | select($1).targets[]?.expr" "$DASHBOARD" |
		sed "s/\$instance/$(<"$BATS_FILE_TMPDIR/target")/g; s/\$queue/.*/g"
}

# panel_shows TITLE REGEX
panel_shows() {
	wait_until gives "$2" "$(expressions ".title == \"$1\"" | head -n 1)"
}

@test "A4: sclass, why and the metrics show each quota, and which one binds" {
	binds() { wait_until answers "quota $2" '.[0] | .reason, .quota' why "$1"; }
	binds "$OVER_CLASS" 'Queue=main Class=high GPUs=2'
	binds "$OVER_JOINT" 'Queue=main,research GPUs=10'
	binds "$OVER_OWN" 'Queue=research GPUs=8,a100:7'
	assert_contains "$(as_user sclass why "$OVER_CLASS")" 'quota for high jobs in queue main, of 2 GPUs (2 in use)'
	assert_contains "$(as_user sclass why "$OVER_JOINT")" 'joint quota of queues main,research, of 10 GPUs (8 in use)'
	assert_contains "$(as_user sclass why "$OVER_OWN")" "queue's quota of 8 GPUs (6 in use) and 7 a100 GPUs (6 in use)"

	assert_contains "$(as_user sclass | tr -s ' ')" 'main,research - 10 8 2 yes' 'main high 2 2 1 yes' \
		'research - 8,a100:7 6,a100:6 1 yes'
	answers 'null Queue=main,research GPUs=10; Queue=main Class=high GPUs=2 Queue=main,research GPUs=10' \
		'.[] | .quota, .quotas, .binding_quota' queues -p main
	answers '8 a100:7' '.[] | .quota, .quota_by_type' queues -p research
	answers '10 8 null true 8 6 a100:6 true' '.[] | .quota, .used, .used_by_type, .binds' quotas -p research
	answers 0 length quotas -p slow

	metrics_have 'quota_limit_gpus{queues="main,research"} 10' 'quota_used_gpus{queues="main,research"} 8' \
		'quota_waiting_jobs{queues="main,research"} 2' 'quota_binds{queues="main",class="high"} 1' \
		'quota_used_gpus{queues="research",gpu_type="a100"} 6'
	assert_equal "$(as_user sclass metrics | grep ^sclass_quota_gpus | xargs)" \
		'sclass_quota_gpus{queue=research} 8 sclass_quota_gpus{queue=research,gpu_type=a100} 7'
}

@test "metrics has the cycles, the oldest claim and the operators' controls" {
	wait_until metrics_have 'up 1' 'slurmdbd_up 1' 'cycle_age_seconds [01](\..*)?' \
		'cycle_duration_seconds (0\.0*)?[1-9].*' 'longest_cycle_seconds 0\..*' \
		'oldest_claim_seconds{queue="slow"} [1-9][0-9]?' 'oldest_claim_seconds{queue="main"} 0' \
		'paused{queue="slow"} 1' 'paused{queue="main"} 0' 'paused_seconds{queue="slow"} [1-9][0-9]?' \
		'promoted_jobs{queue="research",class="medium"} 1' 'protected_jobs{queue="research",class="medium"} 1' \
		'config_rejected 0' 'config_differs 0' 'config_bad 0'
}

@test "the manual has every metric, alert and field of quotas" {
	# shellcheck disable=SC2016  # Markdown
	mapfile -t names < <({
		as_user sclass metrics | sed -n 's/^# TYPE \([a-z_]*\).*/\1/p'
		sed -n 's/.*alert: //p' "$RULES"
		ask '.[0] | keys[]' quotas
	} | sed 's/.*/`&`/')
	((${#names[@]} > 50))
	assert_contains "$(cat "$SOURCE_DIR"/doc/{monitoring,command}.md)" "${names[@]}"
}

@test "promtool accepts the metrics, and each alert fires when it is due and not before" {
	needs promtool
	as_user sclass metrics >"$BATS_TEST_TMPDIR/page"
	promtool check metrics <"$BATS_TEST_TMPDIR/page"
	promtool test rules "$BATS_TEST_DIRNAME/alerts.yml"
	assert_equal "$(sed -n 's/^ *- alertname: //p' "$BATS_TEST_DIRNAME/alerts.yml")" "$(sed -n 's/.*alert: //p' "$RULES")"
	mapfile -t names < <(grep 'expr:' "$RULES" | grep -o 'sclass_[a-z_]*')
	for name in "${names[@]}"; do
		grep -q "^${name}[{ ]" "$BATS_TEST_TMPDIR/page" || fail "an alert uses $name, which has no sample"
	done
}

@test "each query of the dashboard has an answer from a Prometheus that scrapes the cluster" {
	needs prometheus
	panel_shows 'Paused queues' 1
	panel_shows 'Preemptions' '0 0 0 1 0'
	panel_shows 'GPUs by class' '2 8 6 0 0'
	panel_shows 'Use of quotas' '1 0\.857[0-9]* 0\.8 0\.75'
	panel_shows 'Jobs waiting for a quota' '1 2 1'
	mapfile -t all < <(expressions true)
	((${#all[@]} > 20))
	# After a scrape that has timed out, nothing has an answer until the next.
	for expression in "${all[@]}"; do
		wait_until gives '[0-9.e -]+' "$expression" || fail "no answer to $expression"
	done
	for variable in $(jq -r '.templating.list[].query' "$DASHBOARD" | sed -nE 's/label_values\((\w+).*, (\w+)\)/\1{\2!=""}/p'); do
		wait_until gives '[1 ]+' "$variable"
	done
	gives '' 'ALERTS{alertname!="SclassMetricsMissing"}'
}

@test "Q4: metrics tells a file that differs from one that is bad, or was rejected" {
	echo 'RestartCost=1' >>"$SANDBOX/etc/sclass.conf"
	metrics_have 'config_differs 1' 'config_bad 0' 'config_rejected 0'
	answers differs '.[0].sclass_conf' queues
	echo 'Nonsense=1' >>"$SANDBOX/etc/sclass.conf"
	metrics_have 'config_differs 1' 'config_bad 1' 'config_rejected 0'
	answers bad '.[0].sclass_conf' queues
	reconfigure
	metrics_have 'config_rejected 1' 'quota_limit_gpus{queues="main,research"} 10'
	[[ -z ${PROMETHEUS-} ]] || wait_until gives 1 'ALERTS{alertname="SclassConfigRejected",alertstate="firing"}'
	sed -i /Nonsense/d "$SANDBOX/etc/sclass.conf"
	reconfigure
	metrics_have 'config_differs 0' 'config_bad 0' 'config_rejected 0'
	answers in-force '.[0].sclass_conf' queues
}

@test "metrics goes on while slurmdbd hangs or is down, and says so" {
	goes_on() {
		assert_equal "$status" 0
		assert_contains "$stderr" 'no answer from slurmdbd'
		assert_contains "$output" $'\nsclass_slurmdbd_up 0' 'sclass_used_gpus{queue="main",class="high"} 2' sclass_cycle_age
		[[ $output != *sclass_recent* ]]
	}
	kill -STOP "$(daemon pid slurmdbd)"
	run --separate-stderr as_user timeout 30 sclass metrics
	kill -CONT "$(daemon pid slurmdbd)"
	goes_on
	daemon stop slurmdbd
	run --separate-stderr as_user sclass metrics
	goes_on
	[[ -z ${PROMETHEUS-} ]] || panel_shows slurmdbd 0
	sclass resume
	metrics_have 'paused{queue="slow"} 0'
}
