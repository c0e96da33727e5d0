/* Queues, and the class that a request gets in them (Q1-Q3, S1, S3-S6). */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "plugin/policy/config_private.h"
#include "sclass/request.h"
#include "sclass/submit_order.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define ASK(...) ((sclass_request_t){ __VA_ARGS__ })

static const sclass_partition_t partitions[] = {
	{ "base", "high,medium,low" },
	{ "calm", "medium,low,normal" },
	{ "edges", "HIGH,low" },
	{ "top", "urgent" },
	{ "shared", "shared-medium,shared-low" },
	{ "wide", "shared-cluster" },
	{ "mixed", "high,shared-low" },
	{ "plain", "ALL" },
	{ "bare", NULL },
};

static const sclass_config_t config = {
	.qos[SCLASS_HIGH] = { "high", "urgent" },
};

static const char *denied, *missing;

static sclass_access_t qos_access(void *arg, const char *qos)
{
	(void) arg;
	if (sclass_allow_qos_has(missing, qos))
		return SCLASS_QOS_MISSING;
	return sclass_allow_qos_has(denied, qos) ? SCLASS_QOS_DENIED :
						   SCLASS_QOS_USABLE;
}

static const char *of_association;

static const char *default_qos(void *arg)
{
	(void) arg;
	return of_association;
}

static int allow_everything(void **state)
{
	(void) state;
	denied = missing = of_association = NULL;
	return 0;
}

/* `room` holds the partitions, which come in the order of the table. */
static sclass_target_t target_of(const char *names, sclass_partition_t *room)
{
	sclass_target_t target = { .config = &config,
				   .partitions = room,
				   .access = qos_access,
				   .default_qos = default_qos };

	for (size_t i = 0; i < COUNT(partitions); i++) {
		if (sclass_allow_qos_has(names, partitions[i].name))
			room[target.partition_count++] = partitions[i];
	}
	return target;
}

/* `expected` is the QOS, "" for no class, or the whole refusal. */
static void expect(const char *queues, sclass_request_t request,
		   const char *expected)
{
	sclass_partition_t room[COUNT(partitions)];
	sclass_target_t target = target_of(queues, room);
	sclass_decision_t decision;
	sclass_error_t err;

	if (sclass_request_decide(&request, &target, &decision, &err)) {
		assert_string_equal(err.text, expected);
		return;
	}
	assert_string_equal(decision.qos ? decision.qos : "", expected);
	assert_int_equal(decision.class,
			 sclass_config_class(&config, decision.qos));
}

#define IN_BASE "; queue base allows high, medium, low"
#define IN_SHARED "; queue shared allows shared-medium, shared-low"
#define IN_PLAIN "; partition plain allows no class"

static void q1_allow_qos_gives_the_kind_and_the_default(void **state)
{
	static const char *const cases[][3] = {
		{ "low,high,medium", "base", "medium" },
		{ "high,low", "base", "low" },
		{ "normal,URGENT", "base", "high" },
		{ "shared-low,shared-medium", "shared", "shared-low" },
		{ "shared-medium", "shared", "shared-medium" },
		{ "shared-cluster", "shared-cluster", "shared-cluster" },
		{ "shared-cluster,shared-low", "mixed", "none" },
		{ "shared-low,low,medium", "mixed", "none" },
		{ "highest,lo,,", "unmanaged", "none" },
		{ "ALL", "unmanaged", "none" },
		{ NULL, "unmanaged", "none" },
	};

	(void) state;
	for (size_t i = 0; i < COUNT(cases); i++) {
		sclass_queue_t queue =
			sclass_queue_from_allow_qos(&config, cases[i][0]);

		assert_string_equal(sclass_kind_name(queue.kind), cases[i][1]);
		assert_string_equal(sclass_class_name(queue.default_class),
				    cases[i][2]);
	}
}

static void q2_an_unmanaged_partition_gives_no_class(void **state)
{
	(void) state;
	expect("plain", ASK(.qos = "high"), "");
	expect("plain,bare", ASK(.inherited = "high"), "");
	expect("plain", ASK(.workload_option = "any"), "");
	expect("plain", ASK(.class_option = "low"),
	       "class 'low' is refused: priority classes do not apply here" IN_PLAIN);
}

static void q3_a_mixed_partition_refuses_every_job(void **state)
{
	(void) state;
	expect("mixed", ASK(.qos = "high"),
	       "class 'high' is refused: the AllowQos of mixed mixes kinds of class, and it takes no job until an administrator mends that; queue mixed allows high, shared-low");
}

