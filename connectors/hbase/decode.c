/* connectors/hbase/decode.c: turns a row's cells into its columns. */
#include "connectors/nosql/decode.h"

#include "connectors/common/rows.h"
#include "connectors/hbase/hbase.h"
#include "core/bytes.h"
#include "core/numeric_math.h"
#include "expr/json/jsonb.h"
#include "expr/time/calendar.h"

/* As Java's BigDecimal: a scale, then the digits in two's complement. */
static bool read_decimal(struct arena *arena, struct type type, bytes_t bytes, struct value *out,
			 struct error *err)
{
	int32_t scale = bytes.len > 4 ? (int32_t)load_be32(bytes.data) : -1;
	if (scale < 0 || scale > NUMERIC_MAX_SCALE || bytes.len > 4 + sizeof(int128))
		return error_set(err, SQLSTATE_INVALID_BINARY_REPRESENTATION,
				 "it is not a binary decimal of up to 38 digits");
	uint128 digits = bytes.data[4] & 0x80 ? ~(uint128)0 : 0;
	for (size_t i = 4; i < bytes.len; i++)
		digits = digits << 8 | bytes.data[i];
	*out = (struct value){ .numeric = numeric_from_int128(arena, (int128)digits, scale) };
	return value_fit_number(arena, type, out, err);
}

/* A date counts days since 1970, and a time milliseconds. */
static bool read_binary(struct arena *arena, const struct hbase_field *field, struct type type,
			bytes_t bytes, struct value *out, struct error *err)
{
	bool is_time = type_info(type)->category == 'D';
	if (type.id == TYPE_NUMERIC)
		return read_decimal(arena, type, bytes, out, err);
	if (bytes.len != field->width)
		return error_set(err, SQLSTATE_INVALID_BINARY_REPRESENTATION,
				 "it has %zu bytes, where its type has %zu", bytes.len,
				 field->width);
	if (!value_from_binary(is_time ? type_of(TYPE_INT8) : type, (const char *)bytes.data,
			       bytes.len, out, err))
		return false;
	int128 unit = type.id == TYPE_DATE ? MICROS_PER_DAY : 1000;
	return !is_time || value_from_epoch(type, out->integer * unit, out, err);
}

/* A row is looked up by the plain spelling of its number, so no other would be found. */
static bool is_plain_number(int64_t number, bytes_t key, struct error *err)
{
	char plain[24];
	return !bytes_compare(key, bytes_at(plain, (size_t)(format_int(plain, number) - plain))) ||
	       error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
			 "a key that is padded or signed must be declared as varchar");
}

static bool read_value(struct arena *arena, const struct table_column *column, bytes_t bytes,
		       struct value *out, struct error *err)
{
	const struct hbase_field *field = column->native;
	const char *data = (const char *)bytes.data;
	struct type type = column->type;
	if (!bytes.len && type.id != TYPE_TEXT && type.id != TYPE_BYTEA)
		return true;
	if (field->binary)
		return read_binary(arena, field, type, bytes, out, err);
	if (field->time_format)
		return value_from_time(type, field->time_format, data, bytes.len, out, err);
	return value_from_text(arena, type, data, bytes.len, out, err) &&
	       (field->kind != FIELD_KEY || !type_is_integer(type) ||
		is_plain_number(out->integer, bytes, err));
}

static void put_string(struct arena *arena, struct jsonb_writer *writer, bytes_t bytes)
{
	struct text text = text_from_bytes(arena, (const char *)bytes.data, bytes.len);
	jsonb_put_scalar(writer, JSON_STRING, text_data(&text), text.length);
}

static bool read_family(struct arena *arena, bytes_t family, bytes_t cells, struct value *out,
			struct error *err)
{
	struct jsonb_writer writer = { 0 };
	struct jsonb_frame frame = jsonb_begin(&writer);
	for (struct hbase_cell cell; cell_take(&cells, &cell);) {
		if (bytes_compare(cell.family, family))
			continue;
		put_string(arena, &writer, cell.qualifier);
		put_string(arena, &writer, cell.value);
		out->null = false;
	}
	if (out->null)
		return true;
	jsonb_end(&writer, frame, JSON_OBJECT);
	return jsonb_finish(&writer, arena, &out->text, err);
}

/* As a cell's `column`. */
static int add_cell_name(struct arena *arena, struct name_index *names,
			 const struct hbase_field *field)
{
	struct buffer name = { 0 };
	buffer_putc(&name, (char)field->family.len);
	buffer_append(&name, field->family.data, field->family.len);
	buffer_append(&name, field->qualifier.data, field->qualifier.len);
	int position = name_index_add(arena, names, name.data, name.length);
	buffer_release(&name);
	return position;
}

void hbase_reader_init(struct hbase_reader *reader, struct nosql_cursor *cursor)
{
	const struct nosql_request *request = reader->request = &cursor->scan->request;
	reader->positions = ARENA_ARRAY(&cursor->arena, int, request->slots.count);
	reader->values = ARENA_ARRAY(&cursor->arena, bytes_t, request->slots.count);
	for (int i = 0; i < request->slots.count; i++) {
		const struct hbase_field *field = request->slots.items[i].column->native;
		if (field->kind == FIELD_CELL)
			reader->positions[i] =
				add_cell_name(&cursor->arena, &reader->cell_names, field);
	}
}

/* Returns the cells of the row with this key, which it takes off the block, and notes `values`. */
static bytes_t take_row(struct hbase_reader *reader, bytes_t *block, bytes_t key)
{
	struct hbase_cell cell;
	bytes_t all = *block;
	memset(reader->values, 0, sizeof(bytes_t) * (size_t)reader->cell_names.names.count);
	for (bytes_t rest = all; cell_take(&rest, &cell) && !bytes_compare(cell.row, key);
	     *block = rest) {
		int at = name_index_find(&reader->cell_names, cell.column.data, cell.column.len);
		if (at >= 0 && !reader->values[at].data)
			reader->values[at] = cell.value;
	}
	return bytes_at(all.data, all.len - block->len);
}

static bool read_slot(const struct hbase_reader *reader, struct arena *arena, int slot, bytes_t key,
		      bytes_t cells, struct value *out, struct error *err)
{
	const struct table_column *column = reader->request->slots.items[slot].column;
	const struct hbase_field *field = column->native;
	*out = VALUE_NULL;
	if (field->kind == FIELD_FAMILY)
		return read_family(arena, field->family, cells, out, err);
	bytes_t bytes = field->kind == FIELD_KEY ? key : reader->values[reader->positions[slot]];
	return !bytes.data || read_value(arena, column, bytes, out, err);
}

bool hbase_add_row(struct hbase_reader *reader, bytes_t *block, struct nosql_rows *rows,
		   struct error *err)
{
	const struct nosql_request *request = reader->request;
	struct hbase_cell first;
	bytes_t rest = *block;
	if (!cell_take(&rest, &first))
		return rows_malformed(err);
	bytes_t cells = take_row(reader, block, first.row);
	for (int i = 0; i < request->slots.count; i++) {
		struct value value;
		if (!read_slot(reader, rows->arena, i, first.row, cells, &value, err)) {
			blame_key(rows->arena, "row", first.row.data, first.row.len, err);
			error_hint(
				err,
				"Declare the column's type and dataFormat in a table description "
				"file. Type varbinary holds any value.");
			return nosql_blame(request->table, request->slots.items[i].column, err);
		}
		nosql_put(rows, i, &value);
	}
	rows->count++;
	return true;
}
