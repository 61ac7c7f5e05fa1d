/*
 * gateway/session/write/copy_from.c: COPY FROM STDIN.  The client's data is gathered, cut into
 * batches of fields, and read a column at a time.
 */
#include <inttypes.h>
#include <strings.h>

#include "expr/codec.h"
#include "expr/string/strings.h"
#include "gateway/session/copy.h"
#include "gateway/session/transcoder.h"
#include "gateway/session/write/copy_rows.h"
#include "gateway/session/write/write.h"
#include "gateway/session/write/writer.h"

#define GATHERED_BYTES ((size_t)512 << 10)
#define MAX_ROW_BYTES ((size_t)64 << 20)
#define BATCH_FIELDS 65536

struct load {
	struct portal *portal;
	struct write_request request;
	struct copy_options options;
	struct transcoder transcoder;
	struct buffer foreign; /* the start of a line in another encoding */
	struct buffer data;    /* not yet cut into rows */
	struct copy_splitter splitter;
	bool awaits_header;
	struct copy_field *fields; /* of the batch, row by row */
	uint64_t lines[BATCH_ROWS];
	size_t count, capacity; /* rows */
	struct arena arena;	/* of the batch */
};

static const struct table_column *column_at(const struct load *load, int index)
{
	return &load->request.table->columns.items[load->request.columns.items[index]];
}

/* `index` is that of the column, or -1. */
static bool blame(const struct load *load, uint64_t line, int index, struct error *err)
{
	return error_prefix(err, "COPY %s, line %" PRIu64 "%s%s", load->request.table->name, line,
			    index < 0 ? "" : ", column ",
			    index < 0 ? "" : column_at(load, index)->name);
}

static bool check_text(const char *data, size_t length, struct error *err)
{
	return utf8_check((struct span){ data, length }, err) ||
	       error_hint(err, "Save the file as UTF-8, or name its encoding: ENCODING 'WIN1252'.");
}

static bool is_null(const struct load *load, const struct copy_field *field, int index)
{
	const struct copy_options *options = &load->options;
	if (field->is_null)
		return !options->force_not_null || !options->force_not_null[index];
	return options->force_null && options->force_null[index] && field->quoted &&
	       field->length == load->splitter.null_length &&
	       !memcmp(field->data, options->format.null, field->length);
}

static bool read_binary(struct load *load, const struct codec_context *context,
			const struct copy_field *field, struct value *out, struct error *err)
{
	const char *data = field->data;
	size_t length = field->length;
	bool converted;
	if (!transcoder_applies(&load->transcoder, context->type, true, &converted, err) ||
	    (converted && !(data = transcode_in(&load->transcoder, data, &length, err))))
		return false;
	if (converted)
		data = arena_copy(&load->arena, data, length);
	return codec_of(context->type)->receive(context, data, length, out, err);
}

/* True for a number as a spreadsheet shows it, such as 1,5 or $1,200.00. */
static bool is_formatted_number(struct arena *arena, const struct copy_field *field)
{
	const char *text = arena_strndup(arena, field->data, field->length);
	return !text[strspn(text, "0123456789 +-.,'%$€£")] && strpbrk(text, "0123456789") &&
	       strpbrk(text, ",'%$€£");
}

static bool blame_value(struct load *load, size_t row, int index, struct error *err)
{
	const struct copy_field *field = &load->fields[row * load->request.columns.count + index];
	const char *name = column_at(load, index)->name;
	if (field->length == strlen(name) && !strncasecmp(field->data, name, field->length))
		error_hint(err,
			   "This line holds the columns' names. Add HEADER, and delete any lines "
			   "above it.");
	else if (type_info(column_at(load, index)->type)->category == 'N' &&
		 is_formatted_number(&load->arena, field))
		error_hint(err, "Write numbers as in 1234.5, with no comma or unit. Or load the "
				"column as text, and convert it with replace() and a cast.");
	else if (load->lines[row] == 1 && !*err->hint && load->options.format.kind == COPY_CSV)
		error_hint(err, "If the first line holds the columns' names, add HEADER.");
	else if (load->lines[row] == 2 && !*err->hint && load->options.format.header)
		error_hint(err,
			   "Fields go to columns by position, whatever the header calls them.");
	return blame(load, load->lines[row], index, err);
}

