/* storage/text/options.c: reads the keys that say how delimited text is written. */
#include <strings.h>

#include "storage/text/text.h"

#define MIN_SAMPLE (1 << 10)
#define MAX_SAMPLE (512 << 20)

static const char *copy_text(struct arena *arena, const struct properties *properties,
			     const char *key)
{
	const char *text = properties_text(properties, key);
	return text && *text ? arena_strdup(arena, text) : NULL;
}

/* 1 or 2 for the value that the key has, and 0 if it has none. */
static bool read_choice(const struct properties *properties, const char *key, const char *first,
			const char *second, int *out, struct error *err)
{
	const char *text = properties_text(properties, key);
	*out = !text ? 0 : !strcasecmp(text, first) ? 1 : 2;
	return *out < 2 || !strcasecmp(text, second) ||
	       properties_error(properties, key, err, "\"%s\" must be \"%s\" or \"%s\"", key, first,
				second);
}

static bool read_delimiter(const struct properties *properties, char *out, struct error *err)
{
	const char *text = properties_text(properties, TEXT_DELIMITER_KEY);
	if (!text)
		return true;
	if (!strcasecmp(text, "tab"))
		text = "\t";
	*out = *text;
	return (strlen(text) == 1 && !strchr("\"\r\n", *text)) ||
	       properties_error(properties, TEXT_DELIMITER_KEY, err,
				"\"" TEXT_DELIMITER_KEY "\" must be one character, or \"tab\"");
}

bool text_options_read(struct arena *arena, const struct properties *properties,
		       struct text_options *out, struct error *err)
{
	int point, order;
	if (!read_choice(properties, TEXT_DECIMAL_KEY, ".", ",", &point, err) ||
	    !read_choice(properties, TEXT_DATE_ORDER_KEY, "dmy", "mdy", &order, err) ||
	    !read_delimiter(properties, &out->delimiter, err))
		return false;
	out->spelling = (struct spelling){ "\0.,"[point], (enum day_order)order };
	if (properties_has(properties, TEXT_HEADER_KEY))
		out->header = properties_bool(properties, TEXT_HEADER_KEY) ? HEADER_PRESENT
									   : HEADER_ABSENT;
	out->encoding = copy_text(arena, properties, TEXT_ENCODING_KEY);
	if (out->encoding &&
	    (!strcasecmp(out->encoding, "UTF-8") || !strcasecmp(out->encoding, "UTF8")))
		out->encoding = NULL;
	out->null_text = copy_text(arena, properties, TEXT_NULL_KEY);
	out->pads_short_rows = properties_bool(properties, TEXT_SHORT_ROWS_KEY);
	out->sample_size = (size_t)properties_number(properties, TEXT_SAMPLE_KEY);
	return (out->sample_size >= MIN_SAMPLE && out->sample_size <= MAX_SAMPLE) ||
	       properties_error(properties, TEXT_SAMPLE_KEY, err,
				"\"" TEXT_SAMPLE_KEY "\" must be from 1kB to 512MB");
}
