/* connectors/mongodb/decode.c: BSON values into the types of their columns. */
#include <math.h>

#include "connectors/common/rows.h"
#include "connectors/mongodb/mongodb.h"
#include "connectors/nosql/decode.h"
#include "expr/codec.h"
#include "expr/json/jsonb.h"
#include "expr/json/scan.h"
#include "expr/time/print.h"

#define UUID_SIZE 16

static const struct expr_env defaults;

static const char *type_name(const bson_iter_t *field)
{
	static const char *const names[] = {
		[BSON_TYPE_DOUBLE] = "a double",     [BSON_TYPE_UTF8] = "a string",
		[BSON_TYPE_DOCUMENT] = "an object",  [BSON_TYPE_ARRAY] = "an array",
		[BSON_TYPE_BINARY] = "binary data",  [BSON_TYPE_OID] = "an ObjectId",
		[BSON_TYPE_BOOL] = "a boolean",	     [BSON_TYPE_DATE_TIME] = "a date",
		[BSON_TYPE_INT32] = "an integer",    [BSON_TYPE_INT64] = "a long integer",
		[BSON_TYPE_DECIMAL128] = "a decimal"
	};
	size_t type = bson_iter_type(field);
	return type < ARRAY_SIZE(names) && names[type] ? names[type] : "a special value";
}

static bool misfit(const bson_iter_t *field, struct type type, struct error *err)
{
	return error_set(err, SQLSTATE_DATATYPE_MISMATCH,
			 "a document holds %s, which does not fit type %s", type_name(field),
			 type_info(type)->sql_name);
}

bool mongo_misfit(const struct nosql_scan *scan, const struct table_column *column,
		  struct error *err)
{
	const struct table *table = scan->request.table;
	error_hint(err,
		   "Declare the table's columns in the collection \"%s\", as in {table: \"%s\", "
		   "fields: [{name: \"%s\", type: \"json\"}, ...]}. Type json holds any value.",
		   mongo_of(scan->source)->schema_collection, table->name, column->name);
	return nosql_blame(table, column, err);
}

bool mongo_read_decimal(struct arena *arena, bson_decimal128_t decimal, struct numeric *out,
			struct error *err)
{
	/* The usual ones: not special, a coefficient of one word, and a small negative exponent. */
	int scale = 6176 - (int)(decimal.high >> 49 & 0x3fff);
	if (!(decimal.high << 15) && scale >= 0 && scale <= NUMERIC_WIDE_DIGITS) {
		*out = numeric_make(decimal.high >> 63 ? -(int128)decimal.low : decimal.low, scale);
		return true;
	}
	char text[BSON_DECIMAL128_STRING];
	bson_decimal128_to_string(&decimal, text);
	return numeric_parse(arena, text, strlen(text), out, err);
}

static bool read_decimal(struct arena *arena, const bson_iter_t *field, struct numeric *out,
			 struct error *err)
{
	bson_decimal128_t decimal;
	bson_iter_decimal128(field, &decimal);
	return mongo_read_decimal(arena, decimal, out, err);
}

static struct text read_binary(const bson_iter_t *field, bson_subtype_t *subtype)
{
	const uint8_t *data;
	uint32_t length;
	bson_iter_binary(field, subtype, &length, &data);
	return text_view((const char *)data, length);
}

static struct text read_object_id(struct arena *arena, const bson_iter_t *field)
{
	char *hex = arena_alloc(arena, OBJECT_ID_LENGTH + 1);
	bson_oid_to_string(bson_iter_oid(field), hex);
	return text_view(hex, OBJECT_ID_LENGTH);
}

static bool read_date(const bson_iter_t *field, struct type type, struct value *out,
		      struct error *err)
{
	int128 micros = (int128)bson_iter_date_time(field) * 1000;
	if (type.id == TYPE_DATE && micros % MICROS_PER_DAY)
		return error_set(err, SQLSTATE_DATATYPE_MISMATCH, "a date has a time of day");
	return value_from_epoch(type, micros, out, err);
}

struct json_builder {
	struct arena *arena;
	struct jsonb_writer writer;
	struct error *err;
};

static bool add_string(struct json_builder *builder, const char *data, size_t length)
{
	jsonb_put_scalar(&builder->writer, JSON_STRING, data, length);
	return utf8_is_valid(data, length) || rows_invalid_text(builder->err);
}

static bool add_printed(struct json_builder *builder, int type, const struct value *value,
			enum json_kind kind)
{
	const struct codec_context context = { type_of(type), &defaults, builder->arena };
	codec_of(context.type)->print(&context, value, &builder->writer.bytes);
	jsonb_end_scalar(&builder->writer, kind);
	return true;
}

