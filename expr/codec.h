/* expr/codec.h: PostgreSQL's text and binary form of each type. */
#ifndef EXPR_CODEC_H
#define EXPR_CODEC_H

#include "expr/env.h"

struct codec_context {
	struct type type;
	const struct expr_env *env;
	struct arena *arena; /* for what is read, which may also borrow from the input */
};

typedef bool codec_reader(const struct codec_context *context, const char *data, size_t length,
			  struct value *out, struct error *err);
/* The value is not NULL. */
typedef void codec_writer(const struct codec_context *context, const struct value *value,
			  struct buffer *out);
/*
 * Writes a flat vector's values one after another into an empty buffer, and notes where each row's
 * ends.  False, with nothing written, if this vector must be written value by value.
 */
typedef bool codec_vector_writer(const struct codec_context *context, const struct vector *vector,
				 size_t count, struct buffer *bytes, uint32_t *ends);

/* Readers leave the type's modifier to `fit`, except where it changes the reading (interval). */
struct codec {
	codec_reader *parse; /* the input is valid UTF-8 */
	codec_writer *print;
	codec_reader *receive; /* the input is any bytes */
	codec_writer *send;
	/* Optional: rounds, cuts or pads a value in place as a cast to the type's modifier does. */
	bool (*fit)(const struct codec_context *context, struct value *value, struct error *err);
	/* For types that do not compare plainly: see expr/key.h. */
	codec_writer *key;
	/* Optional, and faster than `print` and `send`. */
	codec_vector_writer *print_all;
	codec_vector_writer *send_all;
};

/*
 * The loop of a codec_vector_writer.  `write` puts row `i` at `at`, in at most `size` bytes, and
 * gives the end.
 */
#define CODEC_WRITE_EACH(vector, count, bytes, ends, size, write)   \
	do {                                                        \
		char *at = buffer_reserve(bytes, (count) * (size)); \
		const uint8_t *nulls_ = (vector)->nulls;            \
		char *start_ = at;                                  \
		for (size_t i = 0; start_ && i < (count); i++) {    \
			if (!nulls_ || !nulls_[i])                  \
				at = (write);                       \
			(ends)[i] = (uint32_t)(at - start_);        \
		}                                                   \
		(bytes)->length = (size_t)(at - start_);            \
	} while (0)

/* Each is defined beside its type's functions. */
extern const struct codec bool_codec, integer_codec, float_codec, numeric_codec;
extern const struct codec oid_codec, regtype_codec;
extern const struct codec text_codec, bpchar_codec, name_codec, char_codec, bytea_codec, uuid_codec;
extern const struct codec date_codec, time_codec, timetz_codec, timestamp_codec, interval_codec;
extern const struct codec array_codec, oidvector_codec, record_codec;
extern const struct codec json_codec, jsonb_codec, jsonpath_codec;

const struct codec *codec_of(struct type type);
/* Replaces a type's codec, for regclass and its kin, which need the catalogs.  Only at start. */
void codec_register(enum type_id id, const struct codec *codec);

/* Parses, then fits. */
bool codec_parse(const struct codec_context *context, const char *data, size_t length,
		 struct value *out, struct error *err);
/* Each row's text or binary form, as a flat vector in LAYOUT_TEXT with the same NULLs. */
bool codec_encode_vector(struct arena *arena, const struct expr_env *env,
			 const struct vector *vector, size_t count, bool binary, struct vector *out,
			 struct error *err);
/* The `send_all` of a type that is a big-endian integer or double on the wire. */
codec_vector_writer codec_send_words;
/* As codec_encode_vector, with any writer. */
bool codec_write_vector(const struct codec_context *context, codec_writer *write,
			const struct vector *vector, size_t count, struct vector *out,
			struct error *err);

/* The writer for a form that is just the value's bytes. */
codec_writer codec_write_bytes;
/* Fails with 22P03. */
bool codec_bad_binary(const struct codec_context *context, struct error *err);

#endif
