/* storage/text/text.h: the settings of text_format, which reads CSV, JSON Lines and Hive's text. */
#ifndef STORAGE_TEXT_TEXT_H
#define STORAGE_TEXT_TEXT_H

#include "catalog/properties.h"
#include "storage/format.h"

/* Catalog keys that errors point to. */
#define TEXT_TYPES_KEY "files.column-types"
#define TEXT_DATE_ORDER_KEY "files.date-order"
#define TEXT_DECIMAL_KEY "files.decimal-separator"
#define TEXT_DELIMITER_KEY "files.delimiter"
#define TEXT_ENCODING_KEY "files.encoding"
#define TEXT_HEADER_KEY "files.header"
#define TEXT_NULL_KEY "files.null-text"
#define TEXT_SAMPLE_KEY "files.sample-size"
#define TEXT_SHORT_ROWS_KEY "files.pad-short-rows"

#define TEXT_MAX_ROW_SIZE (64 << 20)
/* An exact file has one of these, and quotes the names in its header that hold any. */
#define EXACT_DELIMITERS ",;|\t"
#define HIVE_DELIMITER '\001'

enum header_use { HEADER_DETECT, HEADER_PRESENT, HEADER_ABSENT };
enum day_order { DAY_UNSETTLED, DAY_FIRST, MONTH_FIRST };

/* How a column spells what can be spelled in two ways. */
struct spelling {
	char point; /* '.' or ','; 0 if that is not settled */
	enum day_order order;
};

/* Zeroed members are worked out from the start of each file.  They outlive the layouts. */
struct text_options {
	struct format_options base;
	bool is_json;
	/* CSV as COPY writes it, with a header: nothing is inferred, and every line is a row. */
	bool is_exact;
	char delimiter;
	bool expects_tabs; /* as its name says; without a `delimiter`, the rows may say otherwise */
	enum header_use header;
	struct spelling spelling;
	const char *encoding;  /* as iconv names it; NULL for UTF-8 */
	const char *null_text; /* stands for NULL, as an empty field does */
	bool pads_short_rows;
	size_t sample_size;
	const struct text_dialect *dialect; /* optional: see reader.h */
};

/* Sets the members that have one of the keys above.  The properties have been checked. */
bool text_options_read(struct arena *arena, const struct properties *properties,
		       struct text_options *out, struct error *err);
/* Of a file that text_format has laid out. */
char text_delimiter(const struct file_layout *layout);
/* The length of the byte order mark that UTF-8 text begins with; or 0. */
static inline size_t text_mark_size(const char *text, size_t size)
{
	return size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
}

/* The length of a name's ending that stands for a compression, such as ".gz"; or 0. */
size_t text_compression_suffix(const char *name);

#endif
