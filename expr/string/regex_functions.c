/* expr/string/regex_functions.c: the operators and functions that take a regular expression. */
#include "expr/array/array.h"
#include "expr/string/regex.h"
#include "expr/string/split.h"

/* The matches in one string, from left to right. */
struct search {
	struct regex *regex;
	struct span subject;
	size_t from;
	bool global;
	bool found;
	struct span match;
};

static bool integer_option(const struct call *call, const struct value *args, int position,
			   const char *name, int64_t least, int64_t *value, struct error *err)
{
	if (position >= call->arg_count || call->expr->args[position]->type.id == TYPE_TEXT)
		return true;
	*value = args[position].integer;
	return *value >= least ||
	       error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
			 "invalid value for parameter \"%s\": %d", name, (int)*value);
}

/* With no `global`, the letter g is refused. */
static bool read_flags(const struct call *call, struct span flags, struct regex_options *options,
		       bool *global, struct error *err)
{
	for (const char *c = flags.data; c < flags.data + flags.length; c++) {
		if (*c == 'g' && !global)
			return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
					 "%s() does not support the \"global\" option",
					 call->expr->function->name);
		if (*c == 'g')
			*global = true;
		else if (!regex_options_set(options, *c))
			return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
					 "invalid regular expression option: \"%.*s\"",
					 (int)utf8_width(*c), c);
	}
	return true;
}

/*
 * Every function takes a string and a pattern.  Of the optional arguments, from `first_option`
 * on, a first integer is where to start, and the only text holds the flags.
 */
static bool search_open(struct call *call, const struct value *args, int first_option,
			bool may_be_global, struct search *search, struct error *err)
{
	struct regex_options options = { 0 };
	*search = (struct search){ .subject = span_of(&args[0].text) };
	int64_t start = 1;
	if (!integer_option(call, args, first_option, "start", 1, &start, err))
		return false;
	if (start > 1) {
		/* One byte into the character before, or past the end if there is none. */
		struct span subject = search->subject;
		search->from = utf8_skip(subject.data, subject.length, (size_t)start - 2) + 1;
	}
	for (int i = first_option; i < call->arg_count; i++)
		if (call->expr->args[i]->type.id == TYPE_TEXT &&
		    !read_flags(call, span_of(&args[i].text), &options,
				may_be_global ? &search->global : NULL, err))
			return false;
	search->regex = regex_of(call, &args[1].text, options, err);
	return search->regex;
}

static bool search_next(struct search *search, struct error *err)
{
	struct span subject = search->subject;
	while (search->from < subject.length && utf8_continues(subject.data[search->from]))
		search->from++;
	search->found = false;
	if (search->from <= subject.length &&
	    !regex_find(search->regex, subject, search->from, &search->found, err))
		return false;
	if (search->found) {
		search->match = regex_group(search->regex, 0);
		search->from =
			(size_t)(search->match.data - subject.data) + MAX(search->match.length, 1);
	}
	return true;
}

static bool search_nth(struct search *search, int64_t number, struct error *err)
{
	do {
		if (!search_next(search, err))
			return false;
	} while (search->found && --number > 0);
	return true;
}

/* The operator's symbol says whether it is negated, and whether it ignores case. */
static bool match_rows(struct call *call, struct error *err)
{
	const char *name = call->expr->function->name;
	struct regex_options options = { .ignore_case = strchr(name, '*') };
	const struct text *patterns = call->args[1].values;
	uint8_t *out = call->result.values;
	struct regex *regex = NULL;
	for (size_t i = 0; i < call->count; i++) {
		bool found;
		if (!regex || !call->args[1].constant)
			regex = regex_of(call, &patterns[i], options, err);
		if (!regex || !regex_test(regex, text_arg(call, 0, i), &found, err) ||
		    !interrupt_check(call->env->interrupt, err))
			return false;
		out[i] = found != (*name == '!');
	}
	return true;
}

/* The match limit is a limit on resources, like that on memory, so it does not count. */
static bool pattern_is_valid(const struct expr *call)
{
	const struct expr *pattern = call->args[1];
	if (pattern->kind != EXPR_CONST || pattern->value.null)
		return pattern->kind == EXPR_CONST;
	struct arena arena = { 0 };
	struct error ignored;
	bool valid = regex_compile(&arena, span_of(&pattern->value.text),
				   (struct regex_options){ 0 }, &ignored);
	arena_release(&arena);
	return valid;
}

static bool like(struct call *call, const struct value *args, struct value *result,
		 struct error *err)
{
	struct search search;
	return search_open(call, args, 2, false, &search, err) &&
	       regex_test(search.regex, search.subject, &result->boolean, err);
}

static bool count(struct call *call, const struct value *args, struct value *result,
		  struct error *err)
{
	struct search search;
	if (!search_open(call, args, 2, false, &search, err))
		return false;
	for (; search_next(&search, err); result->integer++)
		if (!search.found)
			return true;
	return false;
}

