/* Where JobSubmitPlugins has sclass's plugins among the site's own (S7). */
#ifndef SCLASS_SUBMIT_ORDER_H
#define SCLASS_SUBMIT_ORDER_H

#include <stdbool.h>

#define SCLASS_SUBMIT_PLUGIN "sclass"
#define SCLASS_PRE_SUBMIT_PLUGIN "pre_sclass"

/* The pointers are to items of the list, and NULL if there is none. */
typedef struct {
	bool checks; /* it has sclass */
	bool shows_class; /* and pre_sclass before that */
	const char *unaware; /* the first to run before either of them */
	const char *unchecked; /* the first to run after sclass */
} sclass_submit_order_t;

/* `plugins` has commas between its items, and may be NULL. */
sclass_submit_order_t sclass_submit_order(const char *plugins);

/* Whether the item at the head of a list is this plugin, in either spelling. */
bool sclass_submit_plugin_is(const char *item, const char *name);

#endif
