/* storage/orc/orc.c: the ORC format.  A unit is a stripe. */
#include "storage/orc/orc.h"

#define MAX_POSTSCRIPT 256
#define MAX_BLOCK_SIZE (1 << 23)
#define USUAL_BLOCK_SIZE (256 << 10)
#define MAX_STRIPE_ROWS (INT64_C(1) << 40)

struct type orc_sql_type(const struct orc_file *orc, int64_t id)
{
	static const enum type_id types[ORC_KIND_COUNT] = {
		TYPE_BOOL,   TYPE_INT2,	  TYPE_INT2,  TYPE_INT4,	TYPE_INT8,
		TYPE_FLOAT4, TYPE_FLOAT8, TYPE_TEXT,  TYPE_BYTEA,	TYPE_TIMESTAMP,
		TYPE_JSONB,  TYPE_JSONB,  TYPE_JSONB, TYPE_JSONB,	TYPE_NUMERIC,
		TYPE_DATE,   TYPE_TEXT,	  TYPE_TEXT,  TYPE_TIMESTAMPTZ,
	};
	const struct orc_type *all = orc->footer.types.items, *type = &all[id];
	if (type->kind == ORC_DECIMAL && type->precision)
		return type_numeric((int)type->precision, (int)type->scale);
	if (type->kind == ORC_LIST && !orc_is_nested(&all[type->children.items[0]]))
		return type_array(orc_sql_type(orc, type->children.items[0]));
	return type_of(type->label ? type->label : types[type->kind]);
}

/* Types are listed in pre-order, so `next` is the id that must come now. */
static bool check_type(const struct orc_footer *footer, int64_t *next, int *depth)
{
	if (*next >= footer->types.count || *depth > MAX_NESTING)
		return false;
	const struct orc_type *type = &footer->types.items[(*next)++];
	int count = type->kind == ORC_LIST     ? 1
		    : type->kind == ORC_MAP    ? 2
		    : type->kind == ORC_STRUCT ? type->names.count
		    : type->kind == ORC_UNION  ? type->children.count
					       : 0;
	if ((uint64_t)type->kind >= ORC_KIND_COUNT || type->children.count != count ||
	    (type->kind == ORC_DECIMAL && type->precision &&
	     ((uint64_t)type->precision > NUMERIC_WIDE_DIGITS ||
	      (uint64_t)type->scale > (uint64_t)type->precision)))
		return false;
	++*depth;
	LIST_EACH(child, &type->children)
		if (*child != *next || !check_type(footer, next, depth))
			return false;
	--*depth;
	return true;
}

static bool load_stream(struct file *file, struct arena *arena, const struct orc_file *orc,
			struct stream_place place, struct stream *out, struct error *err)
{
	const uint8_t *data = file_load(file, arena, place.offset, place.size, err);
	*out = stream_open(arena, orc->compression, (struct bytes){ data, data ? place.size : 0 });
	return data;
}

static bool load_message(struct file *file, struct arena *arena, const struct orc_file *orc,
			 struct stream_place place, const struct message_type *type, void *out,
			 struct error *err)
{
	struct arena scratch = { .budget = arena->budget };
	struct stream stream;
	struct bytes all;
	bool ok = load_stream(file, &scratch, orc, place, &stream, err) &&
		  (stream_read_all(&stream, &all) || file_damaged(err, "metadata"));
	if (ok)
		all.data = arena_copy(arena, all.data, all.size + 1);
	arena_release(&scratch);
	return ok && (protobuf_read(arena, all, type, out) || file_damaged(err, "metadata"));
}

bool orc_open_stream(const struct stripe_reader *stripe, int64_t id, enum stream_kind kind,
		     struct stream *out, struct error *err)
{
	return load_stream(stripe->request->file, stripe->request->arena, stripe->orc,
			   stripe->places[id].of[kind], out, err);
}

bool orc_read_message(const struct stripe_reader *stripe, int64_t id, enum stream_kind kind,
		      const struct message_type *type, void *out, struct error *err)
{
	return load_message(stripe->request->file, stripe->request->arena, stripe->orc,
			    stripe->places[id].of[kind], type, out, err);
}

