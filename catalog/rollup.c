/* catalog/rollup.c: reads the definitions of rollups, and makes their children's columns. */
#include "catalog/rollup.h"

#include <strings.h>

#include "core/buffer.h"
#include "core/scan.h"
#include "core/suggest.h"
#include "expr/key.h"
#include "expr/resolve.h"
#include "expr/string/identifier.h"

#define SYNTAX_HINT                                                                             \
	"List columns, col::date, date_trunc('hour', col), and sum, count, min, max or avg of " \
	"a column, with commas between them."

static const char *const grain_names[] = { NULL, "minute", "hour", "day", "month", "year" };
static const char *const measure_names[] = { "sum", "count", "min", "max", "avg" };

static const struct {
	const char *unit;
	enum grain grain;
} derived_units[] = {
	{ "week", GRAIN_DAY },	  { "dow", GRAIN_DAY },	     { "isodow", GRAIN_DAY },
	{ "doy", GRAIN_DAY },	  { "isoyear", GRAIN_DAY },  { "quarter", GRAIN_MONTH },
	{ "decade", GRAIN_YEAR }, { "century", GRAIN_YEAR }, { "millennium", GRAIN_YEAR },
};

/* Where a definition names a column. */
struct mention {
	const char *start, *end;
	const struct column *column;
};

struct parser {
	struct arena *arena;
	const struct table *table;
	const char *next;
	struct LIST(struct rollup_part) dimensions, measures;
	struct LIST(struct mention) mentions;
	struct error *err;
};

static enum grain grain_named(const char *name)
{
	for (size_t grain = GRAIN_MINUTE; grain < ARRAY_SIZE(grain_names); grain++)
		if (!strcasecmp(name, grain_names[grain]))
			return grain;
	return GRAIN_EXACT;
}

enum grain grain_for_unit(const char *unit)
{
	for (size_t i = 0; i < ARRAY_SIZE(derived_units); i++)
		if (!strcasecmp(unit, derived_units[i].unit))
			return derived_units[i].grain;
	return grain_named(unit);
}

static char peek(struct parser *parser)
{
	while (scan_is_space(*parser->next))
		parser->next++;
	return *parser->next;
}

static bool take(struct parser *parser, const char *symbol)
{
	if (!peek(parser) || strncmp(parser->next, symbol, strlen(symbol)) != 0)
		return false;
	parser->next += strlen(symbol);
	return true;
}

static bool syntax_error(struct parser *parser)
{
	if (peek(parser))
		error_set(parser->err, SQLSTATE_SYNTAX_ERROR, "syntax error at \"%s\"",
			  parser->next);
	else
		error_set(parser->err, SQLSTATE_SYNTAX_ERROR, "the definition ends too soon");
	return error_hint(parser->err, SYNTAX_HINT);
}

static bool expect(struct parser *parser, const char *symbol)
{
	return take(parser, symbol) || syntax_error(parser);
}

static const char *read_name(struct parser *parser)
{
	const char *end = parser->next;
	bool quoted;
	const char *name = take_identifier(parser->arena, &end, &quoted);
	if (name)
		parser->next = end;
	else
		syntax_error(parser);
	return name;
}

