/* connectors/hive/text.h: the SerDes whose rows are lines: LazySimple, OpenCSV and JSON. */
#ifndef CONNECTORS_HIVE_TEXT_H
#define CONNECTORS_HIVE_TEXT_H

#include "connectors/hive/serde.h"
#include "storage/text/reader.h"

/* As many as Hive has. */
#define SEPARATOR_LEVELS 24
#define NO_CHARACTER (-1)

/* A layout's options. */
struct text_serde {
	struct text_options base;
	enum serde_kind kind;
	struct LIST(struct text_column {
		const char *name;
		const char *key; /* in a JSON object */
		const struct hive_type *type;
	}) columns;
	char separators[SEPARATOR_LEVELS]; /* between fields, and then at each depth within one */
	int escape, quote;		   /* unsigned characters, or NO_CHARACTER */
	struct text null_text;
	const char *time_formats; /* as value_from_time takes them; or NULL */
	int64_t header_lines, footer_lines;
	bool last_takes_rest, has_short_booleans, has_plain_binary, ignores_malformed;
};

/* Some text of a line; with NULL data if the line does not have it. */
struct piece {
	const char *data;
	size_t length;
};

/* text.c.  The format's options are a struct serde. */
void text_serde_format(struct format *out);

/* text_settings.c */
bool text_serde_uses(struct bytes parameter);
/* It borrows nothing. */
struct text_serde *text_serde_new(struct arena *arena, const struct serde *serde,
				  struct error *err);

/* fields.c.  Takes what comes before the next separator that is not escaped, or else all. */
struct piece piece_cut(const struct text_serde *serde, struct piece *rest, int level);
struct piece piece_unescape(const struct text_serde *serde, struct arena *arena,
			    struct piece piece);
/* Takes OpenCSV's next field.  With an arena, it gives its contents in place of its text. */
struct piece piece_cut_csv(const struct text_serde *serde, struct arena *arena, const char *line,
			   struct piece *rest);

/* values.c */
struct value_reader {
	const struct text_serde *serde;
	struct arena *arena;
	bool is_ascii; /* all the text is known to be */
	struct error *err;
};

/* With no escapes or marks for NULL.  What spells no value of the type is NULL, as in Hive. */
bool hive_read_plain(const struct value_reader *reader, const struct hive_type *type,
		     struct piece piece, struct value *out);

/* nested.c.  A whole field of any type, in delimited text or in JSON. */
bool hive_read_field(const struct value_reader *reader, const struct hive_type *type,
		     struct piece piece, struct value *out);
/* True if a JSON key is this name in any letter case, or Hive's own name for the position. */
bool hive_key_matches(struct piece key, const char *name, int position);

#endif
