/* gateway/cli/print.c: streams a result to standard output as CSV, JSON or COPY's form. */
#include "gateway/cli/print.h"

#include <errno.h>
#include <stdio.h>

#include "expr/json/to_json.h"
#include "gateway/cli/progress.h"
#include "gateway/session/copy.h"

static bool flush(struct printer *printer, struct error *err)
{
	struct buffer *out = &printer->out;
	if (!buffer_check(out, err))
		return false;
	size_t length = out->length;
	out->length = 0;
	if (!length)
		return true;
	progress_hide();
	bool written = fwrite(out->data, 1, length, stdout) == length && fflush(stdout) == 0;
	if (!written)
		error_set(err, errno == EPIPE ? SQLSTATE_CONNECTION_FAILURE : SQLSTATE_IO_ERROR,
			  "could not write the result: %m");
	progress_allow();
	return written;
}

/* Nothing is written before the first rows have come, so a failed query prints no heading. */
static bool next_batch(struct printer *printer, struct batch *batch, struct error *err)
{
	arena_reset(&printer->scratch);
	if ((printer->rows && !flush(printer, err)) ||
	    !portal_next(printer->portal, BATCH_ROWS, batch, err))
		return false;
	printer->rows += batch->count;
	return true;
}

bool printer_next(struct printer *printer, struct batch *encoded, struct error *err)
{
	struct batch batch;
	portal_encode_early(printer->portal);
	return next_batch(printer, &batch, err) &&
	       portal_encode(printer->portal, &printer->scratch, &batch, encoded, err);
}

static bool print_lines(struct printer *printer, const struct copy_format *format,
			struct error *err)
{
	struct batch batch;
	if (!printer_next(printer, &batch, err))
		return false;
	struct copy_writer writer = copy_writer_of(format);
	if (format->header)
		copy_put_header(&printer->out, &writer, &printer->portal->shape.columns);
	while (batch.count) {
		for (size_t row = 0; row < batch.count; row++)
			copy_put_row(&printer->out, &writer, &batch, row);
		if (!printer_next(printer, &batch, err))
			return false;
	}
	return true;
}

static bool print_csv(struct printer *printer, struct error *err)
{
	return print_lines(printer, &plain_csv, err);
}

static void put_object(struct printer *printer, const struct batch *batch, size_t row)
{
	struct buffer *out = &printer->out;
	const struct result_column_list *columns = &printer->portal->shape.columns;
	buffer_putc(out, '{');
	for (int i = 0; i < columns->count; i++) {
		const struct result_column *column = &columns->items[i];
		struct codec_context context = { column->type, &printer->portal->env,
						 &printer->scratch };
		struct value value = vector_get(&batch->columns[i], row);
		buffer_puts(out, i ? "," : "");
		buffer_put_json(out, column->name, strlen(column->name));
		buffer_putc(out, ':');
		json_put_value(&context, &value, out);
	}
	buffer_putc(out, '}');
}

static bool print_json(struct printer *printer, struct error *err)
{
	const char *separator = "[\n";
	struct batch batch;
	do {
		if (!next_batch(printer, &batch, err))
			return false;
		for (size_t row = 0; row < batch.count; row++) {
			buffer_puts(&printer->out, separator);
			put_object(printer, &batch, row);
			separator = ",\n";
		}
	} while (batch.count);
	buffer_puts(&printer->out, printer->rows ? "\n]\n" : "[]\n");
	return true;
}

print_function *print_find_format(const char *name)
{
	static const struct {
		const char *name;
		print_function *print;
	} formats[] = { { "table", print_table }, { "csv", print_csv }, { "json", print_json } };
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (strcmp(formats[i].name, name) == 0)
			return formats[i].print;
	return NULL;
}

/* Only the format for people confirms a statement that gives no rows. */
static bool print_statement(print_function *print, struct printer *printer, struct error *err)
{
	struct portal *portal = printer->portal;
	if (portal->copy && portal->copy->kind == COPY_BINARY)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "binary COPY needs a connection to ferryql serve");
	if (portal->copy)
		return print_lines(printer, portal->copy, err);
	if (portal->shape.has_rows)
		return print(printer, err);
	if (!portal_skip(portal, &printer->rows, err))
		return false;
	if (print == print_table) {
		portal_put_tag(portal, printer->rows, &printer->out);
		buffer_putc(&printer->out, '\n');
	}
	return true;
}

bool print_result(print_function *print, struct portal *portal, struct error *err)
{
	struct printer printer = { .portal = portal };
	portal->described = true;
	bool ok = print_statement(print, &printer, err) && flush(&printer, err);
	buffer_release(&printer.out);
	arena_release(&printer.scratch);
	return ok;
}
