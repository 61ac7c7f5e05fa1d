/* storage/text/cell.c: tries each reading of a value, and never guesses between two. */
#include "storage/text/cell.h"

#include <strings.h>

#include "core/scan.h"
#include "expr/time/parse.h"

#define SHOWN_CHARACTERS 40

enum reading {
	AS_BOOL = 1,
	AS_POINT_NUMBER = 2,
	AS_COMMA_NUMBER = 4,
	AS_DAY_FIRST = 8,
	AS_MONTH_FIRST = 16,
	AS_TIME = 32,
	AS_NUMBER = AS_POINT_NUMBER | AS_COMMA_NUMBER,
	AS_DATE = AS_DAY_FIRST | AS_MONTH_FIRST,
	AS_ANY = 63,
};

static const struct expr_env defaults;

static bool is_one_of(const char *data, size_t length, const char *const *words)
{
	for (; *words; words++)
		if (strlen(*words) == length && !strncasecmp(data, *words, length))
			return true;
	return false;
}

/* In a column of text, these are just text. */
static bool stands_for_null(const char *data, size_t length)
{
	static const char *const words[] = { "", "null", "na", "n/a", "#n/a", "\\N", NULL };
	return length <= 4 && is_one_of(data, length, words);
}

static bool is_special_number(const char *data, size_t length)
{
	static const char *const words[] = { "nan", "inf", "-inf", "infinity", "-infinity", NULL };
	return is_one_of(data, length, words);
}

static bool parses_as(struct arena *arena, int type, const char *data, size_t length)
{
	struct value value;
	struct error ignored;
	return codec_parse(&(struct codec_context){ type_of(type), &defaults, arena }, data, length,
			   &value, &ignored);
}

static bool allows(struct evidence *evidence, struct arena *scratch, enum reading reading,
		   const char *data, size_t length)
{
	static const char *const booleans[] = { "true", "false", NULL };
	struct spelled spelled;
	if (reading == AS_BOOL)
		return is_one_of(data, length, booleans);
	if (reading == AS_TIME)
		return length >= 7 && scan_is_digit(*data) && scan_is_digit(data[length - 1]) &&
		       (data[1] == ':' || data[2] == ':') && !memchr(data, '+', length) &&
		       !memchr(data, '-', length) && memchr(data + 3, ':', length - 3) &&
		       parses_as(scratch, TYPE_TIME, data, length);
	if (reading & AS_NUMBER) {
		if (!spell_number(data, length, reading == AS_POINT_NUMBER ? '.' : ',', &spelled)) {
			spelled.needs = NEEDS_FLOAT;
			if (!is_special_number(data, length))
				return false;
		}
	} else if (!spell_date(data, length, reading == AS_DAY_FIRST ? DAY_FIRST : MONTH_FIRST,
			       &spelled) ||
		   (spelled.needs &&
		    !parses_as(scratch, TYPE_TIMESTAMP, spelled.text, spelled.length))) {
		return false;
	}
	evidence->needs |= spelled.needs;
	return !(spelled.needs & NEEDS_ZEROS);
}

void evidence_add(struct evidence *evidence, struct arena *scratch, const char *data, size_t length)
{
	const char *end = data + length;
	scan_trim(&data, &end);
	length = (size_t)(end - data);
	if (evidence->ruled_out == AS_ANY || stands_for_null(data, length))
		return;
	evidence->has_values = true;
	evidence->has_commas |= memchr(data, ',', length) != NULL;
	if (!utf8_is_valid(data, length))
		evidence->ruled_out = AS_ANY;
	for (unsigned reading = 1; reading < AS_ANY; reading <<= 1)
		if (!(evidence->ruled_out & reading) &&
		    !allows(evidence, scratch, reading, data, length))
			evidence->ruled_out |= reading;
}

void evidence_add_string(struct evidence *evidence, struct arena *scratch, const char *data,
			 size_t length)
{
	bool may_be_date = length >= strlen("0000-00-00") && data[4] == '-';
	evidence->ruled_out |= may_be_date ? AS_ANY & ~AS_DATE : AS_ANY;
	evidence->has_values = true;
	evidence_add(evidence, scratch, data, length);
}

struct type evidence_type(const struct evidence *evidence)
{
	unsigned left = AS_ANY & ~evidence->ruled_out, needs = evidence->needs;
	if (!evidence->has_values)
		return type_of(TYPE_UNKNOWN);
	if (left & AS_NUMBER)
		return type_of(needs & NEEDS_FLOAT     ? TYPE_FLOAT8
			       : needs & NEEDS_NUMERIC ? TYPE_NUMERIC
						       : TYPE_INT8);
	if (left & AS_DATE)
		return type_of(needs & NEEDS_ZONE   ? TYPE_TIMESTAMPTZ
			       : needs & NEEDS_TIME ? TYPE_TIMESTAMP
						    : TYPE_DATE);
	return type_of(left & AS_BOOL ? TYPE_BOOL : left & AS_TIME ? TYPE_TIME : TYPE_TEXT);
}