/* For regexp_substr and regexp_instr.  A pattern without groups has its match as group 1. */
static bool find_part(struct call *call, const struct value *args, int group_position,
		      struct span *part, struct error *err)
{
	struct search search;
	int64_t number = 1, group = 0;
	if (!integer_option(call, args, 3, "n", 1, &number, err) ||
	    !integer_option(call, args, group_position, "subexpr", 0, &group, err) ||
	    !search_open(call, args, 2, false, &search, err) || !search_nth(&search, number, err))
		return false;
	if (search.found)
		*part = regex_group(search.regex,
				    group == 1 && !regex_group_count(search.regex) ? 0 : group);
	return true;
}

static bool substr(struct call *call, const struct value *args, struct value *result,
		   struct error *err)
{
	struct span part = { 0 };
	bool ok = find_part(call, args, 5, &part, err);
	*result = span_value(part);
	return ok;
}

static bool instr(struct call *call, const struct value *args, struct value *result,
		  struct error *err)
{
	struct span part = { 0 };
	int64_t at_end = call->arg_count > 4 ? args[4].integer : 0;
	if (at_end & ~1)
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "invalid value for parameter \"endoption\": %d", (int)at_end);
	if (!find_part(call, args, 6, &part, err))
		return false;
	const char *subject = text_data(&args[0].text);
	if (part.data)
		result->integer =
			1 + (int64_t)utf8_length(subject, (size_t)(part.data - subject) +
								  (at_end ? part.length : 0));
	return true;
}

/* The first group, or else the match.  With an escape, the pattern is one of SIMILAR TO. */
static bool substring(struct call *call, const struct value *args, struct value *result,
		      struct error *err)
{
	struct value pattern = args[1];
	if (call->arg_count > 2 && !similar_to_regex(call, args + 1, &pattern, err))
		return false;
	struct regex *regex = regex_of(call, &pattern.text, (struct regex_options){ 0 }, err);
	bool found;
	if (!regex || !regex_find(regex, span_of(&args[0].text), 0, &found, err))
		return false;
	*result = found ? span_value(regex_group(regex, regex_group_count(regex) > 0)) : VALUE_NULL;
	return true;
}

static void put_replacement(struct buffer *out, const struct regex *regex, struct span text)
{
	for (const char *c = text.data, *end = c + text.length; c < end; c++) {
		char next = (char)(*c == '\\' && c + 1 < end ? c[1] : 0);
		if (next == '&' || (next > '0' && next <= '9')) {
			struct span group = regex_group(regex, next == '&' ? 0 : next - '0');
			buffer_append(out, group.data, group.length);
			c++;
		} else {
			buffer_putc(out, *c);
			c += next == '\\';
		}
	}
}

static bool replace(struct call *call, const struct value *args, struct value *result,
		    struct error *err)
{
	struct search search;
	int64_t number = -1;
	if (!integer_option(call, args, 4, "n", 0, &number, err) ||
	    !search_open(call, args, 3, true, &search, err) || !search_nth(&search, number, err))
		return false;
	result->text = args[0].text;
	if (!search.found)
		return true;
	bool all = number < 0 ? search.global : !number, ok = true;
	struct span rest = search.subject;
	struct buffer out = { 0 };
	do {
		buffer_append(&out, rest.data, (size_t)(search.match.data - rest.data));
		put_replacement(&out, search.regex, span_of(&args[2].text));
		rest = span_between(search.match.data + search.match.length,
				    rest.data + rest.length);
	} while (all && !out.failed && (ok = search_next(&search, err)) && search.found);
	buffer_append(&out, rest.data, rest.length);
	return text_from_buffer(call, &out, &result->text, err) && ok;
}

/* The groups of the last match, or the match itself if the pattern has none. */
static bool groups_array(struct call *call, const struct regex *regex, struct value *array,
			 struct error *err)
{
	struct array_builder builder = array_begin(call->arena, type_of(TYPE_TEXT));
	int last = regex_group_count(regex);
	for (int group = MIN(last, 1); group <= last; group++) {
		struct value value = span_value(regex_group(regex, group));
		array_add(&builder, &value);
	}
	return array_finish(&builder, NULL, &array->text, err);
}

static bool match(struct call *call, const struct value *args, struct value *result,
		  struct error *err)
{
	struct search search;
	if (!search_open(call, args, 2, false, &search, err) || !search_next(&search, err))
		return false;
	result->null = !search.found;
	return result->null || groups_array(call, search.regex, result, err);
}

static bool list_matches(struct call *call, const struct value *args, struct value_list *list,
			 struct error *err)
{
	struct search search;
	if (!search_open(call, args, 2, true, &search, err))
		return false;
	do {
		struct value array = { 0 };
		if (!search_next(&search, err) ||
		    (search.found && !(groups_array(call, search.regex, &array, err) &&
				       list_add(call, list, array, err))))
			return false;
	} while (search.found && search.global);
	return true;
}