/* Gives the offset at which it starts. */
static bool read_postscript(struct file *file, struct arena *arena, struct orc_file *orc,
			    uint64_t *start, struct error *err)
{
	static expander *const expanders[] = { NULL,	     expand_deflate, expand_snappy,
					       expand_lzo,   expand_lz4,     expand_zstd,
					       expand_brotli };
	struct postscript *postscript = &orc->postscript;
	size_t size = MIN(file->entry->size, MAX_POSTSCRIPT);
	const uint8_t *tail = file_load(file, arena, file->entry->size - size, size, err);
	if (!tail)
		return false;
	size_t length = tail[size - 1];
	if (length >= size ||
	    !protobuf_read(arena, (struct bytes){ tail + size - 1 - length, length },
			   &postscript_type, postscript) ||
	    !postscript->footer_size || (uint64_t)postscript->block_size > MAX_BLOCK_SIZE ||
	    (uint64_t)postscript->compression >= ARRAY_SIZE(expanders))
		return file_damaged(err, "or cut short: it does not end as an ORC file does");
	orc->compression.expand = expanders[postscript->compression];
	orc->compression.block_size =
		postscript->block_size ? (size_t)postscript->block_size : USUAL_BLOCK_SIZE;
	*start = file->entry->size - 1 - length;
	return true;
}

static bool read_columns(struct arena *arena, struct orc_file *orc, struct file_columns *columns,
			 struct error *err)
{
	int64_t next = 0;
	int depth = 0;
	if (!check_type(&orc->footer, &next, &depth))
		return values_bad_schema(depth, err);
	const struct orc_type *root = orc->footer.types.items;
	if (root->kind == ORC_STRUCT)
		orc->columns = root->children;
	else
		LIST_PUSH(arena, &orc->columns, 0);
	for (int i = 0; i < orc->columns.count; i++) {
		int64_t id = orc->columns.items[i];
		const char *name = id ? values_name(arena, root->names.items[i]) : "value";
		LIST_PUSH(arena, columns, (struct file_column){ name, orc_sql_type(orc, id) });
	}
	return columns->count != 6 || strcmp(columns->items[1].name, "originalTransaction") != 0 ||
	       error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
			 "it is part of a transactional Hive table, which is not supported");
}

static bool add_units(struct arena *arena, const struct orc_file *orc,
		      const struct orc_metadata *metadata, struct file_layout *layout,
		      struct error *err)
{
	for (int i = 0; i < orc->footer.stripes.count; i++) {
		int64_t rows = orc->footer.stripes.items[i].rows;
		if ((uint64_t)rows > MAX_STRIPE_ROWS)
			return file_damaged(err, "stripe");
		struct zone *zones = NULL;
		if (metadata->stripes.count == orc->footer.stripes.count &&
		    metadata->stripes.items[i].columns.count == orc->footer.types.count)
			zones = ARENA_ARRAY(arena, struct zone, orc->columns.count);
		for (int j = 0; zones && j < orc->columns.count; j++) {
			int64_t id = orc->columns.items[j];
			zones[j] = orc_zone(arena, orc, id,
					    &metadata->stripes.items[i].columns.items[id]);
		}
		LIST_PUSH(arena, &layout->units, (struct file_unit){ rows, zones });
		layout->rows += (double)rows;
	}
	return true;
}

static bool read_layout(struct file *file, const struct format_options *options,
			struct arena *arena, struct file_layout *out, struct error *err)
{
	struct orc_file *orc = out->native = ARENA_NEW(arena, struct orc_file);
	struct orc_metadata metadata = { 0 };
	uint64_t end;
	if (!read_postscript(file, arena, orc, &end, err))
		return false;
	struct stream_place footer = { .size = (uint64_t)orc->postscript.footer_size };
	struct stream_place statistics = { .size = (uint64_t)orc->postscript.metadata_size };
	footer.offset = end - footer.size;
	statistics.offset = footer.offset - statistics.size;
	return load_message(file, arena, orc, footer, &orc_footer_type, &orc->footer, err) &&
	       load_message(file, arena, orc, statistics, &orc_metadata_type, &metadata, err) &&
	       read_columns(arena, orc, &out->columns, err) &&
	       add_units(arena, orc, &metadata, out, err);
}

static void relabel(struct file_layout *layout, int position, struct type type)
{
	struct orc_file *orc = layout->native;
	struct orc_type *own = &orc->footer.types.items[orc->columns.items[position]];
	if (own->kind == ORC_LIST)
		own = &orc->footer.types.items[own->children.items[0]];
	own->label = type_element(type).id;
	layout->columns.items[position].type = type;
}

/* 0 if there is none.  Of fields with the same name, jsonb keeps the last. */
static int64_t find_part(const struct orc_type *type, struct member_step step)
{
	if (type->kind == ORC_LIST && step.element >= 0)
		return type->children.items[0];
	for (int i = step.key && type->kind == ORC_STRUCT ? type->names.count : 0; i--;)
		if (*step.key && type->names.items[i].size == strlen(step.key) &&
		    !memcmp(type->names.items[i].data, step.key, strlen(step.key)))
			return type->children.items[i];
	return 0;
}

