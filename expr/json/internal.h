/* expr/json/internal.h: what the files of JSON functions share. */
#ifndef EXPR_JSON_INTERNAL_H
#define EXPR_JSON_INTERNAL_H

#include "expr/array/array.h"
#include "expr/function.h"
#include "expr/json/jsonb.h"

#define TEXT_ARRAY (TYPE_TEXT | TYPE_ARRAY)

static inline struct json json_arg(const struct call *call, const struct value *args, int position)
{
	return json_open(call->expr->args[position]->type, &args[position].text);
}

static inline struct array text_array_arg(const struct value *args, int position)
{
	return array_open(type_of(TEXT_ARRAY), &args[position].text);
}

/* A part as a value of its own type, or of type text.  One that is not there is NULL. */
static inline bool json_give(struct arena *arena, struct type type, struct json json,
			     struct value *out, struct error *err)
{
	if (json.data && type.id == TYPE_TEXT)
		return json_to_text(arena, json, out, err);
	out->null = !json.data;
	out->text = json.data ? text_view(json.data, json.length) : (struct text){ 0 };
	return true;
}

/* json_finish for the call's result; it also releases the text. */
bool json_result(struct call *call, struct buffer *text, struct value *result, struct error *err);

#endif
