/* expr/overload.c: the steps of "Type Conversion" in PostgreSQL's manual. */
#include "expr/overload.h"

#include "expr/array/array.h"

#define CATEGORY_STRING 'S'

static char category(struct type type)
{
	if (type_is_array(type))
		return 'A';
	return type_info(type)->category;
}

static bool preferred(struct type type)
{
	return !type_is_array(type) && type_info(type)->preferred;
}

static bool is_unknown(const struct expr *expr)
{
	return expr->type.id == TYPE_UNKNOWN;
}

int declared_type(const struct function *function, int position)
{
	return function->args[MIN(position, function_arg_count(function) - 1)];
}

bool common_type_add(struct type *common, struct type type)
{
	if (type.id == TYPE_UNKNOWN || type.id == common->id)
		return true;
	if (common->id != TYPE_UNKNOWN && category(type) != category(*common))
		return false;
	if (common->id == TYPE_UNKNOWN ||
	    (!preferred(*common) && can_coerce(*common, type, COERCE_IMPLICIT) &&
	     !can_coerce(type, *common, COERCE_IMPLICIT)))
		*common = (struct type){ type.id, -1, type.shape };
	return true;
}

static bool bind_argument(struct binding *binding, int declared, struct type actual)
{
	if (declared == TYPE_ANY || actual.id == TYPE_UNKNOWN)
		return true;
	if (declared == TYPE_ANYARRAY || declared == TYPE_ANYCOMPATIBLEARRAY) {
		if (!type_has_elements(actual))
			return false;
		actual = array_element_type(actual);
	} else if (declared == TYPE_ANYNONARRAY && type_is_array(actual)) {
		return false;
	}
	if (declared == TYPE_ANYCOMPATIBLE || declared == TYPE_ANYCOMPATIBLEARRAY)
		return common_type_add(&binding->compatible, actual);
	if (declared < TYPE_ANY || declared >= TYPE_COUNT)
		return can_coerce(actual, type_of(declared), COERCE_IMPLICIT);
	if (binding->element.id == TYPE_UNKNOWN)
		binding->element = (struct type){ actual.id, -1, actual.shape };
	return binding->element.id == actual.id;
}

struct type binding_apply(const struct binding *binding, int declared)
{
	switch (declared) {
	case TYPE_ANYELEMENT:
	case TYPE_ANYNONARRAY:
		return binding->element;
	case TYPE_ANYARRAY:
		return type_array(binding->element);
	case TYPE_ANYCOMPATIBLE:
		return binding->compatible;
	case TYPE_ANYCOMPATIBLEARRAY:
		return type_array(binding->compatible);
	default:
		return type_of(declared);
	}
}

bool overload_bind(const struct function *function, struct expr *const *args, int count,
		   struct binding *binding)
{
	*binding = (struct binding){ type_of(TYPE_UNKNOWN), type_of(TYPE_UNKNOWN) };
	for (int i = 0; i < count; i++)
		if (!bind_argument(binding, declared_type(function, i), args[i]->type))
			return false;
	if (binding->compatible.id == TYPE_UNKNOWN)
		binding->compatible = type_of(TYPE_TEXT);
	for (int i = 0; i < count; i++) {
		int declared = declared_type(function, i);
		if ((declared == TYPE_ANYARRAY && type_is_array(binding->element)) ||
		    (declared == TYPE_ANYCOMPATIBLEARRAY && type_is_array(binding->compatible)))
			return false;
		if ((declared == TYPE_ANYCOMPATIBLE || declared == TYPE_ANYCOMPATIBLEARRAY) &&
		    !can_coerce(args[i]->type, binding_apply(binding, declared), COERCE_IMPLICIT))
			return false;
	}
	return true;
}

struct choice {
	const struct function **candidates;
	size_t candidate_count;
	struct expr *const *args;
	int count;
	/* For each untyped argument, a type of the category that it should take; or NULL. */
	struct type *wanted;
	struct type known; /* the type of all the others, if they have only one */
};

typedef int scorer(const struct choice *choice, const struct function *function);

