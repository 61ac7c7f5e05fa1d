/* connectors/mongodb/group.c: turns the documents of $group into rows, and checks them. */
#include <math.h>

#include "connectors/mongodb/mongodb.h"
#include "core/numeric_math.h"

/* A Decimal128 has 34 digits; a sum that stays below this was never rounded. */
#define EXACT_DECIMAL 1e33

struct group {
	struct nosql_scan *scan;
	const bson_t *document; /* or NULL */
	struct arena *arena;
	struct error *err;
};

/* What one column's values came to. */
struct extremes {
	struct value low, high;
};

static bool find(const struct group *group, const char *prefix, int number, bson_iter_t *out)
{
	char name[32];
	snprintf(name, sizeof(name), "%s%d", prefix, number);
	return group->document &&
	       bson_iter_init_find(out, group->document, number < 0 ? prefix : name);
}

static int64_t read_count(const struct group *group, const char *prefix, int number)
{
	bson_iter_t field;
	return find(group, prefix, number, &field) ? bson_iter_as_int64(&field) : 0;
}

static bool decode(const struct group *group, const struct table_column *column,
		   const bson_iter_t *field, struct value *out)
{
	return mongo_decode(group->arena, column, column->type, field, out, group->err) ||
	       mongo_misfit(group->scan, column, group->err);
}

static bool read_value(const struct group *group, const char *prefix, int number,
		       const struct table_column *column, struct value *out)
{
	bson_iter_t field;
	*out = VALUE_NULL;
	return !find(group, prefix, number, &field) || decode(group, column, &field, out);
}

static bool sum_was_rounded(const struct group *group, const struct extremes *extremes,
			    const struct numeric *sum)
{
	double largest = MAX(fabs(numeric_to_double(&extremes->low.numeric)),
			     fabs(numeric_to_double(&extremes->high.numeric)));
	double rows = (double)read_count(group, GROUP_ROWS, -1);
	return sum->kind == NUMERIC_FINITE && largest * rows * pow(10, sum->scale) >= EXACT_DECIMAL;
}

/*
 * A sum has the widest type and scale of its terms, so it shows a misfit that lies between the
 * extremes.  One of integers that overflows comes as a double.
 */
static bool sum_is_exact(const struct group *group, struct type type, const bson_iter_t *field,
			 const struct extremes *extremes, const struct value *sum)
{
	if (type_is_integer(type))
		return BSON_ITER_HOLDS_INT(field);
	if (type_is_float(type))
		return isfinite(sum->real) || !isfinite(extremes->low.real) ||
		       !isfinite(extremes->high.real);
	return !BSON_ITER_HOLDS_DOUBLE(field) && !sum_was_rounded(group, extremes, &sum->numeric) &&
	       (type.modifier < 0 || sum->numeric.scale <= type_scale(type));
}

static bool read_sum(const struct group *group, const struct nosql_slot *slot, int number,
		     const struct extremes *extremes, struct value *out)
{
	struct type column_type = slot->column->type;
	bson_iter_t field;
	struct error ignored;
	if (extremes->low.null || !find(group, GROUP_SUM, number, &field)) {
		*out = VALUE_NULL;
		return true;
	}
	if (!mongo_decode(group->arena, slot->column, slot->type, &field, out, &ignored) ||
	    !sum_is_exact(group, column_type, &field, extremes, out))
		return nosql_distrust(group->scan->source, group->scan->request.table, slot->column,
				      "the source could not sum it exactly", group->err);
	if (column_type.id == TYPE_NUMERIC && column_type.modifier >= 0)
		out->numeric = numeric_round(group->arena, &out->numeric, type_scale(column_type),
					     ROUND_NEAREST);
	return true;
}

/* The server's least value is NaN, which is PostgreSQL's greatest. */
static bool read_aggregate(const struct group *group, const struct nosql_slot *slot, int number,
			   const struct extremes *extremes, struct value *out)
{
	if (slot->kind == SLOT_SUM)
		return read_sum(group, slot, number, extremes, out);
	if (slot->kind == SLOT_COUNT) {
		out->integer = read_count(group, GROUP_COUNT, number);
		return true;
	}
	bool has_nan = mongo_is_nan(slot->column->type, &extremes->low);
	*out = slot->kind == SLOT_MIN || has_nan ? extremes->low : extremes->high;
	if (slot->kind == SLOT_MAX || !has_nan || mongo_is_nan(slot->column->type, &extremes->high))
		return true;
	return read_value(group, GROUP_LOW_NUMBER, number, slot->column, out);
}

static bool add_keys(const struct group *group, struct nosql_rows *rows)
{
	const struct nosql_request *request = &group->scan->request;
	bson_iter_t id, key;
	bool found = find(group, MONGO_ID, -1, &id);
	bool several = request->key_count > 1;
	found = found && (!several || bson_iter_recurse(&id, &key));
	for (int i = 0; i < request->key_count; i++) {
		struct value value = VALUE_NULL;
		if (found && (!several || bson_iter_next(&key)) &&
		    !decode(group, request->slots.items[i].column, several ? &key : &id, &value))
			return false;
		nosql_put(rows, i, &value);
	}
	return true;
}

bool mongo_add_group(struct nosql_scan *scan, const struct table_columns *accumulated,
		     const bson_t *document, struct nosql_rows *rows, struct error *err)
{
	const struct group group = { scan, document, rows->arena, err };
	const struct nosql_request *request = &scan->request;
	for (int number = 0; number < accumulated->count; number++) {
		const struct table_column *column = accumulated->items[number];
		struct extremes extremes;
		if (!read_value(&group, GROUP_LOW, number, column, &extremes.low) ||
		    !read_value(&group, GROUP_HIGH, number, column, &extremes.high))
			return false;
		for (int i = request->key_count; i < request->slots.count; i++) {
			struct value value = { 0 };
			if (request->slots.items[i].column != column)
				continue;
			if (!read_aggregate(&group, &request->slots.items[i], number, &extremes,
					    &value))
				return false;
			nosql_put(rows, i, &value);
		}
	}
	for (int i = request->key_count; i < request->slots.count; i++)
		if (!request->slots.items[i].column)
			nosql_put(rows, i,
				  &(struct value){ .integer = read_count(&group, GROUP_ROWS, -1) });
	bool ok = add_keys(&group, rows);
	rows->count++;
	return ok;
}
