/* expr/json/convert.h: a part of a JSON value as a value of any type. */
#ifndef EXPR_JSON_CONVERT_H
#define EXPR_JSON_CONVERT_H

#include "expr/codec.h"
#include "expr/json/json.h"

/* As json_to_record reads a field.  The value may borrow from the JSON. */
bool json_convert(const struct codec_context *context, struct json json, struct value *out,
		  struct error *err);

#endif