/* After a failure, goes over the rows one by one to find the line. */
static bool assign(struct load *load, int index, struct vector *values, struct error *err)
{
	const struct write_request *request = &load->request;
	const struct expr_env *env = &load->portal->env;
	int position = request->columns.items[index];
	struct vector given = *values;
	if (column_assign(&load->arena, env, request->table, position, values, load->count, err))
		return true;
	for (size_t row = 0; row < load->count; row++) {
		struct vector one = vector_skip(&given, row);
		if (!column_assign(&load->arena, env, request->table, position, &one, 1, err))
			return blame_value(load, row, index, err);
	}
	return false;
}

static bool read_column(struct load *load, int index, struct vector *out, struct error *err)
{
	struct type type = column_at(load, index)->type;
	struct codec_context context = { type, &load->portal->env, &load->arena };
	codec_reader *parse = codec_of(type)->parse;
	enum copy_kind kind = load->options.format.kind;
	bool is_verbatim = kind != COPY_BINARY && codec_of(type) == &text_codec;
	const struct copy_field *field = load->fields + index;
	*out = vector_new(&load->arena, type_of(type.id), load->count);
	for (size_t row = 0; row < load->count; row++, field += load->request.columns.count) {
		struct value value = { 0 };
		if (is_null(load, field, index))
			vector_set_null(&load->arena, out, load->count, row);
		else if (is_verbatim)
			((struct text *)out->values)[row] = text_view(field->data, field->length);
		else if (kind == COPY_BINARY
				 ? read_binary(load, &context, field, &value, err)
				 : parse(&context, field->data, field->length, &value, err))
			vector_set(&load->arena, out, load->count, row, &value);
		else
			return blame_value(load, row, index, err);
	}
	return assign(load, index, out, err);
}

static bool write_batch(struct load *load, struct error *err)
{
	int width = load->request.columns.count;
	struct batch batch = { ARENA_ARRAY(&load->arena, struct vector, width), width,
			       load->count };
	for (int i = 0; batch.count && i < width; i++)
		if (!read_column(load, i, &batch.columns[i], err))
			return false;
	bool ok = budget_check(&load->portal->budget, err) &&
		  interrupt_check(load->portal->env.interrupt, err) &&
		  (!batch.count || write_add(load->portal, &batch, err));
	arena_reset(&load->arena);
	load->count = 0;
	return ok;
}

static void hint_delimiter(const struct load *load, const struct copy_field *first,
			   struct error *err)
{
	const struct copy_format *format = &load->options.format;
	const char *also = format->kind == COPY_CSV ? "" : "FORMAT csv, ";
	for (const char *other = "|,;\t"; *other; other++) {
		if (*other == format->delimiter || !memchr(first->data, *other, first->length))
			continue;
		if (*other == '\t')
			error_hint(err,
				   "If the fields are separated by tabs, add DELIMITER E'\\t'.");
		else
			error_hint(err,
				   "If the fields are separated by \"%c\", add %sDELIMITER '%c'.",
				   *other, also, *other);
	}
}

static bool check_width(const struct load *load, const struct copy_field *fields, int count,
			struct error *err)
{
	int width = load->request.columns.count;
	if (count == width)
		return true;
	if (count > width)
		error_set(err, SQLSTATE_BAD_COPY_FILE_FORMAT,
			  "extra data after last expected column");
	else
		error_set(err, SQLSTATE_BAD_COPY_FILE_FORMAT, "missing data for column \"%s\"",
			  column_at(load, count)->name);
	error_hint(err,
		   "The line has %d fields for %d columns. Give each field a column, as in COPY t "
		   "(a, b), and delete any line that is a title or a note.",
		   count, width);
	hint_delimiter(load, fields, err);
	return false;
}

