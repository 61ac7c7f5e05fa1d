/*
 * gateway/http/result.c: encodes rows.  They are held back at first, so that a short result that
 * fails gets an error's status.
 */
#include "gateway/http/result.h"

#include "core/alarm.h"

/* Rows are encoded in slices that stay in the processor's cache, and sent in large parts. */
#define SLICE_ROWS 512
#define PART_BYTES ((size_t)256 << 10)
#define PART_TIME (250 * MILLISECOND)

static const char *const media_types[] = { [RESULT_JSON] = MEDIA_JSON,
					   [RESULT_LINES] = MEDIA_LINES,
					   [RESULT_CSV] = MEDIA_CSV "; charset=utf-8" };

static const char *kind_of(struct type type)
{
	if (type_is_array(type))
		return "other";
	if (type.id == TYPE_JSON || type.id == TYPE_JSONB)
		return "json";
	switch (type_info(type)->category) {
	case 'N':
		return type.id <= TYPE_OID ? "number" : "other";
	case 'B':
		return "boolean";
	case 'D':
		return "time";
	case 'S':
		return "text";
	default:
		return "other";
	}
}

/* Spreadsheets skip white space before they look for a formula, and know full-width signs. */
static bool starts_like_formula(const struct text *text)
{
	static const char *const signs[] = { "=",  "+",	 "-",  "@",  "\t", "\r",
					     "\n", "＝", "＋", "－", "＠" };
	const char *data = text_data(text), *end = data + text->length;
	while (data < end && *data == ' ')
		data++;
	if (data == end || (*data > '@' && *data <= 'z'))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if ((size_t)(end - data) >= strlen(signs[i]) &&
		    !memcmp(data, signs[i], strlen(signs[i])))
			return true;
	return false;
}

static struct text defused(struct arena *arena, const struct text *text)
{
	if (!starts_like_formula(text))
		return *text;
	return text_of(arena_printf(arena, "'%.*s", (int)text->length, text_data(text)));
}

/* Numbers keep their minus sign. */
static void defuse_batch(struct arena *arena, const struct portal *portal, struct batch *encoded)
{
	encoded->columns =
		arena_copy(arena, encoded->columns, (size_t)encoded->width * sizeof(struct vector));
	for (int i = 0; i < encoded->width; i++) {
		struct vector *column = &encoded->columns[i];
		if (!strcmp(kind_of(portal->shape.columns.items[i].type), "number"))
			continue;
		struct text *values =
			arena_copy(arena, column->values, encoded->count * sizeof(struct text));
		for (size_t row = 0; row < encoded->count; row++)
			if (!vector_is_null(column, row))
				values[row] = defused(arena, &values[row]);
		column->values = values;
	}
}

static void put_csv_header(struct result *result, const struct portal *portal)
{
	struct arena *arena = &result->scratch;
	struct result_column_list columns = { 0 };
	LIST_EACH(column, &portal->shape.columns) {
		struct text name = text_of(column->name);
		if (result->for_spreadsheet)
			name = defused(arena, &name);
		LIST_PUSH(arena, &columns,
			  (struct result_column){ .name = text_to_string(arena, &name) });
	}
	result->csv = copy_writer_of(&plain_csv);
	if (!portal->shape.has_rows)
		return;
	buffer_puts(&result->exchange->out, result->for_spreadsheet ? BYTE_ORDER_MARK : "");
	copy_put_header(&result->exchange->out, &result->csv, &columns);
}

/* `portal` is NULL if the text held no statement. */
static void put_json_header(struct result *result, const struct portal *portal)
{
	struct buffer *out = &result->exchange->out;
	json_t *columns = json_array();
	for (int i = 0; portal && i < portal->shape.columns.count; i++) {
		const struct result_column *column = &portal->shape.columns.items[i];
		json_array_append_new(columns,
				      json_pack("{ssssss}", "name", column->name, "type",
						type_format(&result->scratch, column->type), "kind",
						kind_of(column->type)));
	}
	buffer_puts(out, "{\"columns\":");
	http_put_json(out, columns);
	buffer_puts(out, result->format == RESULT_JSON ? ",\"rows\":[" : "}\n");
}

static void begin(struct result *result, const struct portal *portal)
{
	exchange_set_header(result->exchange, "Content-Type", media_types[result->format]);
	result->flushed = clock_now();
	if (result->format != RESULT_CSV)
		put_json_header(result, portal);
	else if (portal)
		put_csv_header(result, portal);
}

static void put_value(struct buffer *out, const struct vector *encoded, size_t row, bool as_text)
{
	const struct text *text = (const struct text *)encoded->values + row;
	if (vector_is_null(encoded, row))
		buffer_puts(out, "null");
	else if (as_text)
		buffer_put_json(out, text_data(text), text->length);
	else
		buffer_append(out, text_data(text), text->length);
}