/* A member is its id. */
static bool find_member(const struct file_layout *layout, const struct member_path *path,
			struct wanted_column *wanted)
{
	const struct orc_file *orc = layout->native;
	int64_t id = orc->columns.items[wanted->position];
	LIST_EACH(step, path)
		if (!(id = find_part(&orc->footer.types.items[id], *step)))
			return false;
	if (orc_is_nested(&orc->footer.types.items[id]))
		return false;
	wanted->member = (int)id;
	wanted->type = orc_sql_type(orc, id);
	return true;
}

static void *open_unit(const struct unit_request *request, struct error *err)
{
	const struct orc_file *orc = request->layout->native;
	const struct stripe *stripe = &orc->footer.stripes.items[request->unit];
	struct stripe_reader *reader = ARENA_NEW(request->arena, struct stripe_reader);
	uint64_t offset = (uint64_t)stripe->offset;
	struct stream_place footer = { offset + (uint64_t)stripe->index_size +
					       (uint64_t)stripe->data_size,
				       (uint64_t)stripe->footer_size };
	*reader = (struct stripe_reader){ request, orc };
	if (!load_message(request->file, request->arena, orc, footer, &stripe_footer_type,
			  &reader->footer, err))
		return NULL;
	if (reader->footer.encodings.count < orc->footer.types.count) {
		file_damaged(err, "stripe");
		return NULL;
	}
	reader->places = ARENA_ARRAY(request->arena, struct stream_places, orc->footer.types.count);
	reader->columns = ARENA_ARRAY(request->arena, struct orc_column *, request->column_count);
	LIST_EACH(stream, &reader->footer.streams) {
		if ((uint64_t)stream->column < (uint64_t)orc->footer.types.count &&
		    (uint64_t)stream->kind < STREAM_KIND_COUNT)
			reader->places[stream->column].of[stream->kind] =
				(struct stream_place){ offset, (uint64_t)stream->size };
		offset += (uint64_t)stream->size;
	}
	return reader;
}

static void locate_type(const struct stripe_reader *reader, int64_t id, int64_t member,
			struct byte_ranges *out)
{
	const struct orc_type *type = &reader->orc->footer.types.items[id];
	for (int kind = 0; kind <= STREAM_SECONDARY; kind++) {
		struct stream_place place = reader->places[id].of[kind];
		LIST_PUSH(reader->request->arena, out,
			  (struct byte_range){ place.offset, place.size });
	}
	LIST_EACH(child, &type->children)
		if (!member || *child == orc_child_towards(type, member))
			locate_type(reader, *child, member, out);
}

static void locate(void *state, int wanted, struct byte_ranges *out)
{
	const struct stripe_reader *reader = state;
	const struct wanted_column *column = &reader->request->columns[wanted];
	locate_type(reader, reader->orc->columns.items[column->position], column->member, out);
}

static bool read_rows(struct orc_column *column, const int *elements, const struct window *window,
		      struct arena *arena, struct vector *out, struct error *err)
{
	column->row += (int64_t)window->size;
	if (column->towards)
		return orc_member_read(column, elements, window->size, arena, out, err);
	return orc_is_nested(column->type)
		       ? orc_nested_read(column, window->size, arena, out, err)
		       : orc_column_read(column, window->size, window, arena, out, err);
}

/* Runs can only be decoded in order, so the rows between wanted ones are decoded too. */
static bool read_column(void *state, int wanted, const struct window *window, struct arena *arena,
			struct vector *out, struct error *err)
{
	struct stripe_reader *reader = state;
	const struct wanted_column *asked = &reader->request->columns[wanted];
	int64_t id = reader->orc->columns.items[asked->position];
	if (!reader->columns[wanted] &&
	    !(reader->columns[wanted] = orc_column_open(reader, id, asked->member, err)))
		return false;
	struct orc_column *column = reader->columns[wanted];
	if (!orc_is_nested(column->type) && !orc_column_seek(column, window->first, err))
		return false;
	for (struct arena_mark mark = arena_mark(arena); column->row < window->first;
	     arena_rewind(arena, mark)) {
		struct window gap = { .size = (size_t)MIN(window->first - column->row,
							  BATCH_ROWS) };
		if (!read_rows(column, asked->elements.items, &gap, arena, out, err))
			return false;
	}
	if (!read_rows(column, asked->elements.items, window, arena, out, err))
		return false;
	if (window->rows)
		*out = vector_select(arena, out, window->rows, window->count);
	return true;
}

const struct format orc_format = {
	.name = "ORC",
	.read_layout = read_layout,
	.relabel = relabel,
	.find_member = find_member,
	.open_unit = open_unit,
	.prune = orc_prune,
	.locate = locate,
	.read_column = read_column,
};
