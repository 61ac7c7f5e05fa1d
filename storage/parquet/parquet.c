/* storage/parquet/parquet.c: the Parquet format.  A unit is a row group. */
#include "storage/parquet/parquet.h"

#define MAGIC_SIZE 4
#define TAIL_SIZE 8
#define MAX_GROUP_ROWS (INT64_C(1) << 40)
/* A piece of a row group has this many bytes, and so many times what its reader repeats. */
#define LEAST_PIECE (1 << 20)
#define PIECE_TO_REPEATED 3

struct group_reader {
	const struct unit_request *request;
	bool has_gaps; /* pages were ruled out, so it pays to know where the others lie */
	struct column_reader {
		struct chunk_reader *flat;
		struct nested_reader *nested;
		struct element_reader *element;
	} * columns; /* opened when they are first read */
};

static bool refuse_encrypted(struct error *err)
{
	return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "encrypted Parquet is not supported");
}

static bool read_footer(struct file *file, struct arena *arena, struct parquet_footer *footer,
			struct error *err)
{
	uint8_t tail[TAIL_SIZE] = { 0 };
	uint64_t size = file->entry->size;
	if (size >= MAGIC_SIZE + TAIL_SIZE &&
	    !file_read(file, size - TAIL_SIZE, TAIL_SIZE, tail, err))
		return false;
	if (!memcmp(tail + 4, "PARE", MAGIC_SIZE))
		return refuse_encrypted(err);
	if (memcmp(tail + 4, PARQUET_MAGIC, MAGIC_SIZE) != 0)
		return file_damaged(err, "or cut short: it does not end as a Parquet file does");
	struct bytes input = { NULL, load_le32(tail) };
	if (!(input.data = file_load(file, arena, size - TAIL_SIZE - input.size, input.size, err)))
		return false;
	if (!thrift_read(arena, &input, &parquet_footer_type, footer))
		return file_damaged(err, "footer");
	return !MESSAGE_HAS(footer, FOOTER_ENCRYPTION) || refuse_encrypted(err);
}

static bool add_unit(struct arena *arena, const struct parquet_file *parquet,
		     const struct row_group *group, struct file_layout *layout, struct error *err)
{
	if (group->columns.count != parquet->leaves.count || (uint64_t)group->rows > MAX_GROUP_ROWS)
		return file_damaged(err, "row group");
	LIST_EACH(chunk, &group->columns)
		if (MESSAGE_HAS(chunk, CHUNK_FILE_PATH) || !MESSAGE_HAS(chunk, CHUNK_METADATA))
			return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
					 "its columns lie in other files");
	struct zone *zones = ARENA_ARRAY(arena, struct zone, layout->columns.count);
	for (int i = 0; i < layout->columns.count; i++) {
		const struct node *node = parquet->root->children.items[i];
		if (node_is_flat(node))
			zones[i] = parquet_chunk_zone(arena, parquet, node->first_leaf, group);
	}
	LIST_PUSH(arena, &layout->units, (struct file_unit){ group->rows, zones });
	layout->rows += (double)group->rows;
	return true;
}

static bool read_layout(struct file *file, const struct format_options *options,
			struct arena *arena, struct file_layout *out, struct error *err)
{
	struct parquet_file *parquet = out->native = ARENA_NEW(arena, struct parquet_file);
	if (!read_footer(file, arena, &parquet->footer, err) ||
	    !parquet_read_schema(arena, parquet, &out->columns, err) ||
	    !parquet_read_types(parquet, &out->columns, err) ||
	    !parquet_note_writer(arena, parquet, options, err))
		return false;
	LIST_EACH(leaf, &parquet->leaves)
		leaf->has_checked_text = options && options->has_checked_text;
	LIST_EACH(group, &parquet->footer.row_groups)
		if (!add_unit(arena, parquet, group, out, err))
			return false;
	return true;
}

static void relabel(struct file_layout *layout, int position, struct type type)
{
	struct parquet_file *parquet = layout->native;
	int leaf = parquet->root->children.items[position]->first_leaf;
	parquet->leaves.items[leaf].form.type = type_element(type);
	if (type_element(type).id == TYPE_TIMESTAMPTZ)
		parquet->leaves.items[leaf].zone = NULL;
	layout->columns.items[position].type = type;
}

/* NULL if there is none.  Of fields with the same name, jsonb keeps the last. */
static const struct node *find_part(const struct node *node, struct member_step step)
{
	if (node->repetition == REPETITION_REPEATED)
		return NULL;
	if (node->logical == LOGICAL_LIST && step.element >= 0)
		return parquet_list_element(node);
	for (int i = step.key && node->logical == LOGICAL_NONE ? node->children.count : 0; i--;)
		if (!strcmp(node->children.items[i]->name, step.key))
			return node->children.items[i];
	return NULL;
}

