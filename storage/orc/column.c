/* storage/orc/column.c: opens a column's streams, and puts its NULLs and values together. */
#include "storage/orc/orc.h"

#define MAX_DICTIONARY (1 << 26)
/* With more than one row in so many wanted, it is quicker to decode all. */
#define SPARSE_SHARE 6
#define DRAFT_MINOR_VERSION 9999

static bool is_string(const struct orc_column *column)
{
	return column->form.layout == LAYOUT_TEXT && !orc_is_nested(column->type);
}

static void choose_runs(struct orc_column *column, int64_t encoding)
{
	const struct int64_list *version = &column->stripe->orc->postscript.version;
	enum run_kind integers = encoding & ENCODED_IN_VERSION_2 ? RUNS_2 : RUNS_1;
	int64_t kind = column->type->kind;
	/* The draft of ORC 2 stores a short decimal as an integer. */
	bool is_draft = version->count == 2 && version->items[1] == DRAFT_MINOR_VERSION;
	if (kind == ORC_BOOLEAN)
		column->data_runs.kind = RUNS_OF_BITS;
	else if (kind == ORC_BYTE || kind == ORC_UNION)
		column->data_runs.kind = RUNS_OF_BYTES;
	else if (kind == ORC_DECIMAL && is_draft && column->form.layout == LAYOUT_INT)
		column->data_runs = (struct runs){ RUNS_2, true };
	else if (kind == ORC_DECIMAL)
		column->extra_runs = (struct runs){ integers, true };
	else if (column->form.layout == LAYOUT_INT)
		column->data_runs = (struct runs){ integers, true };
	if (kind == ORC_TIMESTAMP || kind == ORC_INSTANT || column->form.layout == LAYOUT_TEXT)
		column->extra_runs.kind = integers;
}

static bool read_dictionary(struct orc_column *column, int64_t size, struct error *err)
{
	struct arena *unit = column->stripe->request->arena;
	if ((uint64_t)size > MAX_DICTIONARY)
		return file_damaged(err, "dictionary");
	column->dictionary_memory = shared_new(unit->budget);
	shared_give(column->dictionary_memory, unit);
	struct arena *arena = &column->dictionary_memory->arena;
	size_t count = (size_t)size;
	struct stream data;
	int64_t *lengths = padded_alloc(unit, count * sizeof(*lengths), err);
	column->dictionary = column->form;
	if (!lengths ||
	    !orc_open_stream(column->stripe, column->id, STREAM_DICTIONARY, &data, err) ||
	    !(stream_read_integers(&column->extra, column->extra_runs, count, lengths) ||
	      file_damaged(err, "dictionary")) ||
	    !(column->dictionary.values =
		      padded_alloc(arena, (count + 1) * sizeof(struct text), err)))
		return false;
	values_add_null_entry(arena, &column->dictionary, count);
	column->dictionary_size = (uint32_t)count;
	column->data_runs = column->extra_runs;
	column->extra_runs.kind = RUNS_NONE;
	return orc_decode_strings(column, &data, lengths, count, arena, column->dictionary.values,
				  err);
}

/* A timestamp is stored as an instant, and means what the writer's clocks showed then. */
static bool find_zone(struct orc_column *column, struct error *err)
{
	struct arena *arena = column->stripe->request->arena;
	const char *name = values_name(arena, column->stripe->footer.time_zone);
	return values_find_zone(arena, name, &column->zone, err);
}

static bool open_streams(struct orc_column *column, struct error *err)
{
	const struct stripe_reader *stripe = column->stripe;
	const struct column_encoding *encoding = &stripe->footer.encodings.items[column->id];
	enum stream_kind extra =
		column->form.layout == LAYOUT_TEXT ? STREAM_LENGTH : STREAM_SECONDARY;
	choose_runs(column, encoding->kind);
	return orc_open_stream(stripe, column->id, STREAM_PRESENT, &column->present, err) &&
	       orc_open_stream(stripe, column->id, STREAM_DATA, &column->data, err) &&
	       orc_open_stream(stripe, column->id, extra, &column->extra, err) &&
	       (column->type->kind != ORC_TIMESTAMP || find_zone(column, err)) &&
	       (!is_string(column) || !(encoding->kind & ENCODED_BY_DICTIONARY) ||
		read_dictionary(column, encoding->dictionary_size, err));
}

