/*
 * expr/json/aggregates.c: json_agg, json_object_agg and their jsonb twins.  A state is the text
 * of the parts so far, each with its separator before it.
 */
#include "expr/aggregate/aggregate.h"
#include "expr/json/internal.h"
#include "expr/json/to_json.h"
#include "expr/pile.h"

#define SEPARATOR ", "
#define LINE_BREAK "\n "

/* json_agg starts a line for each array or record. */
static bool breaks_lines(const struct aggregate_call *call)
{
	return call->arg_count == 1 && json_type_is_container(call->arg_types[0]);
}

static bool put_row(const struct aggregate_call *call, const struct vector *args, size_t row,
		    struct buffer *out, struct error *err)
{
	struct codec_context context = { call->arg_types[0], call->env, call->scratch };
	struct value value = vector_get(&args[0], row);
	buffer_puts(out, SEPARATOR);
	if (breaks_lines(call) && !value.null)
		buffer_puts(out, LINE_BREAK);
	if (call->arg_count == 2) {
		if (!json_put_key(&context, &value, out, err))
			return false;
		buffer_puts(out, " : ");
		context.type = call->arg_types[1];
		value = vector_get(&args[1], row);
	}
	json_put_value(&context, &value, out);
	return buffer_check(out, err);
}

static bool update(const struct aggregate_call *call, const struct vector *args, size_t count,
		   char *const *groups, struct error *err)
{
	struct buffer part = { 0 };
	bool done = true;
	for (size_t i = 0; i < count && done; i++) {
		part.length = 0;
		done = put_row(call, args, i, &part, err) &&
		       pile_append(call->arena, aggregate_state(call, groups[i]), part.data,
				   part.length, err);
	}
	buffer_release(&part);
	return done;
}

static bool merge(const struct aggregate_call *call, void *into, const void *from,
		  struct error *err)
{
	const struct pile *parts = from;
	return pile_append(call->arena, into, parts->data, parts->length, err);
}

static bool finish(const struct aggregate_call *call, void *state, struct value *out,
		   struct error *err)
{
	const struct pile *parts = state;
	out->null = !parts->length;
	if (out->null)
		return true;
	size_t skipped = strlen(SEPARATOR);
	if (breaks_lines(call) && parts->data[skipped] == *LINE_BREAK)
		skipped += strlen(LINE_BREAK);
	struct buffer text = { 0 };
	buffer_puts(&text, call->arg_count == 2 ? "{ " : "[");
	buffer_append(&text, parts->data + skipped, parts->length - skipped);
	buffer_puts(&text, call->arg_count == 2 ? " }" : "]");
	bool done = json_finish(&(struct codec_context){ call->result, call->env, call->scratch },
				&text, out, err);
	buffer_release(&text);
	return done;
}

static const struct aggregate_ops gather = {
	.state_size = sizeof(struct pile),
	.update = update,
	.merge = merge,
	.finish_one = finish,
	.order_sensitive = true,
};

#define GATHERS (FUNCTION_SEES_NULLS | FUNCTION_STABLE | FUNCTION_RAISES)

static const struct function rows[] = {
	{ "json_agg", TYPE_JSON, { TYPE_ANYELEMENT }, GATHERS, .aggregate = &gather },
	{ "jsonb_agg", TYPE_JSONB, { TYPE_ANYELEMENT }, GATHERS, .aggregate = &gather },
	{ "json_object_agg", TYPE_JSON, { TYPE_ANY, TYPE_ANY }, GATHERS, .aggregate = &gather },
	{ "jsonb_object_agg", TYPE_JSONB, { TYPE_ANY, TYPE_ANY }, GATHERS, .aggregate = &gather },
};

FUNCTION_TABLE(json_aggregates, "JSON aggregates", rows);