/* A member is its leaf, counted from 1.  One that is spelled has no one form to be read in. */
static bool find_member(const struct file_layout *layout, const struct member_path *path,
			struct wanted_column *wanted)
{
	const struct parquet_file *parquet = layout->native;
	const struct node *node = parquet->root->children.items[wanted->position];
	for (int i = 0; node && i < path->count; i++)
		node = find_part(node, path->items[i]);
	if (!node || !node_is_flat(node) || parquet->leaves.items[node->first_leaf].is_spelled)
		return false;
	wanted->member = node->first_leaf + 1;
	wanted->type = parquet->leaves.items[node->first_leaf].form.type;
	return true;
}

/* What each reader of a part of the chunk decodes for itself: the dictionary, and a page. */
static double repeated_bytes(const struct chunk_metadata *metadata)
{
	double pages = 0;
	LIST_EACH(kind, &metadata->page_counts)
		pages += kind->type == PAGE_DICTIONARY ? 0 : (double)kind->count;
	double dictionary = (double)metadata->data_offset - (double)chunk_range(metadata).offset;
	return dictionary + ((double)metadata->size - dictionary) / MAX(pages, 1);
}

/* Only a flat leaf can pass over pages without decoding them. */
static int count_pieces(const struct file_layout *layout, int unit,
			const struct wanted_column *columns, int count)
{
	const struct parquet_file *parquet = layout->native;
	const struct row_group *group = &parquet->footer.row_groups.items[unit];
	double bytes = 0, repeated = 0;
	for (const struct wanted_column *wanted = columns; wanted < columns + count; wanted++) {
		if (wanted->position < 0)
			continue;
		const struct node *node = parquet->root->children.items[wanted->position];
		if (wanted->member ? wanted->elements.count : !node_is_flat(node))
			return 1;
		int leaf = wanted->member ? wanted->member - 1 : node->first_leaf;
		bytes += (double)group->columns.items[leaf].metadata.size;
		repeated += repeated_bytes(&group->columns.items[leaf].metadata);
	}
	double pieces = bytes / MAX(repeated * PIECE_TO_REPEATED, LEAST_PIECE);
	return (int)MIN(MAX(pieces, 1), INT16_MAX);
}

static void *open_unit(const struct unit_request *request, struct error *err)
{
	struct group_reader *reader = ARENA_NEW(request->arena, struct group_reader);
	reader->request = request;
	reader->columns = ARENA_ARRAY(request->arena, struct column_reader, request->column_count);
	return reader;
}

static bool prune(void *state, int column, const struct zone_filter *filter,
		  struct row_ranges *ranges, struct error *err)
{
	struct group_reader *reader = state;
	if (!parquet_prune(reader->request, column, filter, ranges, err))
		return false;
	reader->has_gaps = ranges->count > 1 || (ranges->count && ranges->items->first);
	return true;
}

static void locate(void *state, int column, struct byte_ranges *out)
{
	const struct unit_request *request = ((const struct group_reader *)state)->request;
	const struct parquet_file *parquet = request->layout->native;
	const struct row_group *group = &parquet->footer.row_groups.items[request->unit];
	const struct wanted_column *wanted = &request->columns[column];
	const struct node *node = parquet->root->children.items[wanted->position];
	for (int leaf = node->first_leaf; leaf < node->end_leaf; leaf++)
		if (!wanted->member || leaf == wanted->member - 1)
			LIST_PUSH(request->arena, out,
				  chunk_range(&group->columns.items[leaf].metadata));
}

static bool open_column(struct group_reader *reader, int column, struct error *err)
{
	const struct unit_request *request = reader->request;
	const struct parquet_file *parquet = request->layout->native;
	const struct wanted_column *wanted = &request->columns[column];
	const struct node *node = parquet->root->children.items[wanted->position];
	struct column_reader *own = &reader->columns[column];
	if (wanted->elements.count)
		return (own->element = parquet_element_open(request, wanted, err));
	if (!wanted->member && !node_is_flat(node))
		return (own->nested = parquet_nested_open(request, node, wanted->type, err));
	int leaf = wanted->member ? wanted->member - 1 : node->first_leaf;
	return (own->flat = chunk_open(request, leaf, err)) &&
	       (!reader->has_gaps || parquet_read_locations(request, own->flat, err));
}

static bool read_column(void *state, int column, const struct window *window, struct arena *arena,
			struct vector *out, struct error *err)
{
	struct group_reader *reader = state;
	struct column_reader *own = &reader->columns[column];
	if (!own->flat && !own->nested && !own->element && !open_column(reader, column, err))
		return false;
	if (own->element)
		return parquet_element_read(own->element, window, arena, out, err);
	return own->flat ? chunk_read(own->flat, window, arena, out, err)
			 : parquet_nested_read(own->nested, window, arena, out, err);
}

const struct format parquet_format = {
	.name = "Parquet",
	.read_layout = read_layout,
	.relabel = relabel,
	.find_member = find_member,
	.count_pieces = count_pieces,
	.open_unit = open_unit,
	.prune = prune,
	.locate = locate,
	.read_column = read_column,
};
