/* gateway/cli/print.c: streams a result to standard output as CSV, JSON or COPY's form. */
#include "gateway/cli/print.h"

#include <errno.h>
#include <stdio.h>

#include "gateway/cli/progress.h"
#include "gateway/session/copy.h"

#define PART_BYTES ((size_t)256 << 10)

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

/* So that a batch of long rows needs no buffer of its size. */
static bool flush_if_full(struct printer *printer, struct error *err)
{
	return printer->out.length < PART_BYTES || flush(printer, err);
}

/* Nothing is written before the first rows have come, so a failed query prints no heading. */
bool printer_next(struct printer *printer, struct batch *encoded, struct error *err)
{
	struct batch batch;
	arena_reset(&printer->scratch);
	portal_encode_early(printer->portal);
	if ((printer->rows && !flush(printer, err)) ||
	    !portal_next(printer->portal, BATCH_ROWS, &batch, err))
		return false;
	printer->rows += batch.count;
	return portal_encode(printer->portal, &printer->scratch, &batch, encoded, err);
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
		for (size_t row = 0; row < batch.count; row++) {
			copy_put_row(&printer->out, &writer, &batch, row);
			if (!flush_if_full(printer, err))
				return false;
		}
		if (!printer_next(printer, &batch, err))
			return false;
	}
	return true;
}

static bool print_csv(struct printer *printer, struct error *err)
{
	return print_lines(printer, &plain_csv, err);
}

static void put_object(struct buffer *out, const struct result_column_list *columns,
		       const struct batch *batch, size_t row)
{
	buffer_putc(out, '{');
	for (int i = 0; i < columns->count; i++) {
		const char *name = columns->items[i].name;
		const struct text *json = (const struct text *)batch->columns[i].values + row;
		buffer_puts(out, i ? "," : "");
		buffer_put_json(out, name, strlen(name));
		buffer_putc(out, ':');
		if (vector_is_null(&batch->columns[i], row))
			buffer_puts(out, "null");
		else
			buffer_append(out, text_data(json), json->length);
	}
	buffer_putc(out, '}');
}

static bool print_json(struct printer *printer, struct error *err)
{
	const char *separator = "[\n";
	struct batch batch;
	printer->portal->json = true;
	do {
		if (!printer_next(printer, &batch, err))
			return false;
		for (size_t row = 0; row < batch.count; row++) {
			buffer_puts(&printer->out, separator);
			put_object(&printer->out, &printer->portal->shape.columns, &batch, row);
			separator = ",\n";
			if (!flush_if_full(printer, err))
				return false;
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
	portal->binary = false; /* whatever a cursor asks for */
	bool ok = print_statement(print, &printer, err) && flush(&printer, err);
	buffer_release(&printer.out);
	arena_release(&printer.scratch);
	return ok;
}