/* As to_jsonb has it, NaN and the infinities are strings. */
static bool add_number(struct json_builder *builder, const bson_iter_t *field)
{
	struct value value = { 0 };
	if (BSON_ITER_HOLDS_INT(field)) {
		value.integer = bson_iter_as_int64(field);
		return add_printed(builder, TYPE_INT8, &value, JSON_NUMBER);
	}
	if (BSON_ITER_HOLDS_DECIMAL128(field))
		return read_decimal(builder->arena, field, &value.numeric, builder->err) &&
		       add_printed(builder, TYPE_NUMERIC, &value,
				   value.numeric.kind ? JSON_STRING : JSON_NUMBER);
	struct buffer *bytes = &builder->writer.bytes;
	size_t start = bytes->length;
	value.real = bson_iter_double(field);
	if (!isfinite(value.real))
		return add_printed(builder, TYPE_FLOAT8, &value, JSON_STRING);
	/* The shortest digits, but without an exponent. */
	float_codec.print(&(struct codec_context){ type_of(TYPE_FLOAT8), &defaults }, &value,
			  bytes);
	if (!buffer_check(bytes, builder->err) ||
	    !numeric_parse(builder->arena, bytes->data + start, bytes->length - start,
			   &value.numeric, builder->err))
		return false;
	bytes->length = start;
	return add_printed(builder, TYPE_NUMERIC, &value, JSON_NUMBER);
}

static bool add_date(struct json_builder *builder, const bson_iter_t *field)
{
	struct value value;
	char text[MAX_PRINTED_TIME];
	return read_date(field, type_of(TYPE_TIMESTAMPTZ), &value, builder->err) &&
	       add_string(
		       builder, text,
		       (size_t)(print_xsd_timestamp(text, &defaults, value.integer, true) - text));
}

/* A regular expression, code and the like: a string of their extended JSON. */
static bool add_special(struct json_builder *builder, const bson_iter_t *field)
{
	static const char before[] = "{ \"\" : ", after[] = " }";
	bson_t holder = BSON_INITIALIZER;
	size_t length = 0;
	bson_append_iter(&holder, "", 0, field);
	char *text = bson_as_relaxed_extended_json(&holder, &length);
	bool ok = length > strlen(before) + strlen(after)
			  ? add_string(builder, text + strlen(before),
				       length - strlen(before) - strlen(after))
			  : rows_malformed(builder->err);
	bson_free(text);
	bson_destroy(&holder);
	return ok;
}

static bool add_value(struct json_builder *builder, const bson_iter_t *field, int depth);

static bool add_container(struct json_builder *builder, const bson_iter_t *field, int depth)
{
	bool is_object = BSON_ITER_HOLDS_DOCUMENT(field);
	struct jsonb_frame frame = jsonb_begin(&builder->writer);
	bson_iter_t part;
	if (depth > JSON_MAX_DEPTH)
		return json_too_deep(builder->err);
	if (!bson_iter_recurse(field, &part))
		return rows_malformed(builder->err);
	while (bson_iter_next(&part))
		if ((is_object &&
		     !add_string(builder, bson_iter_key(&part), bson_iter_key_len(&part))) ||
		    !add_value(builder, &part, depth + 1))
			return false;
	jsonb_end(&builder->writer, frame, is_object ? JSON_OBJECT : JSON_ARRAY);
	return true;
}

static bool add_value(struct json_builder *builder, const bson_iter_t *field, int depth)
{
	struct value value = { 0 };
	bson_subtype_t subtype;
	uint32_t length;
	switch (bson_iter_type(field)) {
	case BSON_TYPE_DOCUMENT:
	case BSON_TYPE_ARRAY:
		return add_container(builder, field, depth);
	case BSON_TYPE_UTF8: {
		const char *text = bson_iter_utf8(field, &length);
		return add_string(builder, text, length);
	}
	case BSON_TYPE_INT32:
	case BSON_TYPE_INT64:
	case BSON_TYPE_DOUBLE:
	case BSON_TYPE_DECIMAL128:
		return add_number(builder, field);
	case BSON_TYPE_BOOL:
		jsonb_end_scalar(&builder->writer, bson_iter_bool(field) ? JSON_TRUE : JSON_FALSE);
		return true;
	case BSON_TYPE_NULL:
		jsonb_end_scalar(&builder->writer, JSON_NULL);
		return true;
	case BSON_TYPE_OID:
		value.text = read_object_id(builder->arena, field);
		return add_printed(builder, TYPE_TEXT, &value, JSON_STRING);
	case BSON_TYPE_DATE_TIME:
		return add_date(builder, field);
	case BSON_TYPE_BINARY:
		value.text = read_binary(field, &subtype);
		bool is_uuid = subtype == BSON_SUBTYPE_UUID && value.text.length == UUID_SIZE;
		return add_printed(builder, is_uuid ? TYPE_UUID : TYPE_BYTEA, &value, JSON_STRING);
	default:
		return add_special(builder, field);
	}
}

