/* sbatch's options in a script and on a command line (S1). */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "sclass/options.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define NONE "(none)"

static const sclass_option_t qos = { "qos", 'q' };

static void s1_a_script_gives_the_last_value_of_its_header(void **state)
{
	static const char *const cases[][2] = {
		{ "#SBATCH --qos=low", "low" },
		{ "#!/bin/sh\n\n# a note\n#SBATCH -N1 --qos\tlow # why\n",
		  "low" },
		{ "#SBATCH --qo low\r\n", "low" },
		{ "#SBATCH -qlow", "low" },
		{ "#SBATCH -Hq low", "low" },
		{ "#SBATCH --qos=low\n#SBATCH --qos\n#SBATCH high", "high" },
		{ "#SBATCH --qos='a \"b\" #'\\ c\\", "a \"b\" # c\\" },
		{ "#SBATCH --qos= -N1", "" },
		{ "#SBATCH -q low\n#SBATCH hetjob\n#SBATCH -q high", "low" },
		{ "#SBATCH --qos", NONE },
		{ "#SBATCH -Jquick --qoss=low -- qos=low", NONE },
		{ "#SBATCH -J 'x --qos=low' # --qos=low", NONE },
		{ "##SBATCH --qos=low\n#SCRON --qos=low", NONE },
		{ "#!/bin/sh\ncat <<END\n#SBATCH --qos=low\nEND", NONE },
		{ NULL, NONE },
	};

	(void) state;
	for (size_t i = 0; i < COUNT(cases); i++) {
		sclass_word_t value;
		bool found = sclass_script_option(cases[i][0], "#SBATCH", qos,
						  &value);

		assert_string_equal(found ? value.text : NONE, cases[i][1]);
	}
}

static void a_long_value_is_cut(void **state)
{
	static char script[3 * sizeof(sclass_word_t)] = "#SBATCH -q ";
	size_t used = strlen(script);
	sclass_word_t value;

	(void) state;
	memset(script + used, 'x', sizeof(script) - used - 1);
	assert_true(sclass_script_option(script, "#SBATCH", qos, &value));
	assert_int_equal(strlen(value.text), sizeof(value.text) - 1);
}

static bool has(const char *line, const char *value)
{
	return sclass_line_has_option(line, strlen(line), qos, value);
}

static void s1_a_command_line_has_an_option_in_any_spelling(void **state)
{
	(void) state;
	assert_true(has("sbatch --qos=low", "low"));
	assert_true(has("sbatch -N1 --qos low job.sh", "low"));
	assert_true(has("sbatch --qo=a b job.sh", "a b"));
	assert_true(has("sbatch -qlow", "low"));
	assert_true(has("sbatch -HQq low", "low"));
	assert_true(has("sbatch --qos= job.sh", ""));
	assert_false(has("sbatch --qos=lower", "low"));
	assert_false(has("sbatch --qos=lo", "low"));
	assert_false(has("sbatch -Jqlow x--qos=low --qos", "low"));
	assert_false(sclass_line_has_option("sbatch job.sh --qos=low",
					    strlen("sbatch job.sh"), qos,
					    "low"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			s1_a_script_gives_the_last_value_of_its_header),
		cmocka_unit_test(a_long_value_is_cut),
		cmocka_unit_test(
			s1_a_command_line_has_an_option_in_any_spelling),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