static void report_missing(struct parser *parser, const char *name)
{
	struct suggestion nearest = { .typed = name };
	LIST_EACH(column, &parser->table->columns)
		if (!column->hidden)
			suggestion_offer(&nearest, column->name);
	error_set(parser->err, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist", name);
	if (nearest.best)
		error_hint(parser->err, "Perhaps you meant \"%s\".", nearest.best);
}

static const struct column *read_column(struct parser *parser)
{
	peek(parser);
	struct mention mention = { parser->next };
	const char *name = read_name(parser);
	if (!name)
		return NULL;
	int position = table_find_column(parser->table, name);
	if (position < 0 || parser->table->columns.items[position].hidden) {
		report_missing(parser, name);
		return NULL;
	}
	LIST_EACH(earlier, &parser->mentions)
		if (earlier->column->id == position)
			mention.column = earlier->column;
	struct column column = { position, parser->table->columns.items[position].type, name };
	if (!mention.column)
		mention.column = arena_copy(parser->arena, &column, sizeof(column));
	mention.end = parser->next;
	LIST_PUSH(parser->arena, &parser->mentions, mention);
	return mention.column;
}

static struct expr *call(struct parser *parser, const char *name, struct expr **args, int count)
{
	static const struct expr_env defaults;
	return resolve_function(&(struct resolver){ parser->arena, &defaults }, name, args, count,
				-1, parser->err);
}

static struct expr *text_constant(struct arena *arena, const char *text)
{
	return expr_const(arena, type_of(TYPE_TEXT), (struct value){ .text = text_of(text) });
}

static bool check_dimension(struct parser *parser, const struct column *column, enum grain grain)
{
	const char *type = type_format(parser->arena, column->type);
	LIST_EACH(other, &parser->dimensions)
		if (other->source == column)
			return error_set(parser->err, SQLSTATE_DUPLICATE_COLUMN,
					 "column \"%s\" is a dimension more than once",
					 column->name);
	if (grain && column->type.id != TYPE_TIMESTAMP && column->type.id != TYPE_TIMESTAMPTZ) {
		error_set(parser->err, SQLSTATE_DATATYPE_MISMATCH,
			  "column \"%s\" is of type %s, not a timestamp", column->name, type);
		return error_hint(parser->err, "Name the column alone.");
	}
	if (type_equal_means_same(column->type))
		return true;
	error_set(parser->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "column \"%s\" of type %s cannot be a dimension", column->name, type);
	return error_hint(parser->err,
			  "Use text, integers, booleans, dates, times, uuid or numeric(p,s).");
}

static bool add_dimension(struct parser *parser, const struct column *column, enum grain grain)
{
	struct arena *arena = parser->arena;
	if (!check_dimension(parser, column, grain))
		return false;
	struct expr *value = expr_column(arena, column);
	if (grain)
		value = call(parser, "date_trunc",
			     (struct expr *[]){ text_constant(arena, grain_names[grain]), value,
						text_constant(arena, "UTC") },
			     column->type.id == TYPE_TIMESTAMPTZ ? 3 : 2);
	LIST_PUSH(arena, &parser->dimensions, (struct rollup_part){ column, value, grain });
	return value;
}

static bool add_measure(struct parser *parser, const char *function, const struct column *column,
			struct expr *arg)
{
	struct expr *value = call(parser, function, &arg, !!arg);
	if (!value)
		return false;
	LIST_EACH(other, &parser->measures)
		if (expr_equal(other->value, value))
			return true;
	LIST_PUSH(parser->arena, &parser->measures, (struct rollup_part){ column, value });
	return true;
}

/* An average is kept as the sum and the count that the planner splits it into. */
static bool read_measure(struct parser *parser, const char *function)
{
	if (!strcmp(function, "count") && take(parser, "*"))
		return true;
	const struct column *column = read_column(parser);
	if (!column)
		return false;
	struct expr *arg = expr_column(parser->arena, column);
	if (strcmp(function, "avg") != 0)
		return add_measure(parser, function, column, arg);
	struct expr *summed = column->type.id == TYPE_FLOAT4
				      ? expr_cast(parser->arena, arg, type_of(TYPE_FLOAT8))
				      : arg;
	return add_measure(parser, "sum", column, summed) &&
	       add_measure(parser, "count", column, arg);
}

static bool read_truncation(struct parser *parser)
{
	const char *unit = expect(parser, "'") ? read_name(parser) : NULL;
	if (!unit || !expect(parser, "'"))
		return false;
	if (!grain_named(unit)) {
		error_set(parser->err, SQLSTATE_INVALID_PARAMETER_VALUE,
			  "a dimension cannot have the unit \"%s\"", unit);
		return error_hint(parser->err,
				  "Use minute, hour, day, month or year.  "
				  "Days also answer for weeks, and months for quarters.");
	}
	const struct column *column = expect(parser, ",") ? read_column(parser) : NULL;
	return column && add_dimension(parser, column, grain_named(unit));
}

static bool read_arguments(struct parser *parser, const char *function)
{
	if (!strcmp(function, "date_trunc"))
		return read_truncation(parser);
	for (size_t i = 0; i < ARRAY_SIZE(measure_names); i++)
		if (!strcmp(function, measure_names[i]))
			return read_measure(parser, function);
	error_set(parser->err, SQLSTATE_FEATURE_NOT_SUPPORTED, "function %s cannot be rolled up",
		  function);
	return error_hint(parser->err, SYNTAX_HINT);
}

static bool read_part(struct parser *parser)
{
	const char *start = parser->next;
	const char *word = read_name(parser);
	if (!word)
		return false;
	if (take(parser, "("))
		return read_arguments(parser, word) && expect(parser, ")");

	parser->next = start;
	const struct column *column = read_column(parser);
	if (!column || !take(parser, "::"))
		return column && add_dimension(parser, column, GRAIN_EXACT);
	if (!peek(parser) || strncasecmp(parser->next, "date", strlen("date")) != 0)
		return syntax_error(parser);
	parser->next += strlen("date");
	return add_dimension(parser, column, GRAIN_DAY);
}

static bool parse(struct parser *parser)
{
	bool ok = add_measure(parser, "count", NULL, NULL);
	do
		ok = ok && read_part(parser);
	while (ok && take(parser, ","));
	return ok && (!peek(parser) || syntax_error(parser));
}

static struct table_column child_column(struct arena *arena, const struct rollup *rollup,
					int position)
{
	const struct rollup_part *part = &rollup->parts.items[position];
	if (position >= rollup->dimension_count)
		return (struct table_column){ arena_printf(arena, "%s(%s)",
							   part->value->function->name,
							   part->source ? part->source->name : "*"),
					      part->value->type };
	const struct table_column *own = &rollup->parent->columns.items[part->source->id];
	return (struct table_column){ own->name, own->type, own->not_null };
}

static struct rollup *rollup_new(const struct parser *parser, const char *name)
{
	struct arena *arena = parser->arena;
	const struct table *parent = parser->table;
	struct rollup *rollup = ARENA_NEW(arena, struct rollup);
	*rollup = (struct rollup){
		name, parent, .dimension_count = parser->dimensions.count,
		.child = { parent->catalog, parent->schema, parent->name,
			   .statistics = { parent->statistics.rows, parent->statistics.bytes },
			   .traits = parent->traits, .native = parent->native }
	};
	LIST_APPEND(arena, &rollup->parts, &parser->dimensions);
	LIST_APPEND(arena, &rollup->parts, &parser->measures);
	for (int i = 0; i < rollup->parts.count; i++)
		LIST_PUSH(arena, &rollup->child.columns, child_column(arena, rollup, i));
	/* This is how rollup_of_child finds its way back. */
	LIST_PUSH(arena, &rollup->child.rollups, rollup);
	return rollup;
}

bool rollups_describe(struct arena *arena, struct table *table, struct error *err)
{
	table->rollups = (__typeof__(table->rollups)){ 0 };
	LIST_EACH(option, &table->options) {
		const char *name = rollup_name_in(option->name);
		struct parser parser = { arena, table, option->value, .err = err };
		if (!name || !option->value)
			continue;
		if (table->rollups.count == TABLE_MAX_ROLLUPS)
			return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
					 "a table can have at most %d rollups", TABLE_MAX_ROLLUPS);
		if (!parse(&parser))
			return error_prefix(err, "rollup \"%s\"", name);
		LIST_PUSH(arena, &table->rollups, rollup_new(&parser, name));
	}
	return true;
}

