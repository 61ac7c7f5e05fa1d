/* connectors/common/type_note.c: a note is PG_, pg_type's name in capitals, and any arguments. */
#include "connectors/common/type_note.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "PG_"

static bool has_length(struct type type)
{
	return type.id == TYPE_VARCHAR || type.id == TYPE_BPCHAR;
}

const char *type_note(struct arena *arena, struct type type)
{
	char *name = arena_printf(arena, PREFIX "%s", type_info(type)->name);
	for (char *c = name; *c; c++)
		*c = (char)toupper((unsigned char)*c);
	if (type.modifier < 0)
		return name;
	if (type.id == TYPE_NUMERIC)
		return arena_printf(arena, "%s(%d,%d)", name, type_precision(type),
				    type_scale(type));
	return arena_printf(arena, "%s(%d)", name,
			    has_length(type) ? type_length(type) : type.modifier);
}

/* -1 if the type takes no such arguments.  An interval's one is the modifier itself. */
static int32_t modifier_of(struct type type, const char *arguments)
{
	char *end;
	long first = strtol(arguments, &end, 10);
	long second = *end == ',' ? strtol(end + 1, NULL, 10) : 0;
	if (type.id == TYPE_NUMERIC)
		return first >= 1 && first <= 1000 && second >= -1000 && second <= 1000
			       ? type_numeric((int)first, (int)second).modifier
			       : -1;
	if (has_length(type))
		return first >= 1 && first <= INT32_MAX / 2 ? type_varchar((int)first).modifier
							    : -1;
	long most = type.id == TYPE_INTERVAL	       ? INT32_MAX
		    : type_info(type)->category == 'D' ? 6
						       : -1;
	return first >= 0 && first <= most ? (int32_t)first : -1;
}

struct type type_from_note(const char *note)
{
	if (!note || strncmp(note, PREFIX, strlen(PREFIX)) != 0)
		return type_of(TYPE_NONE);
	struct arena arena = { 0 };
	const char *start = note + strlen(PREFIX);
	size_t length = strcspn(start, "(");
	char *name = arena_strndup(&arena, start, length);
	for (char *c = name; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	struct type type = type_from_name(name);
	if (type.id && start[length])
		type.modifier = modifier_of(type, start + length + 1);
	bool is_note = type.id && !strcmp(type_note(&arena, type), note);
	arena_release(&arena);
	return is_note ? type : type_of(TYPE_NONE);
}
