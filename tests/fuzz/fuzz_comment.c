/* Fuzz a request. The input is comment, TRES, options and QOS, between NULs. */
#include "plugin/policy/config_private.h"
#include "sclass/options.h"
#include "sclass/request.h"
#include "sclass/size.h"
#include "tests/fuzz/fuzz.h"

enum {
	COMMENT,
	TRES,
	CLASS,
	WORKLOAD,
	QOS,
	NEW_COMMENT,
	TEXT_COUNT
};

static const sclass_config_t config;
static const sclass_partition_t base = { "base", "high,medium,low" };
static const sclass_target_t target = { &config, &base, 1, NULL, NULL };

static sclass_decision_t decide(const sclass_request_t *request)
{
	sclass_decision_t decision;
	sclass_error_t err;

	if (sclass_request_decide(request, &target, &decision, &err)) {
		REQUIRE(is_plain_line(err.text));
		REQUIRE(!!strstr(err.text, "base allows high, medium, low"));
		REQUIRE(!decision.class);
	} else {
		REQUIRE(sclass_class_kind(decision.class) == SCLASS_KIND_BASE);
		REQUIRE(is_plain_line(decision.warning.text));
	}
	return decision;
}

static void count_gpus(const char *tres)
{
	static const sclass_quota_t quota = {
		2, { { NULL, .gpus = 8 }, { "a", .gpus = 4 } }
	};
	const sclass_size_t size = { .per_socket = tres, .nodes = UINT32_MAX };
	const sclass_stock_t stock = { 0 };
	sclass_need_t need = { 0 };

	sclass_size_add(&need, &size, &quota, &stock);
	REQUIRE(need.by_limit[1] >= 0 && need.by_limit[1] <= need.total);
}

static void find_option(const char *text, const char *qos)
{
	const sclass_option_t option = { "qos", 'q' };
	sclass_word_t value;

	if (sclass_script_option(text, "#", option, &value))
		REQUIRE(strlen(value.text) < strlen(text));
	if (text && qos &&
	    sclass_line_has_option(text, strlen(text), option, qos))
		REQUIRE(!!strstr(text, qos));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	sclass_request_t request, update = { 0 }, merged;
	sclass_decision_t decision;
	char *texts[TEXT_COUNT];

	for (int i = 0; i < TEXT_COUNT; i++)
		texts[i] = take_text(&data, &size);
	request = (sclass_request_t){ .comment = texts[COMMENT],
				      .class_option = texts[CLASS],
				      .workload_option = texts[WORKLOAD],
				      .qos = texts[QOS] };
	decision = decide(&request);
	if (decision.class) {
		request.qos = decision.qos;
		merged = sclass_request_merge(&request, &target, &update);
		REQUIRE(decide(&merged).class == decision.class);
		update.comment = texts[NEW_COMMENT];
		merged = sclass_request_merge(&request, &target, &update);
		(void) decide(&merged);
	}
	count_gpus(texts[TRES]);
	find_option(texts[COMMENT], texts[QOS]);
	for (int i = 0; i < TEXT_COUNT; i++)
		free(texts[i]);
	return 0;
}
