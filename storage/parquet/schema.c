/* storage/parquet/schema.c: turns the schema's elements into a tree, and chooses SQL types. */
#include "storage/parquet/parquet.h"

#define MAX_PRECISION 1000

/* What an element's annotation says, in whichever of the two ways it is given. */
struct annotation {
	enum logical_kind kind;
	int64_t detail; /* an integer's bits, or an enum time_unit */
	bool flag;	/* an integer is unsigned; a timestamp is in UTC */
};

static const struct annotation converted_types[] = {
	{ LOGICAL_STRING },
	{ LOGICAL_MAP },
	{ LOGICAL_MAP },
	{ LOGICAL_LIST },
	{ LOGICAL_ENUM },
	{ LOGICAL_DECIMAL },
	{ LOGICAL_DATE },
	{ LOGICAL_TIME, UNIT_MILLIS },
	{ LOGICAL_TIME, UNIT_MICROS },
	{ LOGICAL_TIMESTAMP, UNIT_MILLIS, true },
	{ LOGICAL_TIMESTAMP, UNIT_MICROS, true },
	{ LOGICAL_INTEGER, 8, true },
	{ LOGICAL_INTEGER, 16, true },
	{ LOGICAL_INTEGER, 32, true },
	{ LOGICAL_INTEGER, 64, true },
	{ LOGICAL_INTEGER, 8 },
	{ LOGICAL_INTEGER, 16 },
	{ LOGICAL_INTEGER, 32 },
	{ LOGICAL_INTEGER, 64 },
	{ LOGICAL_JSON },
	{ LOGICAL_BSON },
	{ LOGICAL_INTERVAL },
};

static int member_of(uint64_t present)
{
	return present ? __builtin_ctzll(present) : 0;
}

static struct annotation annotation_of(const struct schema_element *element)
{
	const struct logical_type *logical = &element->logical;
	enum logical_kind kind = member_of(logical->present);
	if (kind == LOGICAL_INTEGER)
		return (struct annotation){ kind, logical->integer.bits,
					    !logical->integer.is_signed };
	if (kind)
		return (struct annotation){ kind, member_of(logical->time.unit.present),
					    logical->time.is_utc };
	if (MESSAGE_HAS(element, SCHEMA_CONVERTED_TYPE) &&
	    (uint64_t)element->converted_type < ARRAY_SIZE(converted_types))
		return converted_types[element->converted_type];
	return (struct annotation){ LOGICAL_NONE };
}

static struct type decimal_type(const struct schema_element *element, struct leaf *leaf)
{
	struct decimal_type decimal = { 0, element->scale, element->precision };
	if (element->logical.decimal.present)
		decimal = element->logical.decimal;
	if (decimal.precision < 1 || decimal.precision > MAX_PRECISION || decimal.scale < 0 ||
	    decimal.scale > decimal.precision)
		return type_of(TYPE_NONE);
	leaf->scale = (int)decimal.scale;
	return type_numeric((int)decimal.precision, leaf->scale);
}

static struct type integer_type(struct annotation note, struct leaf *leaf)
{
	bool is_long = leaf->physical == PHYSICAL_INT64;
	if (note.kind == LOGICAL_DATE && !is_long)
		return type_of(TYPE_DATE);
	if (note.kind == LOGICAL_TIME || (note.kind == LOGICAL_TIMESTAMP && is_long)) {
		leaf->per_second = note.detail == UNIT_MILLIS	? 1000
				   : note.detail == UNIT_MICROS ? 1000000
								: 1000000000;
		return type_of(note.kind == LOGICAL_TIME ? TYPE_TIME
			       : note.flag		 ? TYPE_TIMESTAMPTZ
							 : TYPE_TIMESTAMP);
	}
	leaf->is_unsigned = note.kind == LOGICAL_INTEGER && note.flag;
	if (is_long)
		return leaf->is_unsigned ? type_numeric(20, 0) : type_of(TYPE_INT8);
	int64_t bits = note.kind == LOGICAL_INTEGER ? MIN(note.detail, 32) + note.flag : 32;
	return type_of(bits <= 16 ? TYPE_INT2 : bits <= 32 ? TYPE_INT4 : TYPE_INT8);
}

static struct type bytes_type(enum logical_kind kind, size_t width)
{
	static const struct {
		enum logical_kind kind;
		enum type_id type;
		size_t width;
	} types[] = {
		{ LOGICAL_STRING, TYPE_TEXT },	     { LOGICAL_ENUM, TYPE_TEXT },
		{ LOGICAL_JSON, TYPE_JSONB },	     { LOGICAL_UUID, TYPE_UUID, 16 },
		{ LOGICAL_FLOAT16, TYPE_FLOAT4, 2 }, { LOGICAL_INTERVAL, TYPE_INTERVAL, 12 },
	};
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (types[i].kind == kind && (!types[i].width || types[i].width == width))
			return type_of(types[i].type);
	return type_of(TYPE_BYTEA);
}