static bool check_header(const struct load *load, const struct copy_field *fields, int count,
			 struct error *err)
{
	if (count != load->request.columns.count)
		return error_set(err, SQLSTATE_BAD_COPY_FILE_FORMAT,
				 "wrong number of fields in header line: got %d, expected %d",
				 count, load->request.columns.count);
	for (int i = 0; i < count; i++) {
		const char *name = column_at(load, i)->name;
		if (fields[i].length != strlen(name) ||
		    memcmp(fields[i].data, name, fields[i].length) != 0)
			return error_set(
				err, SQLSTATE_BAD_COPY_FILE_FORMAT,
				"column name mismatch in header line field %d: got \"%.*s\", "
				"expected \"%s\"",
				i + 1, (int)fields[i].length, fields[i].data, name);
	}
	return true;
}

/* Only the escapes of the text form can make bytes that the line does not have. */
static bool check_line(const struct load *load, const char *line, const struct copy_field *fields,
		       int count, struct error *err)
{
	size_t length = (size_t)(load->splitter.next - line);
	if (!check_text(line, length, err) || !check_width(load, fields, count, err))
		return false;
	bool has_escapes = load->options.format.kind == COPY_TEXT && memchr(line, '\\', length);
	for (int i = 0; has_escapes && i < count; i++)
		if (!check_text(fields[i].data, fields[i].length, err))
			return false;
	return true;
}

/* An empty line cannot be a row of several columns, so it is passed over. */
static bool take_row(struct load *load, const char *line, int count, struct error *err)
{
	int width = load->request.columns.count;
	const struct copy_field *fields = load->fields + load->count * width;
	bool is_binary = load->options.format.kind == COPY_BINARY;
	if (!is_binary && width > 1 && (*line == '\n' || *line == '\r'))
		return true;
	if (load->awaits_header) {
		load->awaits_header = false;
		return !load->options.matches_header || check_header(load, fields, count, err);
	}
	load->count++;
	return is_binary || check_line(load, line, fields, count, err);
}

static bool pass_byte_order_mark(struct load *load, struct error *err)
{
	struct copy_splitter *splitter = &load->splitter;
	if (splitter->has_begun || splitter->end - splitter->next < 3)
		return true;
	if (!memcmp(splitter->next, BYTE_ORDER_MARK, 3))
		splitter->next += 3;
	else if (!memcmp(splitter->next, "\xFF\xFE", 2) || !memcmp(splitter->next, "\xFE\xFF", 2))
		return error_set(err, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE,
				 "the data is in UTF-16: save the file as UTF-8");
	return true;
}

/* Writes all whole rows, and keeps the rest of the data. */
static bool write_gathered(struct load *load, struct error *err)
{
	struct copy_splitter *splitter = &load->splitter;
	int width = load->request.columns.count;
	buffer_putc(&load->data, '\n');
	if (!buffer_check(&load->data, err))
		return false;
	splitter->next = load->data.data;
	splitter->end = splitter->next + load->data.length - 1;
	if (!pass_byte_order_mark(load, err))
		return false;
	for (int count = 0; count >= 0;) {
		const char *start = splitter->next;
		uint64_t line = load->lines[load->count] = splitter->line;
		if (!copy_split_row(splitter, load->fields + load->count * width, width, &count,
				    err) ||
		    (count >= 0 && !take_row(load, start, count, err)))
			return blame(load, line, -1, err);
		if ((count < 0 || load->count == load->capacity) && !write_batch(load, err))
			return false;
	}
	load->data.length = splitter->has_ended ? 0 : (size_t)(splitter->end - splitter->next);
	memmove(load->data.data, splitter->next, load->data.length);
	return true;
}

