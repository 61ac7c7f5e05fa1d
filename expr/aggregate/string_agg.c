/* expr/aggregate/string_agg.c: string_agg, for text and bytea. */
#include "expr/aggregate/aggregate.h"
#include "expr/pile.h"

/* Each value follows its delimiter.  The first delimiter is kept too, because a merge needs it. */
struct joined {
	struct pile bytes;
	uint32_t first_delimiter;
	bool set;
};

static bool append(const struct aggregate_call *call, struct joined *joined, const char *data,
		   size_t length, struct error *err)
{
	if (joined->bytes.length + length >= BUFFER_LIMIT)
		return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
				 "the result of string_agg would be longer than 1 GB");
	return pile_append(call->arena, &joined->bytes, data, length, err);
}

static bool joined_update(const struct aggregate_call *call, const struct vector *args,
			  size_t count, char *const *groups, struct error *err)
{
	static const struct text nothing;
	const struct text *values = args[0].values, *delimiters = args[1].values;
	for (size_t i = 0; i < count; i++) {
		if (vector_is_null(&args[0], i))
			continue;
		struct joined *joined = aggregate_state(call, groups[i]);
		const struct text *delimiter =
			vector_is_null(&args[1], i) ? &nothing : &delimiters[i];
		if (!joined->set)
			joined->first_delimiter = delimiter->length;
		joined->set = true;
		if (!append(call, joined, text_data(delimiter), delimiter->length, err) ||
		    !append(call, joined, text_data(&values[i]), values[i].length, err))
			return false;
	}
	return true;
}

static bool joined_merge(const struct aggregate_call *call, void *into, const void *from,
			 struct error *err)
{
	struct joined *joined = into;
	const struct joined *more = from;
	if (!joined->set)
		joined->first_delimiter = more->first_delimiter;
	joined->set |= more->set;
	return append(call, joined, more->bytes.data, more->bytes.length, err);
}

static bool joined_finish(const struct aggregate_call *call, void *state, struct value *out,
			  struct error *err)
{
	const struct joined *joined = state;
	out->null = !joined->set;
	if (joined->bytes.length)
		out->text = text_view(joined->bytes.data + joined->first_delimiter,
				      joined->bytes.length - joined->first_delimiter);
	return true;
}

static const struct aggregate_ops joined_ops = {
	.state_size = sizeof(struct joined),
	.update = joined_update,
	.merge = joined_merge,
	.finish_one = joined_finish,
	.order_sensitive = true,
};

static const struct function rows[] = {
	{ "string_agg",
	  TYPE_TEXT,
	  { TYPE_TEXT, TYPE_TEXT },
	  FUNCTION_SEES_NULLS,
	  .aggregate = &joined_ops },
	{ "string_agg",
	  TYPE_BYTEA,
	  { TYPE_BYTEA, TYPE_BYTEA },
	  FUNCTION_SEES_NULLS,
	  .aggregate = &joined_ops },
};

FUNCTION_TABLE(string_aggregates, "String aggregates", rows);