/* Keeps those with the highest score. */
static void keep_best(struct choice *choice, scorer *score)
{
	size_t kept = 0;
	int best = -1;
	for (size_t i = 0; choice->candidate_count > 1 && i < choice->candidate_count; i++) {
		int points = score(choice, choice->candidates[i]);
		if (points > best) {
			best = points;
			kept = 0;
		}
		if (points == best)
			choice->candidates[kept++] = choice->candidates[i];
	}
	if (kept)
		choice->candidate_count = kept;
}

static int exact_matches(const struct choice *choice, const struct function *function)
{
	int points = 0;
	for (int i = 0; i < choice->count; i++)
		points += declared_type(function, i) == choice->args[i]->type.id;
	return points;
}

static int preferred_matches(const struct choice *choice, const struct function *function)
{
	int points = 0;
	for (int i = 0; i < choice->count; i++) {
		struct type declared = type_of(declared_type(function, i));
		struct type actual = choice->args[i]->type;
		points += declared.id == actual.id ||
			  (preferred(declared) && category(declared) == category(actual));
	}
	return points;
}

/* A type whose category an untyped argument should take, preferred if any is; or TYPE_NONE. */
static struct type wanted_type(const struct choice *choice, int position)
{
	struct type wanted = type_of(declared_type(choice->candidates[0], position));
	bool clash = false;
	for (size_t i = 1; i < choice->candidate_count; i++) {
		struct type type = type_of(declared_type(choice->candidates[i], position));
		if (category(type) == category(wanted) ? preferred(type)
						       : category(type) == CATEGORY_STRING)
			wanted = type;
		else if (category(type) != category(wanted))
			clash = true;
	}
	return clash && category(wanted) != CATEGORY_STRING ? type_of(TYPE_NONE) : wanted;
}

static int takes_wanted_types(const struct choice *choice, const struct function *function)
{
	for (int i = 0; i < MIN(choice->count, FUNCTION_MAX_ARGS); i++) {
		struct type declared = type_of(declared_type(function, i));
		if (is_unknown(choice->args[i]) &&
		    (category(declared) != category(choice->wanted[i]) ||
		     preferred(declared) < preferred(choice->wanted[i])))
			return 0;
	}
	return 1;
}

static void choose_by_category(struct choice *choice)
{
	for (int i = 0; i < MIN(choice->count, FUNCTION_MAX_ARGS); i++) {
		if (!is_unknown(choice->args[i]))
			continue;
		choice->wanted[i] = wanted_type(choice, i);
		if (choice->wanted[i].id == TYPE_NONE)
			return;
	}
	keep_best(choice, takes_wanted_types);
}

static int takes_known_type(const struct choice *choice, const struct function *function)
{
	struct binding binding = { type_of(TYPE_UNKNOWN), type_of(TYPE_UNKNOWN) };
	for (int i = 0; i < choice->count; i++)
		if (!bind_argument(&binding, declared_type(function, i), choice->known))
			return 0;
	return 1;
}

static void choose_by_known_type(struct choice *choice)
{
	for (int i = 0; i < choice->count; i++) {
		if (is_unknown(choice->args[i]))
			continue;
		if (choice->known.id != TYPE_NONE && choice->known.id != choice->args[i]->type.id)
			return;
		choice->known = choice->args[i]->type;
	}
	if (choice->known.id != TYPE_NONE)
		keep_best(choice, takes_known_type);
}

static int is_fixed(const struct choice *choice, const struct function *function)
{
	return !(function->flags & FUNCTION_VARIADIC);
}

size_t overload_choose(const struct function **candidates, size_t candidate_count,
		       struct expr *const *args, int count)
{
	struct type wanted[FUNCTION_MAX_ARGS] = { 0 };
	struct choice choice = { candidates, 0, args, count, wanted };
	for (size_t i = 0; i < candidate_count; i++) {
		struct binding binding;
		if (overload_bind(candidates[i], args, count, &binding))
			candidates[choice.candidate_count++] = candidates[i];
	}
	if (choice.candidate_count <= 1)
		return choice.candidate_count;
	keep_best(&choice, exact_matches);
	keep_best(&choice, preferred_matches);
	choose_by_category(&choice);
	choose_by_known_type(&choice);
	keep_best(&choice, is_fixed);
	return choice.candidate_count;
}
