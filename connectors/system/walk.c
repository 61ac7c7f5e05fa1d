/*
 * connectors/system/walk.c: goes from schemas to tables to their parts.  At each step the scan's
 * conditions drop what they can, and a definition is read only if a row or a column needs it.
 */
#include "connectors/system/walk.h"

#include "connectors/system/pins.h"

struct walk {
	struct system_scan *scan;
	struct browser *browser;
	enum subject_kind each;
	const struct fact *having;
	struct pins pins;
	bool with_indexes; /* as relations beside the tables, so a table's name says nothing */
	enum browsed depth;
};

static void add(struct walk *walk, struct subject subject)
{
	subject.arena = &walk->scan->scratch;
	if (!walk->having || !walk->having->value(&subject).null)
		scan_add_subject(walk->scan, subject);
}

static void add_columns(struct walk *walk, struct subject subject)
{
	for (subject.column = 0; subject.column < subject.table->columns.count; subject.column++)
		if (browser_shows_column(walk->browser, subject.table, subject.column))
			add(walk, subject);
}

static void add_indexes(struct walk *walk, struct subject subject)
{
	LIST_EACH(index, &subject.table->declarations->indexes) {
		if (!browser_shows_index(walk->browser, subject.table, index))
			continue;
		subject.index = index;
		if (walk->each != EACH_ATTRIBUTE) {
			add(walk, subject);
			continue;
		}
		for (subject.key = 0; subject.key < index->keys.count; subject.key++) {
			subject.column = index->keys.items[subject.key].column;
			add(walk, subject);
		}
	}
}

static void add_constraints(struct walk *walk, struct subject subject)
{
	LIST_EACH(constraint, &subject.table->declarations->constraints) {
		if (!browser_shows_constraint(walk->browser, subject.table, constraint))
			continue;
		subject.constraint = constraint;
		if (walk->each == EACH_CONSTRAINT) {
			add(walk, subject);
			continue;
		}
		for (subject.key = 0; subject.key < constraint->columns.count; subject.key++) {
			subject.column = constraint->columns.items[subject.key];
			if (subject.column >= 0)
				add(walk, subject);
		}
	}
}

static bool lists_columns(const struct walk *walk)
{
	return walk->each == EACH_COLUMN || walk->each == EACH_ATTRIBUTE ||
	       (walk->each == EACH_COMMENT && !walk->pins.no_columns);
}

static void add_table(struct walk *walk, struct subject subject)
{
	if (walk->each <= EACH_COMMENT)
		add(walk, subject);
	if (lists_columns(walk))
		add_columns(walk, subject);
	if (walk->with_indexes || walk->each == EACH_INDEX)
		add_indexes(walk, subject);
	if (walk->each >= EACH_CONSTRAINT)
		add_constraints(walk, subject);
}

static bool add_named(struct walk *walk, struct subject subject, const char *name,
		      struct subject_list *out)
{
	subject.table = browser_table(walk->browser, subject.schema, name, BROWSE_LISTED);
	if (subject.table)
		LIST_PUSH(walk->browser->arena, out, subject);
	return subject.table;
}

static struct subject_list find_tables(struct walk *walk, struct subject subject)
{
	struct subject_list found = { 0 };
	if (walk->pins.objects) {
		LIST_EACH(table, walk->pins.objects)
			if ((*table)->parent == subject.schema)
				add_named(walk, subject, (*table)->name, &found);
		return found;
	}
	if (walk->pins.tables) {
		bool all_are_tables = true;
		LIST_EACH(name, walk->pins.tables)
			all_are_tables &= add_named(walk, subject, *name, &found);
		if (all_are_tables || !walk->with_indexes)
			return found;
		found.count = 0;
	}
	struct table_list tables = browser_tables(walk->browser, subject.schema);
	LIST_EACH(table, &tables) {
		subject.table = *table;
		LIST_PUSH(walk->browser->arena, &found, subject);
	}
	return found;
}

static void walk_schema(struct walk *walk, struct subject schema)
{
	struct subject_list tables = find_tables(walk, schema);
	scan_sift(walk->scan, NEEDS_SCHEMA | NEEDS_TABLE | (walk->with_indexes ? 0 : NEEDS_KIND),
		  &tables);
	if (walk->depth)
		browser_expect(walk->browser, schema.schema, tables.count, walk->depth);
	for (int i = 0; i < tables.count && !walk->scan->failed; i++) {
		struct subject subject = tables.items[i];
		if (walk->depth)
			subject.table = browser_table(walk->browser, subject.schema,
						      subject.table->name, walk->depth);
		if (subject.table)
			add_table(walk, subject);
	}
}

static bool may_list_indexes(struct walk *walk, struct subject subject)
{
	if ((walk->each != EACH_RELATION && walk->each != EACH_ATTRIBUTE) || walk->pins.no_indexes)
		return false;
	subject.index = &(const struct declared_index){ 0 };
	struct subject_list any_index = { &subject, 1 };
	scan_sift(walk->scan, NEEDS_KIND, &any_index);
	return any_index.count;
}

static enum browsed needed_depth(const struct walk *walk)
{
	unsigned needs = 0;
	LIST_EACH(source, &walk->scan->sieve.sources)
		needs |= (*source)->fact ? (*source)->fact->needs : 0;
	if (walk->each >= EACH_CONSTRAINT || needs & NEEDS_CONSTRAINTS)
		return BROWSE_WHOLE;
	if (walk->each == EACH_INDEX || walk->with_indexes || needs & NEEDS_INDEXES)
		return BROWSE_INDEXES;
	return lists_columns(walk) || needs & NEEDS_DEFINITION ? BROWSE_COLUMNS : BROWSE_LISTED;
}

void walk_sources(struct system_scan *scan)
{
	const struct system_table *table = scan->table;
	struct walk walk = { scan, scan->browser, table->each,
			     table->having ? fact_named(table->having) : NULL, pins_of(scan) };
	struct subject subject = { scan->browser, .column = -1, .key = -1 };
	walk.with_indexes = may_list_indexes(&walk, subject);
	walk.depth = needed_depth(&walk);

	struct object_list objects = browser_schemas(scan->browser, walk.pins.schemas);
	struct subject_list schemas = { 0 };
	LIST_EACH(object, &objects) {
		subject.schema = *object;
		LIST_PUSH(&scan->arena, &schemas, subject);
	}
	scan_sift(scan, NEEDS_SCHEMA, &schemas);
	for (int i = 0; i < schemas.count && !scan->failed; i++)
		(walk.each == EACH_SCHEMA ? add : walk_schema)(&walk, schemas.items[i]);
}