static const char *queue_for(sclass_class_t class)
{
	return class >= SCLASS_LOW	  ? "base" :
	       class >= SCLASS_SHARED_LOW ? "shared" :
					    "wide";
}

/* A source gives one class, while a second source or the queue gives another.
 */
static void s4_all_36_pairs_of_classes(void **state)
{
	(void) state;
	for (int pair = 0; pair < 36; pair++) {
		sclass_class_t a = 1 + pair / 6, b = 1 + pair % 6;
		const char *name = sclass_class_name(a);
		sclass_partition_t room[1];
		sclass_target_t own = target_of(queue_for(a), room), other;
		sclass_request_t request = { .class_option = name,
					     .qos = sclass_class_name(b) };
		sclass_decision_t decision;
		sclass_error_t err = { "" };

		assert_int_equal(
			sclass_request_decide(&request, &own, &decision, &err),
			a == b ? 0 : -1);
		assert_int_equal(decision.class, a == b ? a : SCLASS_NO_CLASS);

		request.qos = NULL;
		other = target_of(queue_for(b), room);
		if (!sclass_request_decide(&request, &other, &decision, &err)) {
			assert_string_equal(queue_for(a), queue_for(b));
			assert_string_equal(decision.qos, name);
			continue;
		}
		assert_string_not_equal(queue_for(a), queue_for(b));
		assert_non_null(strstr(err.text, name));
		assert_non_null(strstr(err.text, queue_for(b)));
		assert_non_null(strstr(err.text, sclass_class_name(b)));
	}
}

static void s1_any_source_gives_the_class(void **state)
{
	(void) state;
	expect("shared", ASK(.comment = "priority-class: Shared_Medium"),
	       "shared-medium");
	expect("base", ASK(.class_option = "LOW\r"), "low");
	expect("shared", ASK(.qos = "shared_medium"), "shared-medium");
	expect("base",
	       ASK(.comment = "priority_class=low priority_class=LOW",
		   .class_option = "low", .qos = "low"),
	       "low");
}

static void s1_a_class_takes_the_first_of_its_qos_that_will_do(void **state)
{
	(void) state;
	expect("base", ASK(.class_option = "high"), "high");
	expect("top", ASK(.class_option = "high"), "urgent");
	expect("top", ASK(.qos = "high"), "urgent");
	expect("top", ASK(.class_option = "high", .qos = "Urgent"), "urgent");
	expect("base", ASK(.qos = "urgent"),
	       "class high is not allowed here as QOS urgent" IN_BASE);
}

static void s1_an_inherited_class_yields(void **state)
{
	(void) state;
	expect("base", ASK(.inherited = "low"), "low");
	expect("base", ASK(.inherited = "low", .qos = "high"), "high");
	expect("base",
	       ASK(.comment = "priority_class=medium", .inherited = "low"),
	       "medium");
	expect("base", ASK(.comment = "workload=jupyter", .inherited = "low"),
	       "high");
	expect("shared", ASK(.inherited = "high"), "shared-low");
	expect("base", ASK(.inherited = "normal"), "medium");
}

static void s3_the_default_is_one_that_every_queue_lists(void **state)
{
	(void) state;
	expect("base", ASK(.comment = "other text"), "medium");
	expect("base,calm", ASK(0), "medium");
	expect("base,edges", ASK(0), "low");
	expect("calm,top", ASK(0),
	       "no default class: the queues have no class in common; queue calm allows medium, low; queue top allows high");
}

static void s3_the_site_and_the_association_have_defaults(void **state)
{
	(void) state;
	of_association = "low";
	expect("base", ASK(0), "low");
	expect("shared", ASK(0), "shared-low");
	expect("plain", ASK(0), "");
	expect("base", ASK(.class_option = "medium"), "medium");
	expect("base", ASK(.workload_option = "jupyter"), "high");
	expect("base", ASK(.inherited = "medium"), "medium");
	expect("base", ASK(.site_default = "high"), "high");
	expect("base", ASK(.site_default = "normal"), "low");
	expect("base", ASK(.site_default = "low", .class_option = "high"),
	       "high");
	expect("shared", ASK(.site_default = "medium"), "shared-low");
	of_association = "normal";
	expect("calm", ASK(0), "medium");
	denied = "low";
	expect("base", ASK(.site_default = "low"),
	       "no class is given, and the default fails: your account may not use class low" IN_BASE);
}