static bool read_leaf(const struct schema_element *element, struct leaf *leaf)
{
	static const struct {
		size_t width;
		enum type_id type; /* if no annotation can change it */
	} physical[] = {
		{ 1, TYPE_BOOL },   { 4 }, { 8 }, { 12, TYPE_TIMESTAMP }, { 4, TYPE_FLOAT4 },
		{ 8, TYPE_FLOAT8 }, { 0 }, { 0 }
	};
	if (!MESSAGE_HAS(element, SCHEMA_TYPE) || (uint64_t)element->type > PHYSICAL_FIXED)
		return false;
	leaf->physical = (enum physical_type)element->type;
	leaf->width = physical[leaf->physical].width;
	if (leaf->physical == PHYSICAL_FIXED) {
		if (element->type_length < 1 || element->type_length > INT32_MAX)
			return false;
		leaf->width = (size_t)element->type_length;
	}
	struct annotation note = annotation_of(element);
	struct type type = type_of(physical[leaf->physical].type);
	if (!type.id)
		type = note.kind == LOGICAL_DECIMAL	  ? decimal_type(element, leaf)
		       : leaf->physical <= PHYSICAL_INT64 ? integer_type(note, leaf)
							  : bytes_type(note.kind, leaf->width);
	if (type.id)
		leaf->form = values_form(type);
	return type.id;
}

struct schema_reader {
	struct arena *arena;
	struct parquet_file *parquet;
	int next;
	int depth; /* of the last node */
};

static const struct node *read_node(struct schema_reader *reader, const struct node *parent,
				    int depth)
{
	struct parquet_file *parquet = reader->parquet;
	reader->depth = depth;
	if (reader->next == parquet->footer.schema.count || depth > MAX_NESTING)
		return NULL;
	const struct schema_element *element = &parquet->footer.schema.items[reader->next++];
	struct node *node = ARENA_NEW(reader->arena, struct node);
	node->name = values_name(reader->arena, element->name);
	node->logical = annotation_of(element).kind;
	node->first_leaf = parquet->leaves.count;
	if (parent) {
		node->repetition = (enum repetition)element->repetition;
		node->definition_level = parent->definition_level + !!node->repetition;
		node->repetition_level =
			parent->repetition_level + (node->repetition == REPETITION_REPEATED);
	}
	for (int64_t i = 0; i < element->child_count; i++) {
		const struct node *child = read_node(reader, node, depth + 1);
		if (!child)
			return NULL;
		LIST_PUSH(reader->arena, &node->children, child);
	}
	if (parent && !node->children.count) {
		struct leaf leaf = { .max_definition = node->definition_level,
				     .max_repetition = node->repetition_level };
		if (!read_leaf(element, &leaf))
			return NULL;
		LIST_PUSH(reader->arena, &parquet->leaves, leaf);
	}
	node->end_leaf = parquet->leaves.count;
	bool wraps = node->children.count == 1 &&
		     node->children.items[0]->repetition == REPETITION_REPEATED;
	if (!wraps && (node->logical == LOGICAL_LIST || node->logical == LOGICAL_MAP))
		node->logical = LOGICAL_NONE;
	return node;
}

/* In the older form of a list, the repeated field is itself the element. */
const struct node *parquet_list_element(const struct node *list)
{
	const struct node *repeated = list->children.items[0];
	size_t length = strlen(list->name);
	bool is_element = repeated->children.count != 1 || !strcmp(repeated->name, "array") ||
			  (!strncmp(repeated->name, list->name, length) &&
			   !strcmp(repeated->name + length, "_tuple")) ||
			  repeated->children.items[0]->repetition == REPETITION_REPEATED;
	return is_element ? repeated : repeated->children.items[0];
}

static struct type column_type(const struct parquet_file *parquet, const struct node *node)
{
	struct type leaf = parquet->leaves.items[node->first_leaf].form.type;
	if (node_is_flat(node))
		return node->logical == LOGICAL_NULL ? type_of(TYPE_UNKNOWN) : leaf;
	bool is_array = !node->children.count ||
			(node->logical == LOGICAL_LIST && node->repetition != REPETITION_REPEATED &&
			 !parquet_list_element(node)->children.count);
	return is_array ? type_array(leaf) : type_of(TYPE_JSONB);
}

bool parquet_read_schema(struct arena *arena, struct parquet_file *parquet,
			 struct file_columns *columns, struct error *err)
{
	struct schema_reader reader = { arena, parquet };
	parquet->root = read_node(&reader, NULL, 0);
	if (!parquet->root)
		return values_bad_schema(reader.depth, err);
	LIST_EACH(node, &parquet->root->children)
		LIST_PUSH(arena, columns,
			  (struct file_column){ (*node)->name, column_type(parquet, *node) });
	return true;
}
