/* expr/json/to_json.h: SQL values as JSON text, for builders and aggregates. */
#ifndef EXPR_JSON_TO_JSON_H
#define EXPR_JSON_TO_JSON_H

#include "expr/codec.h"

/* Appends what to_json gives for a value of the context's type; NULL is null. */
void json_put_value(const struct codec_context *context, const struct value *value,
		    struct buffer *out);
/* As codec_encode_vector, with each row in that form. */
bool json_encode_vector(struct arena *arena, const struct expr_env *env,
			const struct vector *vector, size_t count, struct vector *out,
			struct error *err);
/* As json_put_value for an array or record, with `separator` between its outermost parts. */
void json_put_container(const struct codec_context *context, const struct value *value,
			const char *separator, struct buffer *out);
/* True for the types that become JSON arrays and objects. */
bool json_type_is_container(struct type type);
/* Appends the value as an object's key, which must be a scalar other than NULL. */
bool json_put_key(const struct codec_context *context, const struct value *value,
		  struct buffer *out, struct error *err);
/* The finished text as a value of the context's type, in its arena; only jsonb parses it. */
bool json_finish(const struct codec_context *context, const struct buffer *text, struct value *out,
		 struct error *err);

#endif