/* A value of type json keeps its own line breaks, which are only ever white space. */
static void join_lines(struct buffer *out, size_t start)
{
	for (const char *c = "\n\r"; *c && !out->failed; c++)
		for (char *at = out->data + start, *end = out->data + out->length;
		     (at = memchr(at, *c, (size_t)(end - at)));)
			*at = ' ';
}

static void put_json_row(struct result *result, const struct batch *batch, size_t row)
{
	struct buffer *out = &result->exchange->out;
	if (result->format == RESULT_JSON)
		buffer_puts(out, result->rows ? ",\n" : "\n");
	size_t start = out->length;
	buffer_putc(out, '[');
	for (int i = 0; i < batch->width; i++) {
		if (i)
			buffer_putc(out, ',');
		put_value(out, &batch->columns[i], row, result->as_text);
	}
	buffer_putc(out, ']');
	if (result->format == RESULT_LINES) {
		join_lines(out, start);
		buffer_putc(out, '\n');
	}
}

static bool flush(struct result *result, struct portal *portal, struct error *err)
{
	result->flushed = clock_now();
	return exchange_flush(result->exchange, &portal->session->interrupt, err);
}

static bool put_batch(struct result *result, struct portal *portal, struct batch batch,
		      struct error *err)
{
	struct buffer *out = &result->exchange->out;
	arena_reset(&result->scratch);
	if (!portal_encode(portal, &result->scratch, &batch, &batch, err))
		return false;
	if (result->for_spreadsheet)
		defuse_batch(&result->scratch, portal, &batch);
	for (size_t row = 0; row < batch.count; row++, result->rows++) {
		if (result->format == RESULT_CSV)
			copy_put_row(out, &result->csv, &batch, row);
		else
			put_json_row(result, &batch, row);
		if (out->length >= PART_BYTES && !flush(result, portal, err))
			return false;
	}
	return clock_now() < result->flushed + PART_TIME || flush(result, portal, err);
}

bool result_put_rows(struct result *result, struct portal *portal, struct error *err)
{
	if (portal->copy) {
		error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "COPY needs a PostgreSQL client");
		return error_hint(err, "Send the query itself, with the header Accept: text/csv.");
	}
	portal->binary = false; /* whatever a cursor asks for */
	portal->json = !result->as_text;
	portal_encode_early(portal);
	for (bool first = true;; first = false) {
		struct batch batch;
		uint64_t room = result->max_rows - result->rows;
		if (!portal_next(portal, room ? MIN(room, SLICE_ROWS) : 1, &batch, err))
			return false;
		/* Only now, since a plan that meets a changed table is made again. */
		if (first)
			begin(result, portal);
		result->more = batch.count && !room;
		if (!batch.count || result->more)
			break;
		if (!portal->shape.has_rows)
			result->rows += batch.count;
		else if (!put_batch(result, portal, batch, err))
			return false;
	}
	struct buffer tag = { 0 };
	portal_put_tag(portal, result->rows, &tag);
	result->command = buffer_finish(&tag, &result->exchange->arena);
	return true;
}

static void put_summary(struct result *result)
{
	struct buffer *out = &result->exchange->out;
	json_t *summary = json_pack("{sIsbsssfsO}", "row_count", (json_int_t)result->rows, "more",
				    result->more, "command", result->command ? result->command : "",
				    "elapsed_ms", (double)(clock_now() - result->started) / 1e6,
				    "notices", result->notices);
	if (result->format == RESULT_LINES) {
		http_put_json(out, json_pack("{so}", "end", summary));
	} else {
		/* Its members join those of the object that is open. */
		buffer_puts(out, "\n]");
		size_t brace = out->length;
		http_put_json(out, summary);
		if (!out->failed)
			out->data[brace] = ',';
	}
	buffer_putc(out, '\n');
}

/* Whoever reads on finds the reason, in a form that a reader of CSV or JSON cannot accept. */
static void put_break(struct result *result, const struct error *failure)
{
	struct buffer *out = &result->exchange->out;
	if (result->format == RESULT_CSV) {
		buffer_printf(out, "\"ERROR %s: ", failure->sqlstate);
		for (const char *c = failure->message; *c; c++)
			buffer_putc(out, (char)(*c == '"' ? '\'' : *c));
	} else {
		buffer_puts(out, result->format == RESULT_JSON ? "\n" : "");
		http_put_json(out, json_pack("{so}", "error",
					     http_fault(failure, result->exchange->error_text)));
	}
	buffer_putc(out, '\n');
}

bool result_finish(struct result *result, bool succeeded, const struct error *failure)
{
	bool streaming = result->exchange->streaming;
	if (succeeded && !result->command)
		begin(result, NULL);
	if (succeeded && result->format != RESULT_CSV)
		put_summary(result);
	if (!succeeded && streaming)
		put_break(result, failure);
	json_decref(result->notices);
	arena_release(&result->scratch);
	return succeeded || (streaming && result->format == RESULT_LINES);
}