static bool read_json(struct arena *arena, const bson_iter_t *field, struct value *out,
		      struct error *err)
{
	struct json_builder builder = { arena, .err = err };
	if (add_value(&builder, field, 1))
		return jsonb_finish(&builder.writer, arena, &out->text, err);
	jsonb_writer_release(&builder.writer);
	return false;
}

/* A number may be of another BSON type than its column, if it keeps its value. */
static bool read_number(struct arena *arena, const bson_iter_t *field, struct type type,
			struct value *out, struct error *err)
{
	bool is_int = BSON_ITER_HOLDS_INT(field), is_double = BSON_ITER_HOLDS_DOUBLE(field);
	double real = is_double ? bson_iter_double(field) : 0;
	bool is_whole = is_int || (is_double && real == trunc(real) && fabs(real) < 0x1p63);
	int64_t integer = is_int ? bson_iter_as_int64(field) : is_whole ? (int64_t)real : 0;
	if (type_is_float(type) && (is_double || is_int)) {
		out->real = is_double ? real : (double)integer;
		if (is_int && (int128)out->real != integer)
			return misfit(field, type, err);
		out->real = type.id == TYPE_FLOAT4 ? (float)out->real : out->real;
		return true;
	}
	if (type_is_integer(type) && is_whole)
		out->integer = integer;
	else if (type.id == TYPE_NUMERIC && is_whole)
		out->numeric = numeric_make(integer, 0);
	else if (type.id != TYPE_NUMERIC || !BSON_ITER_HOLDS_DECIMAL128(field))
		return misfit(field, type, err);
	else if (!read_decimal(arena, field, &out->numeric, err))
		return false;
	return value_fit_number(arena, type, out, err);
}

bool mongo_decode(struct arena *arena, const struct table_column *column, struct type type,
		  const bson_iter_t *field, struct value *out, struct error *err)
{
	bson_type_t stored = bson_iter_type(field);
	bool wants_id = column->traits & MONGO_OBJECT_ID;
	out->null = stored == BSON_TYPE_NULL;
	if (out->null)
		return true;
	if (type.id == TYPE_JSONB)
		return read_json(arena, field, out, err);
	if (stored == BSON_TYPE_UTF8 && type_is_text(type) && !wants_id) {
		uint32_t length;
		const char *text = bson_iter_utf8(field, &length);
		out->text = text_copy(arena, text, length);
		return utf8_is_valid(text, length) || rows_invalid_text(err);
	}
	if (stored == BSON_TYPE_OID && wants_id) {
		out->text = read_object_id(arena, field);
		return true;
	}
	if (stored == BSON_TYPE_BOOL && type.id == TYPE_BOOL) {
		out->boolean = bson_iter_bool(field);
		return true;
	}
	if (stored == BSON_TYPE_DATE_TIME && type_info(type)->category == 'D')
		return read_date(field, type, out, err);
	if (stored != BSON_TYPE_BINARY)
		return read_number(arena, field, type, out, err);
	bson_subtype_t subtype;
	struct text bytes = read_binary(field, &subtype);
	out->text = text_copy(arena, text_data(&bytes), bytes.length);
	return type.id == TYPE_BYTEA ||
	       (type.id == TYPE_UUID && subtype == BSON_SUBTYPE_UUID &&
		bytes.length == UUID_SIZE) ||
	       misfit(field, type, err);
}

/* The server's names for the types that mongo_decode may take for a column. */
static const char *own_types(const struct table_column *column)
{
	char category = type_info(column->type)->category;
	if (column->traits & MONGO_OBJECT_ID)
		return "objectId";
	return category == 'N'	 ? "int long double decimal"
	       : category == 'S' ? "string"
	       : category == 'B' ? "bool"
	       : category == 'D' ? "date"
				 : "binData";
}

/* Not "array": no index can find those, and the server tests their elements anyway. */
void mongo_put_other_types(const struct table_column *column, struct buffer *out)
{
	static const char *const names[] = { "int",	  "long",      "double",   "decimal",
					     "string",	  "symbol",    "objectId", "bool",
					     "date",	  "timestamp", "binData",  "regex",
					     "javascript" };
	buffer_puts(out, "[\"object\"");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strstr(own_types(column), names[i]))
			buffer_printf(out, ",\"%s\"", names[i]);
	buffer_putc(out, ']');
}
