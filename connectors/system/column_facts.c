/* connectors/system/column_facts.c: the facts of a column of a table or of an index. */
#include <float.h>

#include "connectors/system/facts.h"
#include "connectors/system/types.h"

#define LONGEST_TEXT_BYTES (1 << 30)
#define MAX_CHARACTER_BYTES 4
#define MICROSECOND_DIGITS 6

static struct type column_type(const struct subject *s)
{
	return s->column < 0 ? type_of(TYPE_TEXT) : s->table->columns.items[s->column].type;
}

static const char *column_name(const struct subject *s)
{
	return s->column < 0 ? "expr" : s->table->columns.items[s->column].name;
}

static bool is_not_null(const struct subject *s)
{
	return !s->index && s->table->columns.items[s->column].not_null;
}

/* A generated column's expression may name columns that the user must not know of. */
static struct declared_column declared(const struct subject *s)
{
	const struct declared_column *columns = s->table->declarations->columns;
	if (s->index || !columns ||
	    (columns[s->column].generated &&
	     !rights_cover_table(s->browser->rights, s->table, NULL)))
		return (struct declared_column){ 0 };
	return columns[s->column];
}

static const char *identity_generation(const struct subject *s)
{
	char identity = declared(s).identity;
	return !identity ? NULL : identity == 'a' ? "ALWAYS" : "BY DEFAULT";
}

static struct value character_length(struct type type)
{
	return type.id == TYPE_VARCHAR && type.modifier >= 0 ? as_int(type_length(type))
							     : VALUE_NULL;
}

static struct value octet_length(struct type type)
{
	if (type.id != TYPE_TEXT && type.id != TYPE_VARCHAR)
		return VALUE_NULL;
	return as_int(type.modifier < 0 ? LONGEST_TEXT_BYTES
					: type_length(type) * MAX_CHARACTER_BYTES);
}

static struct value numeric_precision(struct type type)
{
	if (type_is_integer(type))
		return as_int(type_info(type)->length * 8);
	if (type_is_float(type))
		return as_int(type.id == TYPE_FLOAT4 ? FLT_MANT_DIG : DBL_MANT_DIG);
	return type.id == TYPE_NUMERIC && type.modifier >= 0 ? as_int(type_precision(type))
							     : VALUE_NULL;
}

static struct value numeric_radix(struct type type)
{
	if (type.id == TYPE_NUMERIC)
		return as_int(10);
	return type_is_integer(type) || type_is_float(type) ? as_int(2) : VALUE_NULL;
}

static struct value numeric_scale(struct type type)
{
	if (type_is_integer(type))
		return as_int(0);
	return type.id == TYPE_NUMERIC && type.modifier >= 0 ? as_int(type_scale(type))
							     : VALUE_NULL;
}

static struct value datetime_precision(struct type type)
{
	if (type.id < TYPE_DATE || type.id > TYPE_INTERVAL)
		return VALUE_NULL;
	return as_int(type.id == TYPE_DATE ? 0 : MIN(type.modifier & 0xffff, MICROSECOND_DIGITS));
}

#define NUMBER(s) (((s)->index ? (s)->key : (s)->column) + 1)

/* clang-format off */
#define FACTS(FACT) \
	FACT(column, NEEDS_DEFINITION, 0, as_text(column_name(s))) \
	FACT(column_number, NEEDS_PART, PIN_COLUMN_NUMBER, as_int(NUMBER(s))) \
	FACT(column_label, NEEDS_DEFINITION, 0, as_text(arena_printf(s->arena, "%d", NUMBER(s)))) \
	FACT(not_null, NEEDS_DEFINITION, 0, as_bool(is_not_null(s))) \
	FACT(nullable, NEEDS_DEFINITION, 0, as_yes_or_no(!is_not_null(s))) \
	FACT(expression, NEEDS_DEFINITION, 0, as_text(declared(s).expression)) \
	FACT(has_expression, NEEDS_DEFINITION, 0, as_bool(declared(s).expression)) \
	FACT(expression_oid, NEEDS_DEFINITION, 0, \
	     as_int(subject_part_oid(s, OBJECT_DEFAULT, column_name(s)))) \
	FACT(default, NEEDS_DEFINITION, 0, as_text(declared(s).generated ? NULL : declared(s).expression)) \
	FACT(generation, NEEDS_DEFINITION, 0, \
	     as_text(declared(s).generated ? declared(s).expression : NULL)) \
	FACT(generated, NEEDS_DEFINITION, 0, as_letter(declared(s).generated)) \
	FACT(is_generated, NEEDS_DEFINITION, 0, as_text(declared(s).generated ? "ALWAYS" : "NEVER")) \
	FACT(identity, NEEDS_DEFINITION, 0, as_letter(declared(s).identity)) \
	FACT(is_identity, NEEDS_DEFINITION, 0, as_yes_or_no(declared(s).identity)) \
	FACT(identity_generation, NEEDS_DEFINITION, 0, as_text(identity_generation(s))) \
	FACT(type_oid, NEEDS_DEFINITION, 0, as_int(type_oid(column_type(s)))) \
	FACT(type_name, NEEDS_DEFINITION, 0, as_text(type_catalog_name(s->arena, column_type(s)))) \
	FACT(type_modifier, NEEDS_DEFINITION, 0, as_int(column_type(s).modifier)) \
	FACT(type_length, NEEDS_DEFINITION, 0, as_int(type_storage(column_type(s)).length)) \
	FACT(by_value, NEEDS_DEFINITION, 0, as_bool(type_storage(column_type(s)).by_value)) \
	FACT(alignment, NEEDS_DEFINITION, 0, as_letter(type_storage(column_type(s)).alignment)) \
	FACT(storage, NEEDS_DEFINITION, 0, as_letter(type_storage(column_type(s)).strategy)) \
	FACT(collation_oid, NEEDS_DEFINITION, 0, as_int(type_collation(column_type(s)))) \
	FACT(dimensions, NEEDS_DEFINITION, 0, as_int(type_is_array(column_type(s)))) \
	FACT(data_type, NEEDS_DEFINITION, 0, as_data_type(column_type(s))) \
	FACT(character_length, NEEDS_DEFINITION, 0, character_length(column_type(s))) \
	FACT(octet_length, NEEDS_DEFINITION, 0, octet_length(column_type(s))) \
	FACT(numeric_precision, NEEDS_DEFINITION, 0, numeric_precision(column_type(s))) \
	FACT(numeric_radix, NEEDS_DEFINITION, 0, numeric_radix(column_type(s))) \
	FACT(numeric_scale, NEEDS_DEFINITION, 0, numeric_scale(column_type(s))) \
	FACT(datetime_precision, NEEDS_DEFINITION, 0, datetime_precision(column_type(s)))
/* clang-format on */

FACTS(FACT_FUNCTION)
const struct fact column_facts[] = { FACTS(FACT_ROW){ 0 } };
