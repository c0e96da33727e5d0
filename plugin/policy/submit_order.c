/* Where JobSubmitPlugins has sclass's plugins among the site's own (S7). */
#include <string.h>

#include "sclass/submit_order.h"

#define PREFIX "job_submit/"

bool sclass_submit_plugin_is(const char *item, const char *name)
{
	if (!strncmp(item, PREFIX, strlen(PREFIX)))
		item += strlen(PREFIX);
	return strcspn(item, ",") == strlen(name) &&
	       !strncmp(item, name, strlen(name));
}

sclass_submit_order_t sclass_submit_order(const char *plugins)
{
	sclass_submit_order_t order = { 0 };
	bool has_pre = false;

	for (const char *at = plugins; at && *(at += strspn(at, ","));
	     at += strcspn(at, ",")) {
		if (sclass_submit_plugin_is(at, SCLASS_SUBMIT_PLUGIN)) {
			order.checks = true;
			order.shows_class = has_pre;
			order.unchecked = NULL;
		} else if (sclass_submit_plugin_is(at,
						   SCLASS_PRE_SUBMIT_PLUGIN)) {
			has_pre = true;
		} else if (order.checks) {
			order.unchecked =
				order.unchecked ? order.unchecked : at;
		} else if (!has_pre && !order.unaware) {
			order.unaware = at;
		}
	}
	return order;
}
