/* expr/time/parse.h: reads dates, times and intervals in all of PostgreSQL's spellings. */
#ifndef EXPR_TIME_PARSE_H
#define EXPR_TIME_PARSE_H

#include "expr/codec.h"
#include "expr/time/datetime.h"

struct parsed_time {
	int infinity; /* -1 or 1 for the infinities, which have no other part */
	int64_t days;
	int64_t time; /* up to 24:00:00 */
	/* As written, or else the session's; set only for the types with a time zone. */
	int32_t offset;
};

/* For the context's type, which is any of these but interval. */
bool parse_datetime(const struct codec_context *context, const char *data, size_t length,
		    struct parsed_time *out, struct error *err);
/* The common spelling alone: 2001-02-03[ 04:05:06[.7][+08[:30]]].  False for any other. */
bool parse_iso_datetime(const char *data, size_t length, struct parsed_time *out, bool *has_offset);

/* The same from the hour on.  Sets only the time and, if there is one, the offset. */
bool parse_iso_time(const char *data, size_t length, struct parsed_time *out, bool *has_offset);

codec_reader parse_interval;

#endif
