/* connectors/hbase/filter.c: the columns and the filter that go with a scan or a get. */
#include "connectors/hbase/hbase.h"

#define FILTER_PACKAGE "org.apache.hadoop.hbase.filter."
/* Putting one cell to one filter costs the server about as much as sending so many bytes. */
#define FILTER_BYTES 10
#define CELL_OVERHEAD 40

enum { PASS_ALL = 1, PASS_ONE };
enum { IS_LESS, IS_EQUAL = 2, IS_AT_LEAST = 4 };

struct filters LIST(Hb__Object *);

/* `message` may be NULL for a class that has nothing to say. */
static Hb__Object *new_object(struct arena *arena, const char *name, const void *message)
{
	Hb__Object *object = ARENA_NEW(arena, Hb__Object);
	hb__object__init(object);
	object->name = arena_printf(arena, FILTER_PACKAGE "%s", name);
	object->message = message ? message_pack(arena, message) : bytes_of("");
	return object;
}

static Hb__Object *join(struct arena *arena, unsigned junction, struct filters filters)
{
	if (filters.count < 2)
		return filters.count ? filters.items[0] : NULL;
	Hb__FilterList list = HB__FILTER_LIST__INIT;
	list.junction = junction;
	list.filters = filters.items;
	list.n_filters = (size_t)filters.count;
	return new_object(arena, "FilterList", &list);
}

static Hb__Object *comparator(struct arena *arena, bytes_t value)
{
	Hb__Bytes bytes = HB__BYTES__INIT;
	Hb__BinaryComparator binary = HB__BINARY_COMPARATOR__INIT;
	bytes.value = value;
	binary.bytes = &bytes;
	return new_object(arena, "BinaryComparator", &binary);
}

static Hb__Object *value_filter(struct arena *arena, const struct hbase_field *field, unsigned op,
				bytes_t value)
{
	Hb__ValueFilter filter = HB__VALUE_FILTER__INIT;
	filter.family = field->family;
	filter.qualifier = field->qualifier;
	filter.op = op;
	filter.comparator = comparator(arena, value);
	return new_object(arena, "SingleColumnValueFilter", &filter);
}

static Hb__Object *range_filter(struct arena *arena, const struct hbase_field *field,
				const struct key_range *range)
{
	struct filters ends = { 0 };
	if (range_is_point(range))
		return value_filter(arena, field, IS_EQUAL, range->start);
	LIST_PUSH(arena, &ends, value_filter(arena, field, IS_AT_LEAST, range->start));
	if (range->stop.len)
		LIST_PUSH(arena, &ends, value_filter(arena, field, IS_LESS, range->stop));
	return join(arena, PASS_ALL, ends);
}

/* NULL if any row may pass.  Adds the columns that it looks at. */
static Hb__Object *row_filter(struct arena *arena, const struct nosql_test *test,
			      struct table_columns *columns)
{
	const struct hbase_field *field = test->column ? test->column->native : NULL;
	struct filters parts = { 0 };
	if (field && field->kind == FIELD_CELL && !test->values_unknown) {
		struct key_ranges ranges = ranges_of_test(arena, test);
		table_columns_add(arena, columns, test->column);
		LIST_EACH(range, &ranges)
			LIST_PUSH(arena, &parts, range_filter(arena, field, range));
	}
	LIST_EACH(part, &test->parts) {
		Hb__Object *filter = row_filter(arena, *part, columns);
		if (filter)
			LIST_PUSH(arena, &parts, filter);
		else if (test->kind == TEST_ANY)
			return NULL;
	}
	return join(arena, test->kind == TEST_ALL ? PASS_ALL : PASS_ONE, parts);
}

static bool has_family(const struct table_columns *columns, bytes_t family)
{
	LIST_EACH(column, columns) {
		const struct hbase_field *field = (*column)->native;
		if (field->kind == FIELD_FAMILY && !bytes_compare(field->family, family))
			return true;
	}
	return false;
}

/* The server joins the entries of one family. */
static void name_columns(struct arena *arena, const struct table_columns *columns,
			 struct selection *selection)
{
	LIST_EACH(column, columns) {
		const struct hbase_field *field = (*column)->native;
		Hb__Column *named = ARENA_NEW(arena, Hb__Column);
		hb__column__init(named);
		named->family = field->family;
		named->qualifiers = (bytes_t *)&field->qualifier;
		named->n_qualifiers = !has_family(columns, field->family);
		LIST_PUSH(arena, &selection->columns, named);
	}
}

/* A row with none of the named columns would not come at all, so its first cell is kept too. */
static Hb__Object *cell_filter(struct arena *arena, const struct table_columns *columns)
{
	struct filters parts = { 0 };
	Hb__KeyOnlyFilter no_values = HB__KEY_ONLY_FILTER__INIT;
	LIST_PUSH(arena, &parts, new_object(arena, "FirstKeyOnlyFilter", NULL));
	if (!columns->count) {
		LIST_PUSH(arena, &parts, new_object(arena, "KeyOnlyFilter", &no_values));
		return join(arena, PASS_ALL, parts);
	}
	LIST_EACH(column, columns) {
		const struct hbase_field *field = (*column)->native;
		bool whole = field->kind == FIELD_FAMILY;
		Hb__Comparison comparison = HB__COMPARISON__INIT;
		Hb__PartFilter filter = HB__PART_FILTER__INIT;
		comparison.op = IS_EQUAL;
		comparison.comparator = comparator(arena, whole ? field->family : field->qualifier);
		filter.comparison = &comparison;
		LIST_PUSH(arena, &parts,
			  new_object(arena, whole ? "FamilyFilter" : "QualifierFilter", &filter));
	}
	return join(arena, PASS_ONE, parts);
}

/* Each cell of a row is put to the filter of each wanted column. */
static bool is_worth_filtering(const struct nosql_request *request, int wanted)
{
	int cells = request->table->columns.count;
	return !wanted || (2 * wanted < cells && request_unread_bytes(request, CELL_OVERHEAD) >
							 (double)FILTER_BYTES * wanted * cells);
}

struct selection hbase_select(struct arena *arena, const struct nosql_request *request)
{
	struct table_columns columns = { 0 };
	struct selection selection = { 0 };
	LIST_EACH(slot, &request->slots)
		if (((const struct hbase_field *)slot->column->native)->kind != FIELD_KEY)
			LIST_PUSH(arena, &columns, slot->column);
	/* A row that passes a filter on values has one of those cells. */
	if ((selection.filter = row_filter(arena, request->filter, &columns)))
		name_columns(arena, &columns, &selection);
	else if (is_worth_filtering(request, columns.count))
		selection.filter = cell_filter(arena, &columns);
	return selection;
}