static const char *asked_qos(const char *queues, sclass_request_t request)
{
	sclass_partition_t room[COUNT(partitions)];
	sclass_target_t target = target_of(queues, room);
	const char *qos = sclass_request_asked_qos(&request, &target);

	return qos ? qos : "";
}

static void s7_only_what_is_asked_for_is_shown(void **state)
{
	(void) state;
	assert_string_equal(asked_qos("base", ASK(0)), "");
	assert_string_equal(asked_qos("top", ASK(.qos = "high")), "urgent");
	assert_string_equal(asked_qos("base", ASK(.inherited = "low")), "low");
	assert_string_equal(
		asked_qos("base", ASK(.workload_option = "jupyter")), "high");
	assert_string_equal(
		asked_qos("calm", ASK(.workload_option = "jupyter")), "");
	assert_string_equal(asked_qos("shared", ASK(.class_option = "high")),
			    "high");
	assert_string_equal(asked_qos("", ASK(.class_option = "low")), "low");
}

static void s7_the_order_of_submit_plugins(void **state)
{
	sclass_submit_order_t order =
		sclass_submit_order("a,job_submit/pre_sclass,lua,,sclass,z");

	(void) state;
	assert_true(order.checks && order.shows_class);
	assert_int_equal(*order.unaware, 'a');
	assert_string_equal(order.unchecked, "z");
	order = sclass_submit_order("sclass,pre_sclass");
	assert_false(order.shows_class || order.unaware || order.unchecked);
	assert_false(sclass_submit_order("pre_sclass,sclass2").checks);
	assert_false(sclass_submit_order(NULL).checks);
}

static void s4_a_refusal_names_class_queue_and_what_is_allowed(void **state)
{
	(void) state;
	expect("shared", ASK(.comment = "priority_class=high"),
	       "class high is not allowed here" IN_SHARED);
	expect("base", ASK(.comment = "priority_class=\033]0;\xff"),
	       "the comment gives the unknown class '\\x1b'" IN_BASE);
	expect("base", ASK(.qos = "normal"),
	       "--qos gives the unknown class 'normal'" IN_BASE);
	expect("base", ASK(.class_option = ""),
	       "--priority-class gives an empty class" IN_BASE);
	expect("base", ASK(.comment = "priority_class=low", .qos = "high"),
	       "the comment gives class low, but --qos gives high" IN_BASE);
	expect("base,shared", ASK(.qos = "low"),
	       "class 'low' is refused: the queues are of different kinds, base and shared" IN_BASE
		       IN_SHARED);
	expect("base,plain", ASK(0),
	       "no default class: the queues are of different kinds, base and unmanaged" IN_BASE
		       IN_PLAIN);
	denied = "medium";
	missing = "low";
	expect("base", ASK(0),
	       "no class is given, and the default fails: your account may not use class medium" IN_BASE);
	expect("base", ASK(.qos = "low"),
	       "class low needs the QOS low, which an administrator has yet to create" IN_BASE);
}

static void s5_jupyter_is_high_where_it_can_be(void **state)
{
	(void) state;
	expect("base", ASK(.comment = "Workload: Jupyter"), "high");
	expect("base", ASK(.workload_option = "jupyter"), "high");
	expect("base", ASK(.comment = "workload=training"), "medium");
	expect("base", ASK(.comment = "workload=jupyter", .qos = "low"), "low");
	expect("calm", ASK(.comment = "workload=jupyter"), "medium");
	expect("shared", ASK(.comment = "workload=jupyter"), "shared-low");
	expect("base", ASK(.comment = "workload: heavy"), "medium");
	expect("base", ASK(.workload_option = "heavy"),
	       "--workload is 'heavy', not training, jupyter or playground" IN_BASE);
	expect("base",
	       ASK(.comment = "workload=jupyter",
		   .workload_option = "training"),
	       "the comment gives workload jupyter, but --workload gives training" IN_BASE);
	denied = "high";
	expect("base", ASK(.comment = "workload=jupyter"), "medium");
}

static void expect_update(const char *home, sclass_request_t stored,
			  const char *queue, sclass_request_t update,
			  const char *expected)
{
	sclass_partition_t room[1];
	sclass_target_t target = target_of(home, room);

	expect(queue, sclass_request_merge(&stored, &target, &update),
	       expected);
}

