/* How the cycles are doing. */
#include "plugin/controller/health.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/compat/compat.h"

#define MINUTE (60 * SECOND)

static int64_t ended_at, duration;
static int64_t longest, longest_before; /* in this minute, and in the last */

void health_note_cycle(int64_t began_at)
{
	int64_t now = clock_steady();

	if (now / MINUTE != ended_at / MINUTE) {
		longest_before = longest;
		longest = 0;
	}
	ended_at = now;
	duration = now - began_at;
	longest = MAX(longest, duration);
}

cycle_health_t health_of_cycles(void)
{
	return (cycle_health_t){
		.age = ended_at ? clock_steady() - ended_at :
				  MAX(time(NULL) - slurmctld_config.boot_time,
				      0) * SECOND,
		.duration = duration,
		.longest = MAX(longest, longest_before),
	};
}
