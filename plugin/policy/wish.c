/* What a request asks for, before any queue has a say (S1, S2, S5). */
#include <string.h>
#include <strings.h>

#include "plugin/policy/wish.h"
#include "sclass/comment.h"

#define CLASS_KEY "priority_class"
#define WORKLOAD_KEY "workload"
#define WORKLOADS "training, jupyter or playground"
#define COMMENT "the comment"

static const char *const workloads[] = { "training", "jupyter", "playground" };

/* What the sources so far agree on. */
typedef struct {
	const char *value, *source;
} agreement_t;

static int agree(agreement_t *agreed, const char *what, const char *value,
		 const char *source, sclass_error_t *err)
{
	if (agreed->value && strcmp(agreed->value, value) != 0)
		return sclass_fail(err, "%s gives %s %s, but %s gives %s",
				   agreed->source, what, agreed->value, source,
				   value);
	*agreed = (agreement_t){ value, source };
	return 0;
}

/* An option's value, less the spaces or the CR that came with it. */
static sclass_excerpt_t trimmed(const char *text)
{
	const char *start = text + strspn(text, " \t");
	size_t length = strlen(start);

	while (length && strchr(" \t\r\n", start[length - 1]))
		length--;
	return sclass_excerpt_n(start, length);
}

static int agree_on_class(agreement_t *agreed, sclass_class_t class,
			  const char *typed, const char *source,
			  sclass_error_t *err)
{
	if (!*typed)
		return sclass_fail(err, "%s gives an empty class", source);
	if (!class)
		return sclass_fail(err, "%s gives the unknown class '%s'",
				   source, typed);
	return agree(agreed, "class", sclass_class_name(class), source, err);
}

static int agree_on_name(agreement_t *agreed, sclass_excerpt_t name,
			 const char *source, sclass_error_t *err)
{
	return agree_on_class(agreed, sclass_class_from_name(name.text),
			      name.text, source, err);
}

sclass_class_t sclass_wish_class_of(const sclass_config_t *config,
				    const char *name)
{
	sclass_class_t class = sclass_config_class(config, name);

	return class || !name ? class : sclass_class_from_name(name);
}

static int read_class(const sclass_request_t *request,
		      const sclass_config_t *config, sclass_wish_t *wish,
		      sclass_error_t *err)
{
	agreement_t agreed = { 0 };

	for (sclass_value_t value = { 0 };
	     sclass_comment_next(request->comment, CLASS_KEY, &value);) {
		if (agree_on_name(&agreed,
				  sclass_excerpt_n(value.start, value.length),
				  COMMENT, err))
			return -1;
	}
	if (request->class_option &&
	    agree_on_name(&agreed, trimmed(request->class_option),
			  "--priority-class", err))
		return -1;
	if (request->qos) {
		if (agree_on_class(
			    &agreed, sclass_wish_class_of(config, request->qos),
			    sclass_excerpt(request->qos).text, "--qos", err))
			return -1;
		if (sclass_config_class(config, request->qos))
			wish->qos = request->qos;
	}
	if (agreed.value)
		wish->class = sclass_class_from_name(agreed.value);
	return 0;
}

static const char *find_workload(const char *name)
{
	for (size_t i = 0; i < sizeof(workloads) / sizeof(*workloads); i++) {
		if (!strcasecmp(name, workloads[i]))
			return workloads[i];
	}
	return NULL;
}

static int read_workload(const sclass_request_t *request, sclass_wish_t *wish,
			 sclass_error_t *warning, sclass_error_t *err)
{
	agreement_t agreed = { 0 };
	sclass_excerpt_t name;
	const char *known;

	for (sclass_value_t value = { 0 };
	     sclass_comment_next(request->comment, WORKLOAD_KEY, &value);) {
		name = sclass_excerpt_n(value.start, value.length);
		/* An everyday word, so it may be no more than a remark. */
		if (!(known = find_workload(name.text)))
			sclass_fail(
				warning,
				"ignoring the comment's workload '%s', which is not " WORKLOADS,
				name.text);
		else if (agree(&agreed, WORKLOAD_KEY, known, COMMENT, err))
			return -1;
	}
	if (request->workload_option) {
		name = trimmed(request->workload_option);
		if (!(known = find_workload(name.text)))
			return sclass_fail(err,
					   "--workload is '%s', not " WORKLOADS,
					   name.text);
		if (agree(&agreed, WORKLOAD_KEY, known, "--workload", err))
			return -1;
	}
	wish->is_jupyter = agreed.value && !strcmp(agreed.value, "jupyter");
	return 0;
}

static bool has_key(const char *comment, const char *key)
{
	sclass_value_t value = { 0 };

	return sclass_comment_next(comment, key, &value);
}

/* Of the sources that give one key, those that another overrides are unset. */
static void drop_overridden(const char **values[SCLASS_SOURCE_COUNT],
			    const sclass_origin_t *origins)
{
	sclass_origin_t strongest = SCLASS_FROM_ELSEWHERE;

	for (int i = 0; i < SCLASS_SOURCE_COUNT; i++) {
		if (values[i] && *values[i] && origins[i] > strongest)
			strongest = origins[i];
	}
	for (int i = 0; i < SCLASS_SOURCE_COUNT; i++) {
		if (values[i] && origins[i] && origins[i] < strongest)
			*values[i] = NULL;
	}
}

static sclass_request_t class_sources(sclass_request_t request)
{
	const char **values[SCLASS_SOURCE_COUNT] = {
		[SCLASS_IN_COMMENT] = &request.comment,
		[SCLASS_IN_CLASS_OPTION] = &request.class_option,
		[SCLASS_IN_QOS] = &request.qos,
	};

	if (!has_key(request.comment, CLASS_KEY))
		request.comment = NULL;
	drop_overridden(values, request.origins);
	return request;
}

static sclass_request_t workload_sources(sclass_request_t request)
{
	const char **values[SCLASS_SOURCE_COUNT] = {
		[SCLASS_IN_COMMENT] = &request.comment,
		[SCLASS_IN_WORKLOAD_OPTION] = &request.workload_option,
	};

	if (!has_key(request.comment, WORKLOAD_KEY))
		request.comment = NULL;
	drop_overridden(values, request.origins);
	return request;
}

int sclass_wish_read(const sclass_request_t *request,
		     const sclass_config_t *config, sclass_wish_t *wish,
		     sclass_error_t *warning, sclass_error_t *err)
{
	sclass_request_t classes = class_sources(*request);
	sclass_request_t labels = workload_sources(*request);

	*wish = (sclass_wish_t){ 0 };
	if (read_class(&classes, config, wish, err))
		return -1;
	return read_workload(&labels, wish, warning, err);
}

sclass_excerpt_t sclass_wish_as_typed(const sclass_request_t *request)
{
	sclass_value_t value = { 0 };

	if (sclass_comment_next(request->comment, CLASS_KEY, &value))
		return sclass_excerpt_n(value.start, value.length);
	return sclass_excerpt(request->class_option ? request->class_option :
						      request->qos);
}

bool sclass_request_names_class(const sclass_request_t *request)
{
	return request->class_option || request->qos ||
	       has_key(request->comment, CLASS_KEY);
}

bool sclass_request_is_silent(const sclass_request_t *request)
{
	return !sclass_request_names_class(request) &&
	       !request->workload_option &&
	       !has_key(request->comment, WORKLOAD_KEY);
}
