/* storage/text/jsonl.c: JSON Lines, where each line is an object and each key a column. */
#include "storage/text/reader.h"

struct json_column {
	struct evidence evidence;
	bool has_containers;
};

bool jsonl_read_object(const char *text, struct span line, json_member_visit *visit, void *context,
		       struct error *err)
{
	const char *end = text + line.end, *start = json_skip_spaces(text + line.start, end);
	if (!utf8_is_valid(start, (size_t)(end - start)))
		return text_refuse_encoding(err);
	if (start == end || *start != '{' || !memchr(start, '}', (size_t)(end - start))) {
		error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION,
			  "it is not one whole JSON object");
		return error_hint(err, "Write one object on each line, with no array around them.");
	}
	return json_validate_members(start, (size_t)(end - start), visit, context, err);
}

static bool escaped_key_is(struct json key, const char *name)
{
	size_t length = key.length - 2;
	struct buffer plain = { 0 };
	struct error ignored;
	bool same = json_unescape(key.data + 1, length, &plain, &ignored) &&
		    !strcmp(buffer_string(&plain), name);
	buffer_release(&plain);
	return same;
}

/* A quote or a backslash ends what can be compared as it stands. */
static inline bool key_is(struct json key, const char *name)
{
	const char *next = key.data + 1, *wanted = name;
	for (; *next == *wanted && *next != '"' && *next != '\\'; next++)
		wanted++;
	return *next == '\\' ? escaped_key_is(key, name) : *next == '"' && !*wanted;
}

/* Keys mostly come in one order, so the search starts after the last one found. */
static int find_key(const struct file_columns *columns, struct json key, int *next)
{
	for (int tried = 0; tried < columns->count; tried++) {
		int position = *next < columns->count ? *next : 0;
		*next = position + 1;
		if (key_is(key, columns->items[position].name))
			return position;
	}
	return -1;
}

/* A column without a value so far, whose name differs from the key only in letter case. */
static int find_unfilled(const struct file_columns *columns, struct json key,
			 const struct span *fields)
{
	for (int i = 0; i < columns->count; i++) {
		const char *name = columns->items[i].name;
		if (fields[i].start == SPAN_ABSENT && strlen(name) == key.length - 2 &&
		    !strncasecmp(name, key.data + 1, key.length - 2))
			return i;
	}
	return -1;
}

struct line_splitter {
	const struct file_columns *columns;
	bool any_case;
	const char *text;
	struct span *fields;
	int next;
};

static void place_member(void *context, struct json key, struct json value)
{
	struct line_splitter *line = context;
	uint32_t start = (uint32_t)(value.data - line->text);
	int position = find_key(line->columns, key, &line->next);
	if (position < 0 && line->any_case)
		position = find_unfilled(line->columns, key, line->fields);
	if (position >= 0)
		line->fields[position] = (struct span){ start, start + value.length };
}

bool jsonl_split(const struct file_columns *columns, bool any_case, const char *text,
		 struct span line, struct span *fields, struct error *err)
{
	memset(fields, 0xff, sizeof(*fields) * columns->count);
	return jsonl_read_object(text, line, place_member,
				 &(struct line_splitter){ columns, any_case, text, fields }, err);
}

static void observe(struct json_column *column, struct arena *scratch, struct json value)
{
	enum json_kind kind = json_kind(value);
	if (kind == JSON_STRING)
		evidence_add_string(&column->evidence, scratch, value.data + 1, value.length - 2);
	else if (kind >= JSON_ARRAY)
		column->has_containers = true;
	else
		evidence_add(&column->evidence, scratch, value.data, value.length);
}

struct observer {
	struct arena *arena, *scratch;
	struct file_columns *columns;
	struct json_column *seen;
	int next;
	bool has_failed;
	struct error *err;
};

static bool add_key(struct observer *observer, struct json key)
{
	struct value name;
	if (observer->columns->count == TEXT_MAX_COLUMNS)
		return error_set(observer->err, SQLSTATE_TOO_MANY_COLUMNS,
				 "there are more than %d keys", TEXT_MAX_COLUMNS);
	if (!json_to_text(observer->scratch, key, &name, observer->err))
		return false;
	LIST_PUSH(observer->arena, observer->columns,
		  (struct file_column){ text_to_string(observer->arena, &name.text) });
	return true;
}

static void observe_member(void *context, struct json key, struct json value)
{
	struct observer *observer = context;
	int position = find_key(observer->columns, key, &observer->next);
	if (observer->has_failed || (position < 0 && !add_key(observer, key)))
		observer->has_failed = true;
	else
		observe(&observer->seen[position < 0 ? observer->columns->count - 1 : position],
			observer->scratch, value);
}

bool jsonl_detect(struct text_sample *sample, struct arena *arena, struct text_file *text,
		  struct file_columns *columns, struct error *err)
{
	struct json_column *seen =
		ARENA_ARRAY(sample->scratch, struct json_column, TEXT_MAX_COLUMNS);
	struct splitter *splitter = &sample->splitter;
	text->first_row = splitter->next;
	text->null_text = "null";
	for (struct span line; split_row(splitter, &line, 1);) {
		if (row_is_empty(splitter->text, &line, 1))
			continue;
		sample->rows++;
		struct observer observer = { arena, sample->scratch, columns, seen, .err = err };
		if (!jsonl_read_object(splitter->text, line, observe_member, &observer, err) ||
		    observer.has_failed) {
			splitter->next = line.start;
			return false;
		}
	}
	text->spellings = ARENA_ARRAY(arena, struct spelling, columns->count);
	for (int i = 0; i < columns->count; i++) {
		columns->items[i].type = seen[i].has_containers ? type_of(TYPE_JSONB)
								: evidence_type(&seen[i].evidence);
		text->spellings[i] = (struct spelling){ '.', text->options->spelling.order };
	}
	return true;
}