/* Text in another encoding is converted by whole lines, so that no character is cut. */
static bool gather(struct load *load, const char *data, size_t length, struct error *err)
{
	struct buffer *foreign = &load->foreign;
	if (!load->transcoder.encoding || load->options.format.kind == COPY_BINARY) {
		buffer_append(&load->data, data, length);
		return true;
	}
	size_t rest = 0;
	while (rest < length && !strchr("\r\n", data[length - 1 - rest]))
		rest++;
	buffer_append(foreign, data, length - rest);
	if (rest < length || !length) {
		size_t size = foreign->length;
		const char *text =
			transcode_in(&load->transcoder, buffer_string(foreign), &size, err);
		if (!text)
			return false;
		buffer_append(&load->data, text, size);
		foreign->length = 0;
	}
	buffer_append(foreign, data + length - rest, rest);
	return buffer_check(foreign, err);
}

static bool check_row_size(const struct load *load, size_t size, struct error *err)
{
	if (size <= MAX_ROW_BYTES)
		return true;
	error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "row is too long: the limit is %zu MiB",
		  MAX_ROW_BYTES >> 20);
	error_hint(err, "A quote may not have been closed.");
	return blame(load, load->splitter.line, -1, err);
}

/* A long row is looked at again only once the data has doubled. */
static bool receive_all(struct load *load, struct error *err)
{
	struct client *client = load->portal->session->client;
	size_t wanted = GATHERED_BYTES, length;
	do {
		const char *data;
		if (!client->copy_in->read(client, &data, &length, err) ||
		    !gather(load, data, length, err) ||
		    !check_row_size(load, load->foreign.length, err))
			return false;
		load->splitter.is_last = !length;
		if (length && load->data.length < wanted)
			continue;
		if (!write_gathered(load, err) || !check_row_size(load, load->data.length, err))
			return false;
		wanted = MAX(GATHERED_BYTES, 2 * load->data.length);
	} while (length);
	return true;
}

static void load_release(void *resource)
{
	struct load *load = resource;
	transcoder_release(&load->transcoder);
	buffer_release(&load->foreign);
	buffer_release(&load->data);
	arena_release(&load->arena);
}

static bool prepare(struct load *load, const PgQuery__CopyStmt *node, struct error *err)
{
	struct portal *portal = load->portal;
	struct arena *arena = &portal->arena;
	struct write_request *request = &load->request;
	struct string_list names = { 0 };
	request->table =
		write_find_target(portal, &portal->request, node->relation, TO_INSERT, err);
	if (!request->table ||
	    !bind_column_list(arena, portal->request.statement, request->table, node->attlist,
			      node->n_attlist, &request->columns, err))
		return false;
	for (int i = 0; i < request->columns.count; i++)
		LIST_PUSH(arena, &names, column_at(load, i)->name);
	if (!write_refuse_if(!names.count, "COPY into a table without columns", err) ||
	    !copy_read_options(portal, &names, &load->options, err))
		return false;
	load->splitter = copy_splitter_of(&load->options.format, &load->arena);
	load->awaits_header = load->options.format.header;
	load->capacity = (size_t)MIN(BATCH_ROWS, BATCH_FIELDS / names.count + 1);
	load->fields =
		arena_alloc(arena, load->capacity * (size_t)names.count * sizeof(*load->fields));
	return transcoder_choose(&load->transcoder, load->options.encoding, err);
}

bool run_copy_from(struct portal *portal, struct error *err)
{
	const PgQuery__CopyStmt *node = portal->request.node->copy_stmt;
	struct client *client = portal->session->client;
	if (*node->filename || node->is_program) {
		error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "COPY reads only from STDIN");
		return error_hint(err, "psql's \\copy reads a file on your own machine.");
	}
	struct load *load = ARENA_NEW(&portal->arena, struct load);
	load->portal = portal;
	arena_init(&load->arena, &portal->budget);
	arena_defer(&portal->arena, load_release, load);
	if (!write_refuse_if(node->where_clause, "COPY FROM with WHERE", err) ||
	    !prepare(load, node, err))
		return false;
	if (!client->copy_in)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "COPY needs a PostgreSQL client");
	if (!portal_admit(portal, err) || !write_begin(portal, &load->request, err))
		return false;
	client->copy_in->begin(client, load->request.columns.count,
			       load->options.format.kind == COPY_BINARY);
	if (!receive_all(load, err))
		return false;
	write_set_tag(portal, "COPY");
	return true;
}