struct orc_column *orc_column_open(struct stripe_reader *stripe, int64_t id, int64_t member,
				   struct error *err)
{
	struct arena *arena = stripe->request->arena;
	struct orc_column *column = ARENA_NEW(arena, struct orc_column);
	*column = (struct orc_column){ stripe, id, &stripe->orc->footer.types.items[id],
				       values_form(orc_sql_type(stripe->orc, id)) };
	if (!open_streams(column, err) || !budget_check(arena->budget, err))
		return NULL;
	const struct int64_list *children = &column->type->children;
	if (member && children->count) {
		column->towards = orc_column_open(stripe, orc_child_towards(column->type, member),
						  member, err);
		return column->towards ? column : NULL;
	}
	column->children = ARENA_ARRAY(arena, struct orc_column *, children->count);
	for (int i = 0; i < children->count; i++)
		if (!(column->children[i] = orc_column_open(stripe, children->items[i], 0, err)))
			return NULL;
	return column;
}

static bool read_codes(struct orc_column *column, size_t present, const uint8_t *nulls,
		       size_t count, struct arena *arena, struct vector *out, struct error *err)
{
	int64_t wide[BATCH_ROWS];
	uint32_t *codes = arena_alloc(arena, count * sizeof(*codes));
	if (!stream_read_integers(&column->data, column->data_runs, present, wide) ||
	    !values_check_range(wide, present, 0, (int64_t)column->dictionary_size - 1,
				column->form.type, err))
		return file_damaged(err, "dictionary codes");
	for (size_t i = 0; !nulls && i < count; i++)
		codes[i] = (uint32_t)wide[i];
	for (size_t i = 0, next = 0; nulls && i < count; i++)
		codes[i] = nulls[i] ? column->dictionary_size : (uint32_t)wide[next++];
	shared_lend(column->dictionary_memory, arena);
	*out = column->dictionary;
	out->index = codes;
	out->dictionary_size = column->dictionary_size + !!nulls;
	out->nulls = nulls ? out->nulls : NULL;
	return true;
}

/* Where the wanted rows that are not NULL lie among the stored values. */
static struct window among_values(const struct window *wanted, const uint8_t *nulls,
				  struct arena *arena)
{
	uint32_t *rows = arena_alloc(arena, wanted->count * sizeof(*rows)), before = 0;
	struct window values = { .rows = rows };
	for (size_t i = 0, row = 0; i < wanted->count; i++) {
		for (; row < wanted->rows[i]; row++)
			before += !nulls[row];
		if (!nulls[row])
			rows[values.count++] = before;
	}
	return values;
}

bool orc_read_nulls(struct orc_column *column, size_t count, struct arena *arena, uint8_t **out,
		    size_t *present, struct error *err)
{
	uint8_t *nulls = *out = column->present.stored.size ? arena_alloc(arena, count) : NULL;
	size_t left = count;
	if (nulls && !stream_read_bits(&column->present, count, nulls))
		return file_damaged(err, "list of NULLs");
	for (size_t i = 0; nulls && i < count; i++)
		left -= nulls[i] ^= 1;
	*present = left;
	return true;
}

bool orc_column_read(struct orc_column *column, size_t count, const struct window *wanted,
		     struct arena *arena, struct vector *out, struct error *err)
{
	uint8_t *nulls;
	size_t present;
	if (!orc_read_nulls(column, count, arena, &nulls, &present, err))
		return false;
	if (column->dictionary_memory)
		return read_codes(column, present, nulls, count, arena, out, err);
	*out = values_new(arena, &column->form, count);
	bool is_sparse = wanted && wanted->count < count / SPARSE_SHARE;
	struct window values;
	if (is_sparse)
		values = nulls ? among_values(wanted, nulls, arena) : *wanted;
	if (!orc_decode(column, present, is_sparse ? &values : NULL, arena, out, err))
		return false;
	if (present < count) {
		out->nulls = nulls;
		values_spread(out->values, layout_size(out->layout), present, nulls, count);
	}
	return true;
}

bool orc_column_seek(struct orc_column *column, int64_t row, struct error *err)
{
	int64_t stride = column->stripe->orc->footer.row_index_stride;
	if (stride <= 0 || row / stride <= column->row / stride || row == column->row)
		return true;
	if (!column->index.present &&
	    !orc_read_message(column->stripe, column->id, STREAM_ROW_INDEX, &row_index_type,
			      &column->index, err))
		return false;
	if (row / stride >= column->index.entries.count)
		return true;
	const struct int64_list *positions = &column->index.entries.items[row / stride].positions;
	struct stream *streams[] = { &column->present, &column->data, &column->extra };
	struct runs runs[] = { { RUNS_OF_BITS }, column->data_runs, column->extra_runs };
	int first = !column->present.stored.size, end = 2 + !!column->extra_runs.kind, count = 0;
	for (int i = first; i < end; i++)
		count += stream_position_count(streams[i], runs[i]);
	if (count != positions->count)
		return true;
	const int64_t *next = positions->items;
	for (int i = first; i < end; next += stream_position_count(streams[i], runs[i]), i++)
		if (!stream_seek(streams[i], runs[i], next))
			return file_damaged(err, "row index");
	column->row = row / stride * stride;
	return true;
}