static const char *renamed_definition(struct arena *arena, const struct rollup *rollup,
				      const char *column, const char *name)
{
	struct error ignored;
	const char *rest = rollup_definition(rollup);
	struct parser parser = { arena, rollup->parent, rest, .err = &ignored };
	struct buffer text = { 0 };
	parse(&parser);
	LIST_EACH(mention, &parser.mentions) {
		if (strcmp(mention->column->name, column) != 0)
			continue;
		buffer_append(&text, rest, (size_t)(mention->start - rest));
		put_identifier(&text, name, strlen(name));
		rest = mention->end;
	}
	buffer_puts(&text, rest);
	return buffer_finish(&text, arena);
}

struct table_options rollups_after_rename(struct arena *arena, const struct table *table,
					  const char *column, const char *name)
{
	struct table_options options = { 0 };
	LIST_EACH(rollup, &table->rollups)
		LIST_PUSH(arena, &options,
			  (struct table_option){
				  arena_printf(arena, ROLLUP_OPTION_PREFIX "%s", (*rollup)->name),
				  renamed_definition(arena, *rollup, column, name) });
	return options;
}

bool rollups_allow_drop(const struct table *table, const char *column, struct error *err)
{
	LIST_EACH(rollup, &table->rollups) {
		LIST_EACH(part, &(*rollup)->parts) {
			if (!part->source || strcmp(part->source->name, column) != 0)
				continue;
			error_set(err, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST,
				  "cannot drop column %s of table %s because rollup \"%s\" uses it",
				  column, table->name, (*rollup)->name);
			return error_hint(err, "First run ALTER TABLE %s RESET (%s%s).",
					  table->name, ROLLUP_OPTION_PREFIX, (*rollup)->name);
		}
	}
	return true;
}

const char *rollup_name_in(const char *option)
{
	size_t length = strlen(ROLLUP_OPTION_PREFIX);
	return !strncmp(option, ROLLUP_OPTION_PREFIX, length) && option[length] ? option + length
										: NULL;
}

const char *rollup_definition(const struct rollup *rollup)
{
	LIST_EACH(option, &rollup->parent->options)
		if (rollup_name_in(option->name) == rollup->name)
			return option->value;
	return NULL;
}

const struct rollup *rollup_of_child(const struct table *table)
{
	const struct rollup *first = table->rollups.count ? table->rollups.items[0] : NULL;
	return first && &first->child == table ? first : NULL;
}

const char *table_column_origin(const struct table *table, int position)
{
	const struct rollup *rollup = rollup_of_child(table);
	if (!rollup)
		return table->columns.items[position].name;
	const struct column *source = rollup->parts.items[position].source;
	return source ? source->name : NULL;
}
