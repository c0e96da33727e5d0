/* V6: the rate limit of `sclass saved`, on a clock and a table of the test's.
 */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <cmocka.h>

#include "contrib/sclass/slurm/throttle.h"

static char table[] = "/tmp/sclass-throttle.XXXXXX";
static time_t now = 1000;

time_t __wrap_time(time_t *result)
{
	(void) result;
	return now;
}

int __wrap_shm_open(const char *name, int flags, mode_t mode)
{
	(void) name;
	return open(table, flags, mode);
}

/* How many get through, of two calls in each of so many seconds. */
static int count_calls(const char *subject, int seconds, int64_t pause)
{
	int count = 0;

	for (int i = 0; i < 2 * seconds; now += i++ % 2) {
		if (throttle_allows(subject)) {
			throttle_confirm(pause);
			count++;
		}
	}
	return count;
}

static void after_a_burst_one_call_in_five_seconds_is_made(void **state)
{
	(void) state;
	assert_int_equal(count_calls("1", 3, 0), 3);
	assert_int_equal(count_calls("1", 50, 0), 10);
	assert_int_equal(count_calls("2", 1, 0), 1);
}

static void the_controllers_pause_is_kept(void **state)
{
	(void) state;
	assert_int_equal(count_calls("3", 100, 100), 1);
	assert_int_equal(count_calls("3", 1, 100), 1);
}

static void a_clock_that_is_set_back_stops_no_call(void **state)
{
	(void) state;
	assert_int_equal(count_calls("4", 1, 100), 1);
	now -= 500;
	assert_int_equal(count_calls("4", 1, 0), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			after_a_burst_one_call_in_five_seconds_is_made),
		cmocka_unit_test(the_controllers_pause_is_kept),
		cmocka_unit_test(a_clock_that_is_set_back_stops_no_call),
	};
	int failed;

	close(mkstemp(table));
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	unlink(table);
	return failed;
}