struct spelling evidence_spelling(const struct evidence *evidence)
{
	unsigned left = AS_ANY & ~evidence->ruled_out;
	struct spelling spelling = { 0 };
	if (left == AS_POINT_NUMBER || left == AS_COMMA_NUMBER)
		spelling.point = left == AS_POINT_NUMBER ? '.' : ',';
	if (left == AS_DAY_FIRST || left == AS_MONTH_FIRST)
		spelling.order = left == AS_DAY_FIRST ? DAY_FIRST : MONTH_FIRST;
	return spelling;
}

enum verdict { NOT_SPELLED, SPELLED, AMBIGUOUS };

static enum verdict either(bool has_first, struct spelled *first, bool has_second,
			   const struct spelled *second)
{
	if (has_first && has_second)
		return first->length == second->length &&
				       !memcmp(first->text, second->text, first->length)
			       ? SPELLED
			       : AMBIGUOUS;
	if (has_second)
		*first = *second;
	return has_first || has_second ? SPELLED : NOT_SPELLED;
}

static bool is_number(struct type type)
{
	return type.id >= TYPE_INT2 && type.id <= TYPE_NUMERIC;
}

static bool has_date(struct type type)
{
	return type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP || type.id == TYPE_TIMESTAMPTZ;
}

static enum verdict spell(const struct cell_context *context, const char *data, size_t length,
			  struct spelled *out)
{
	struct spelling known = context->spelling;
	struct spelled other;
	if (is_number(context->type))
		return either(known.point != ',' && spell_number(data, length, '.', out), out,
			      known.point != '.' && spell_number(data, length, ',', &other),
			      &other);
	return either(known.order != MONTH_FIRST && spell_date(data, length, DAY_FIRST, out), out,
		      known.order != DAY_FIRST && spell_date(data, length, MONTH_FIRST, &other),
		      &other);
}

static bool refuse(const struct cell_context *context, enum verdict verdict, const char *data,
		   size_t length, struct error *err)
{
	int shown = (int)utf8_skip(data, length, SHOWN_CHARACTERS);
	const char *code = has_date(context->type) ? SQLSTATE_INVALID_DATETIME_FORMAT
						   : SQLSTATE_INVALID_TEXT_REPRESENTATION;
	if (verdict != AMBIGUOUS) {
		error_set(err, code, "\"%.*s\" does not fit type %s", shown, data,
			  type_format(context->arena, context->type));
		return error_hint(err, "Mend the value, or set " TEXT_TYPES_KEY
				       "=TABLE.COLUMN text in the catalog's file.");
	}
	error_set(err, code, "\"%.*s\" is ambiguous: %s", shown, data,
		  has_date(context->type) ? "the day or the month may come first"
					  : "the separator may mark decimals or thousands");
	return error_hint(err, "Set %s in the catalog's file.",
			  has_date(context->type) ? TEXT_DATE_ORDER_KEY " to dmy or mdy"
						  : TEXT_DECIMAL_KEY " to . or ,");
}

/* False if an inferred type would drop a part of the value. */
static bool keeps_all(const struct cell_context *context, unsigned needs)
{
	int type = context->type.id;
	unsigned lost = NEEDS_ZEROS | (type == TYPE_DATE ? NEEDS_TIME : 0) |
			(type == TYPE_TIMESTAMP ? NEEDS_ZONE : 0);
	return context->is_declared || !(needs & lost);
}

bool cell_read_exact(const struct cell_context *context, const char *data, size_t length,
		     struct value *out, struct error *err)
{
	struct codec_context codec = { context->type, &defaults, context->arena };
	return codec_parse(&codec, arena_copy(context->arena, data, length), length, out, err);
}

bool cell_read(const struct cell_context *context, const char *data, size_t length,
	       struct value *out, struct error *err)
{
	struct codec_context codec = { context->type, &defaults, context->arena };
	const char *end = data + length;
	scan_trim(&data, &end);
	length = (size_t)(end - data);
	*out = (struct value){ .null = stands_for_null(data, length) };
	if (out->null)
		return true;
	enum verdict verdict = NOT_SPELLED;
	bool ok;
	if (is_number(context->type) || has_date(context->type)) {
		struct spelled spelled;
		verdict = spell(context, data, length, &spelled);
		ok = verdict == SPELLED
			     ? keeps_all(context, spelled.needs) &&
				       codec_parse(&codec, spelled.text, spelled.length, out, err)
			     : is_special_number(data, length) &&
				       codec_parse(&codec, data, length, out, err);
	} else {
		ok = cell_read_exact(context, data, length, out, err);
	}
	return ok || refuse(context, verdict, data, length, err);
}