/* An empty match splits nothing at either end of the string, or straight after another match. */
static bool list_fields(struct call *call, const struct value *args, struct value_list *list,
			struct error *err)
{
	struct search search;
	if (!search_open(call, args, 2, false, &search, err))
		return false;
	const char *field = search.subject.data, *end = field + search.subject.length;
	while (search_next(&search, err)) {
		if (!search.found || search.match.data == end)
			return list_add(call, list, span_value(span_between(field, end)), err);
		const char *after = search.match.data + search.match.length;
		if (after > field &&
		    !list_add(call, list, span_value(span_between(field, search.match.data)), err))
			return false;
		field = after;
	}
	return false;
}

static bool to_array(struct call *call, const struct value *args, struct value *result,
		     struct error *err)
{
	return list_to_array(list_fields, call, args, result, err);
}

static void *fields_open(struct call *call, const struct value *args, struct error *err)
{
	return list_open(list_fields, call, args, err);
}

static void *matches_open(struct call *call, const struct value *args, struct error *err)
{
	return list_open(list_matches, call, args, err);
}

static const struct set_function to_table = { fields_open, list_next };
static const struct set_function matches = { matches_open, list_next };

#define T TYPE_TEXT
#define I TYPE_INT4
#define TEXTS (TYPE_TEXT | TYPE_ARRAY)
#define RAISES FUNCTION_RAISES
#define PARTIAL (FUNCTION_RAISES | FUNCTION_MAY_GIVE_NULL)

/* clang-format off */
#define TEST_ROW(name, SUBJECT) \
	{ name, TYPE_BOOL, { SUBJECT, T }, RAISES, match_rows, .cannot_raise = pattern_is_valid }
/* clang-format on */

static const struct function rows[] = {
	TEST_ROW("~", T),
	TEST_ROW("~*", T),
	TEST_ROW("!~", T),
	TEST_ROW("!~*", T),
	TEST_ROW("~", TYPE_BPCHAR),
	TEST_ROW("~*", TYPE_BPCHAR),
	TEST_ROW("!~", TYPE_BPCHAR),
	TEST_ROW("!~*", TYPE_BPCHAR),
	TEST_ROW("regexp_like", T),
	{ "regexp_like", TYPE_BOOL, { T, T, T }, RAISES, .scalar = like },
	{ "regexp_count", I, { T, T }, RAISES, .scalar = count },
	{ "regexp_count", I, { T, T, I }, RAISES, .scalar = count },
	{ "regexp_count", I, { T, T, I, T }, RAISES, .scalar = count },
	{ "regexp_instr", I, { T, T }, RAISES, .scalar = instr },
	{ "regexp_instr", I, { T, T, I }, RAISES, .scalar = instr },
	{ "regexp_instr", I, { T, T, I, I }, RAISES, .scalar = instr },
	{ "regexp_instr", I, { T, T, I, I, I }, RAISES, .scalar = instr },
	{ "regexp_instr", I, { T, T, I, I, I, T }, RAISES, .scalar = instr },
	{ "regexp_instr", I, { T, T, I, I, I, T, I }, RAISES, .scalar = instr },
	{ "regexp_substr", T, { T, T }, PARTIAL, .scalar = substr },
	{ "regexp_substr", T, { T, T, I }, PARTIAL, .scalar = substr },
	{ "regexp_substr", T, { T, T, I, I }, PARTIAL, .scalar = substr },
	{ "regexp_substr", T, { T, T, I, I, T }, PARTIAL, .scalar = substr },
	{ "regexp_substr", T, { T, T, I, I, T, I }, PARTIAL, .scalar = substr },
	{ "regexp_replace", T, { T, T, T }, RAISES, .scalar = replace },
	{ "regexp_replace", T, { T, T, T, T }, RAISES, .scalar = replace },
	{ "regexp_replace", T, { T, T, T, I }, RAISES, .scalar = replace },
	{ "regexp_replace", T, { T, T, T, I, I }, RAISES, .scalar = replace },
	{ "regexp_replace", T, { T, T, T, I, I, T }, RAISES, .scalar = replace },
	{ "regexp_match", TEXTS, { T, T }, PARTIAL, .scalar = match },
	{ "regexp_match", TEXTS, { T, T, T }, PARTIAL, .scalar = match },
	{ "regexp_matches", TEXTS, { T, T }, RAISES, .set = &matches },
	{ "regexp_matches", TEXTS, { T, T, T }, RAISES, .set = &matches },
	{ "regexp_split_to_array", TEXTS, { T, T }, RAISES, .scalar = to_array },
	{ "regexp_split_to_array", TEXTS, { T, T, T }, RAISES, .scalar = to_array },
	{ "regexp_split_to_table", T, { T, T }, RAISES, .set = &to_table },
	{ "regexp_split_to_table", T, { T, T, T }, RAISES, .set = &to_table },
	{ "substring", T, { T, T }, PARTIAL, .scalar = substring },
	{ "substring", T, { T, T, T }, PARTIAL, .scalar = substring },
	{ "similar_to_escape", T, { T }, RAISES, .scalar = similar_to_regex },
	{ "similar_to_escape", T, { T, T }, RAISES, .scalar = similar_to_regex },
};

FUNCTION_TABLE(regex_functions, "Regular expressions", rows);
