/* gateway/cli/table.c: prints a result in aligned columns, for people. */
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include "gateway/cli/print.h"

/* The widths come from the first rows, so that a long result need not be held whole. */
#define MEASURED_ROWS 10000
#define TAB_WIDTH 8

struct span {
	const char *at;
	const char *end;
};

struct table_layout {
	struct buffer *out;
	const struct result_column_list *columns;
	size_t *widths;
	struct span *cells; /* of one row: what is still to be printed */
};

static size_t character_width(UChar32 c)
{
	if (c < 0x300)
		return 1;
	if (U_GET_GC_MASK(c) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK))
		return 0;
	int32_t kind = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
	return kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
}

/* Takes the printable ASCII at the cell's start, and returns its length. */
static size_t take_plain(struct span *cell, struct buffer *out)
{
	const char *start = cell->at, *at = start;
	while (at < cell->end && *at >= ' ' && *at <= '~')
		at++;
	cell->at = at;
	buffer_append(out, start, (size_t)(at - start));
	return (size_t)(at - start);
}

/* Takes the cell's next line and returns its width.  No control character reaches `out`. */
static size_t take_line(struct span *cell, struct buffer *out)
{
	size_t width = take_plain(cell, out);
	while (cell->at < cell->end && *cell->at != '\n') {
		int32_t size = 0;
		UChar32 c;
		U8_NEXT((const uint8_t *)cell->at, size, (int32_t)MIN(cell->end - cell->at, 4), c);
		if (c == '\t') {
			size_t spaces = TAB_WIDTH - width % TAB_WIDTH;
			buffer_printf(out, "%*s", (int)spaces, "");
			width += spaces;
		} else if (c < ' ' || (c >= 0x7f && c < 0xa0)) {
			buffer_printf(out, "\\x%02X", (unsigned)c & 0xff);
			width += strlen("\\x00");
		} else {
			buffer_append(out, cell->at, (size_t)size);
			width += character_width(c);
		}
		cell->at += size;
		width += take_plain(cell, out);
	}
	cell->at += cell->at < cell->end;
	return width;
}

static void measure(struct table_layout *table)
{
	size_t mark = table->out->length;
	for (int i = 0; i < table->columns->count; i++) {
		while (table->cells[i].at < table->cells[i].end) {
			size_t width = take_line(&table->cells[i], table->out);
			table->widths[i] = MAX(table->widths[i], width);
			table->out->length = mark;
		}
	}
}

static void repeat(struct buffer *out, char c, size_t count)
{
	char *room = buffer_reserve(out, count);
	if (room) {
		memset(room, c, count);
		out->length += count;
	}
}

static void put_cell(struct table_layout *table, int column, bool heading)
{
	struct buffer *out = table->out;
	struct type type = table->columns->items[column].type;
	struct span trial = table->cells[column];
	size_t mark = out->length;
	size_t width = take_line(&trial, out);
	out->length = mark;
	size_t spare = table->widths[column] - MIN(width, table->widths[column]);
	bool number = !type_is_array(type) && type_info(type)->category == 'N';
	size_t before = heading ? spare / 2 : spare * number;
	repeat(out, ' ', before + 1);
	take_line(&table->cells[column], out);
	if (column + 1 < table->columns->count) {
		repeat(out, ' ', spare - before);
		buffer_puts(out, " |");
	}
}

static void put_row(struct table_layout *table, bool heading)
{
	for (bool more = table->columns->count; more; buffer_putc(table->out, '\n')) {
		more = false;
		for (int i = 0; i < table->columns->count; i++) {
			put_cell(table, i, heading);
			more |= table->cells[i].at < table->cells[i].end;
		}
	}
}

static void load_row(struct table_layout *table, const struct batch *batch, size_t row)
{
	for (int i = 0; i < batch->width; i++) {
		const struct text *text = (const struct text *)batch->columns[i].values + row;
		bool null = vector_is_null(&batch->columns[i], row);
		table->cells[i].at = null ? "" : text_data(text);
		table->cells[i].end = table->cells[i].at + (null ? 0 : text->length);
	}
}

static void load_names(struct table_layout *table)
{
	for (int i = 0; i < table->columns->count; i++) {
		const char *name = table->columns->items[i].name;
		table->cells[i] = (struct span){ name, name + strlen(name) };
	}
}

static void put_heading(struct table_layout *table)
{
	load_names(table);
	measure(table);
	load_names(table);
	put_row(table, true);
	for (int i = 0; i < table->columns->count; i++) {
		buffer_puts(table->out, i ? "+" : "");
		repeat(table->out, '-', table->widths[i] + 2);
	}
	buffer_putc(table->out, '\n');
}

static void put_batch(struct table_layout *table, const struct batch *batch)
{
	for (size_t row = 0; row < batch->count; row++) {
		load_row(table, batch, row);
		put_row(table, false);
	}
}

static bool put_first_rows(struct printer *printer, struct table_layout *table, struct error *err)
{
	struct arena *arena = &printer->portal->arena;
	struct LIST(struct batch) held = { 0 };
	struct batch batch;
	do {
		if (!printer_next(printer, &batch, err))
			return false;
		for (size_t row = 0; row < batch.count; row++) {
			load_row(table, &batch, row);
			measure(table);
		}
		if (batch.count)
			LIST_PUSH(arena, &held, batch_clone(arena, &batch));
	} while (batch.count && printer->rows < MEASURED_ROWS);
	put_heading(table);
	LIST_EACH(first, &held)
		put_batch(table, first);
	return true;
}

bool print_table(struct printer *printer, struct error *err)
{
	struct portal *portal = printer->portal;
	const struct result_column_list *columns = &portal->shape.columns;
	struct table_layout table = {
		.out = &printer->out,
		.columns = columns,
		.widths = ARENA_ARRAY(&portal->arena, size_t, columns->count),
		.cells = ARENA_ARRAY(&portal->arena, struct span, columns->count),
	};
	if (!put_first_rows(printer, &table, err))
		return false;
	struct batch batch;
	do {
		if (!printer_next(printer, &batch, err))
			return false;
		put_batch(&table, &batch);
	} while (batch.count);
	buffer_printf(&printer->out, "(%llu row%s)\n", (unsigned long long)printer->rows,
		      printer->rows == 1 ? "" : "s");
	return true;
}
