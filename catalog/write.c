/* catalog/write.c: what those who write and those who are written to both need. */
#include "catalog/write.h"

struct table_options table_options_copy(struct arena *arena, const struct table_options *options)
{
	struct table_options copy = { 0 };
	LIST_EACH(option, options) {
		const char *value = option->value ? arena_strdup(arena, option->value) : NULL;
		LIST_PUSH(arena, &copy,
			  (struct table_option){ arena_strdup(arena, option->name), value });
	}
	return copy;
}
