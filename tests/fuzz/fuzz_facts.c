/* Fuzz the blocks in AdminComment and SystemComment. */
#include "sclass/facts.h"
#include "tests/fuzz/fuzz.h"

static bool same_facts(const char *comment, sclass_facts_t expected)
{
	sclass_facts_t facts = sclass_facts_read(comment);

	return facts.preempted_by == expected.preempted_by &&
	       facts.preemptions == expected.preemptions &&
	       facts.preempted_at == expected.preempted_at &&
	       facts.since == expected.since;
}

static void check_facts(const char *comment, sclass_facts_t facts)
{
	char *once = sclass_facts_write(comment, &facts);
	char *twice = sclass_facts_write(once, &facts);

	REQUIRE(same_facts(once, facts));
	REQUIRE(!strcmp(once, twice));
	free(twice);
	free(once);
}

static void check_reason(const char *comment)
{
	sclass_reason_t reason = sclass_reason_read(comment);
	char *written = sclass_reason_write(comment, &reason);

	REQUIRE(sclass_reason_read(written).why == reason.why);
	free(written);
}

/* Whatever a client sends, the facts are those that the job had. */
static void check_client(const char *comment, const char *sent)
{
	char *replaced = sclass_comment_replace(comment, sent);

	REQUIRE(same_facts(replaced, sclass_facts_read(comment)));
	free(replaced);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *comment = take_text(&data, &size);
	char *sent = take_text(&data, &size);

	check_facts(comment, sclass_facts_read(sent));
	check_facts(comment, (sclass_facts_t){ .preempted_by = 1,
					       .preemptions = 2,
					       .preempted_at = 3,
					       .since = 4 });
	check_reason(comment);
	check_client(comment, sent);
	check_client(NULL, comment);
	free(sent);
	free(comment);
	return 0;
}
