/* expr/aggregate/items.h: values that an aggregate collects, in a form that is quick to order. */
#ifndef EXPR_AGGREGATE_ITEMS_H
#define EXPR_AGGREGATE_ITEMS_H

#include "expr/aggregate/aggregate.h"
#include "expr/aggregate/held.h"
#include "expr/pile.h"

enum item_kind {
	ITEM_WORD, /* an int64_t that orders as the boolean, integer or float does */
	ITEM_TEXT,
	ITEM_INTERVAL,
	ITEM_NUMERIC,
	ITEM_KEYED, /* two texts: the key (expr/key.h), then the value */
};

enum item_kind item_kind_of(struct type type);
size_t item_size(enum item_kind kind);
/* The rows of a flat vector, in call->scratch; their long parts are in call->arena. */
char *items_from_vector(const struct aggregate_call *call, const struct vector *vector,
			size_t count, struct error *err);
struct value item_value(struct type type, const void *item);
int item_compare(enum item_kind kind, const void *a, const void *b);
/* Moves the items so that the places from `first` up to `end` hold what they would if sorted. */
void items_arrange(enum item_kind kind, void *items, size_t count, size_t first, size_t end);

#endif
