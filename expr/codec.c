/* expr/codec.c: the codec of each type. */
#include "expr/codec.h"

#include "core/bytes.h"

static const struct codec *codecs[TYPE_COUNT] = {
	[TYPE_BOOL] = &bool_codec,
	[TYPE_INT2] = &integer_codec,
	[TYPE_INT4] = &integer_codec,
	[TYPE_INT8] = &integer_codec,
	[TYPE_FLOAT4] = &float_codec,
	[TYPE_FLOAT8] = &float_codec,
	[TYPE_NUMERIC] = &numeric_codec,
	[TYPE_BPCHAR] = &bpchar_codec,
	[TYPE_NAME] = &name_codec,
	[TYPE_CHAR] = &char_codec,
	[TYPE_BYTEA] = &bytea_codec,
	[TYPE_DATE] = &date_codec,
	[TYPE_TIME] = &time_codec,
	[TYPE_TIMETZ] = &timetz_codec,
	[TYPE_TIMESTAMP] = &timestamp_codec,
	[TYPE_TIMESTAMPTZ] = &timestamp_codec,
	[TYPE_INTERVAL] = &interval_codec,
	[TYPE_UUID] = &uuid_codec,
	[TYPE_JSON] = &json_codec,
	[TYPE_JSONB] = &jsonb_codec,
	[TYPE_JSONPATH] = &jsonpath_codec,
	[TYPE_RECORD] = &record_codec,
	[TYPE_OID] = &oid_codec,
	[TYPE_XID] = &oid_codec,
	[TYPE_REGCLASS] = &oid_codec,
	[TYPE_REGTYPE] = &regtype_codec,
	[TYPE_REGPROC] = &oid_codec,
	[TYPE_REGNAMESPACE] = &oid_codec,
	[TYPE_REGROLE] = &oid_codec,
	[TYPE_INT2VECTOR] = &oidvector_codec,
	[TYPE_OIDVECTOR] = &oidvector_codec,
};

const struct codec *codec_of(struct type type)
{
	if (type_is_array(type))
		return &array_codec;
	return codecs[type.id] ? codecs[type.id] : &text_codec;
}

void codec_register(enum type_id id, const struct codec *codec)
{
	codecs[id] = codec;
}

bool codec_parse(const struct codec_context *context, const char *data, size_t length,
		 struct value *out, struct error *err)
{
	const struct codec *codec = codec_of(context->type);
	*out = (struct value){ 0 };
	return codec->parse(context, data, length, out, err) &&
	       (context->type.modifier < 0 || !codec->fit || codec->fit(context, out, err));
}

bool codec_bad_binary(const struct codec_context *context, struct error *err)
{
	return error_set(err, SQLSTATE_INVALID_BINARY_REPRESENTATION,
			 "incorrect binary data format for type %s",
			 type_format(context->arena, context->type));
}

bool codec_write_vector(const struct codec_context *context, codec_writer *write,
			const struct vector *vector, size_t count, struct vector *out,
			struct error *err)
{
	struct vector written = vector_new(context->arena, type_of(TYPE_TEXT), count);
	struct text *texts = written.values;
	struct buffer bytes = { 0 };
	bool ok = true;
	for (size_t i = 0; ok && i < count; i++) {
		struct value value = vector_get(vector, i);
		if (value.null) {
			vector_set_null(context->arena, &written, count, i);
			continue;
		}
		bytes.length = 0;
		write(context, &value, &bytes);
		ok = buffer_check(&bytes, err) &&
		     (bytes.length <= TEXT_INLINE || budget_check(context->arena->budget, err));
		texts[i] = text_copy(context->arena, bytes.data, ok ? bytes.length : 0);
	}
	buffer_release(&bytes);
	*out = written;
	return ok;
}

static char *put_word(char *at, uint64_t word, size_t size)
{
	store_be64(at, word << (64 - 8 * size));
	return at + size;
}

bool codec_send_words(const struct codec_context *context, const struct vector *vector,
		      size_t count, struct buffer *bytes, uint32_t *ends)
{
	if (context->type.id == TYPE_FLOAT4)
		return false;
	const uint64_t *words = vector->values;
	size_t size = (size_t)type_info(context->type)->length;
	CODEC_WRITE_EACH(vector, count, bytes, ends, sizeof(*words), put_word(at, words[i], size));
	return true;
}

/*
 * A pass of its own, since reading bytes as words just after they were written one by one stalls
 * the processor.  Short values are masked rather than copied, because their lengths vary at random.
 */
static struct text *cut_texts(struct arena *arena, const struct buffer *bytes, const uint32_t *ends,
			      size_t count)
{
	static const char masks[2 * TEXT_INLINE] = { [0 ... TEXT_INLINE - 1] = -1 };
	struct text *texts = arena_alloc(arena, count * sizeof(*texts));
	for (size_t i = 0, start = 0; i < count; start = ends[i++]) {
		size_t length = ends[i] - start;
		const char *data = bytes->data + start;
		if (length > TEXT_INLINE) {
			texts[i] = text_copy(arena, data, length);
			continue;
		}
		const char *mask = masks + TEXT_INLINE - length;
		texts[i].length = (uint32_t)length;
		store_be32(texts[i].bytes, load_be32(data) & load_be32(mask));
		store_be64(&texts[i].tail, load_be64(data + 4) & load_be64(mask + 4));
	}
	return texts;
}

/* Turns a flat vector's values into texts, unless the writer declines. */
static bool write_all(const struct codec_context *context, codec_vector_writer *write,
		      struct vector *flat, size_t count)
{
	struct buffer bytes = { 0 };
	uint32_t *ends = arena_alloc(context->arena, count * sizeof(*ends));
	bool done = write(context, flat, count, &bytes, ends) &&
		    buffer_reserve(&bytes, TEXT_INLINE) && !bytes.failed;
	if (done)
		flat->values = cut_texts(context->arena, &bytes, ends, count);
	buffer_release(&bytes);
	return done;
}

bool codec_encode_vector(struct arena *arena, const struct expr_env *env,
			 const struct vector *vector, size_t count, bool binary, struct vector *out,
			 struct error *err)
{
	struct codec_context context = { vector->type, env, arena };
	const struct codec *codec = codec_of(vector->type);
	codec_writer *write = binary ? codec->send : codec->print;
	codec_vector_writer *faster = binary ? codec->send_all : codec->print_all;
	struct vector flat = vector_flatten(arena, vector, count);
	if (write != codec_write_bytes && !(faster && write_all(&context, faster, &flat, count)))
		return codec_write_vector(&context, write, &flat, count, out, err);
	*out = (struct vector){ type_of(TYPE_TEXT), flat.values, flat.nulls,
				.layout = LAYOUT_TEXT };
	return true;
}

void codec_write_bytes(const struct codec_context *context, const struct value *value,
		       struct buffer *out)
{
	buffer_append(out, text_data(&value->text), value->text.length);
}
