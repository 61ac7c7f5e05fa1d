/*
 * connectors/elasticsearch/walk.h: reads valid JSON from front to back.  A json_cursor first finds
 * the end of each part, which would pass over a document once for each level above it.
 */
#ifndef CONNECTORS_ELASTICSEARCH_WALK_H
#define CONNECTORS_ELASTICSEARCH_WALK_H

#include "expr/json/scan.h"

/* It rests on a name, a value or a closing bracket.  Zeroed, it is at an end. */
struct walk {
	const char *next, *end;
};

static inline void walk_resume_at(struct walk *walk, const char *place)
{
	walk->next = json_skip_spaces(place, walk->end);
	if (walk->next < walk->end && (*walk->next == ',' || *walk->next == ':'))
		walk->next = json_skip_spaces(walk->next + 1, walk->end);
}

/* False at the end of the array or object. */
static inline bool walk_has_more(const struct walk *walk)
{
	return walk->next != walk->end && *walk->next != '}' && *walk->next != ']';
}

/* The next name or value, whole. */
static inline struct json walk_take(struct walk *walk)
{
	const char *start = walk->next, *stop = json_skip_value(start, walk->end);
	walk_resume_at(walk, stop);
	return (struct json){ start, (uint32_t)(stop - start) };
}

/* Steps into the next value if this bracket opens it, and otherwise over it. */
static inline bool walk_enter(struct walk *walk, char bracket)
{
	bool opens = *walk->next == bracket;
	walk_resume_at(walk, opens ? walk->next + 1 : json_skip_value(walk->next, walk->end));
	return opens;
}

/* Steps out of an array or object that has no more.  Returns the place after its bracket. */
static inline const char *walk_leave(struct walk *walk)
{
	const char *stop = walk->next + 1;
	walk_resume_at(walk, stop);
	return stop;
}

#endif