static void s6_a_class_in_the_update_replaces_the_jobs(void **state)
{
	sclass_request_t low = { .comment = "priority_class=low",
				 .class_option = "low",
				 .qos = "low" };

	(void) state;
	expect_update("base", low, "base", ASK(.qos = "high"), "high");
	expect_update("base", low, "base",
		      ASK(.comment = "priority_class=high"), "high");
	expect_update("base", low, "base", ASK(.qos = ""), "medium");
	expect_update("base", low, "shared", ASK(.qos = "shared-low"),
		      "shared-low");
	expect_update(
		"base", low, "base",
		ASK(.comment = "priority_class=low", .qos = "high"),
		"the comment gives class low, but --qos gives high" IN_BASE);
}

static void s6_a_chosen_class_stays(void **state)
{
	const sclass_request_t chosen[] = {
		{ .qos = "low" },
		{ .comment = "priority_class=medium", .qos = "medium" },
		{ .class_option = "medium", .qos = "medium" },
		{ .comment = "priority_class=high", .qos = "medium" },
	};

	(void) state;
	for (size_t i = 0; i < COUNT(chosen); i++) {
		char refusal[128];

		expect_update("base", chosen[i], "calm", ASK(0), chosen[i].qos);
		expect_update("base", chosen[i], "base",
			      ASK(.comment = "workload=jupyter"),
			      chosen[i].qos);
		(void) snprintf(refusal, sizeof(refusal),
				"class %s is not allowed here" IN_SHARED,
				chosen[i].qos);
		expect_update("base", chosen[i], "shared", ASK(0), refusal);
	}
	expect_update(
		"base", chosen[1], "plain", ASK(0),
		"class 'medium' is refused: priority classes do not apply here" IN_PLAIN);
}

static void s6_a_default_class_gives_way(void **state)
{
	sclass_request_t plain = { .qos = "medium" };
	sclass_request_t jupyter = { .comment = "workload=jupyter",
				     .qos = "high" };

	(void) state;
	expect_update("base", plain, "shared", ASK(0), "shared-low");
	expect_update("base", plain, "plain", ASK(0), "");
	expect_update("base", plain, "base", ASK(.comment = "workload=jupyter"),
		      "high");
	expect_update("base", jupyter, "calm", ASK(0), "medium");
	expect_update("plain", ASK(.qos = "normal"), "base", ASK(0), "medium");
	expect_update("plain",
		      ASK(.comment = "priority_class=low", .qos = "normal"),
		      "base", ASK(0), "low");
}

static const char *picked(const char *list, const char *queues)
{
	sclass_partition_t room[COUNT(partitions)];
	sclass_target_t target = target_of(queues, room);

	return sclass_request_pick_qos(list, &target);
}

static void s6_a_list_gives_its_highest_class_that_will_do(void **state)
{
	(void) state;
	assert_string_equal(picked("normal,low,HIGH", "base"), "high");
	assert_string_equal(picked("high,low", "base,calm"), "low");
	assert_string_equal(picked("high,urgent", "top"), "urgent");
	assert_null(picked("normal,high", "shared"));
	denied = "high";
	assert_string_equal(picked("high,low", "base"), "low");
}

#define TEST(name) cmocka_unit_test_setup(name, allow_everything)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(q1_allow_qos_gives_the_kind_and_the_default),
		TEST(q2_an_unmanaged_partition_gives_no_class),
		TEST(q3_a_mixed_partition_refuses_every_job),
		TEST(s1_any_source_gives_the_class),
		TEST(s1_a_class_takes_the_first_of_its_qos_that_will_do),
		TEST(s1_an_inherited_class_yields),
		TEST(s3_the_default_is_one_that_every_queue_lists),
		TEST(s4_all_36_pairs_of_classes),
		TEST(s3_the_site_and_the_association_have_defaults),
		TEST(s7_only_what_is_asked_for_is_shown),
		TEST(s7_the_order_of_submit_plugins),
		TEST(s4_a_refusal_names_class_queue_and_what_is_allowed),
		TEST(s5_jupyter_is_high_where_it_can_be),
		TEST(s6_a_class_in_the_update_replaces_the_jobs),
		TEST(s6_a_chosen_class_stays),
		TEST(s6_a_default_class_gives_way),
		TEST(s6_a_list_gives_its_highest_class_that_will_do),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
