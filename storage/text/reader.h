/* storage/text/reader.h: what the parts of the text format share. */
#ifndef STORAGE_TEXT_READER_H
#define STORAGE_TEXT_READER_H

#include <pthread.h>

#include "expr/json/scan.h"
#include "storage/text/cell.h"
#include "storage/text/input.h"
#include "storage/text/rows.h"

#define TEXT_MAX_COLUMNS 10000

/* A layout's `native`. */
struct text_file {
	const struct text_options *options;
	struct syntax syntax;
	bool has_spaces; /* after each delimiter, which are not part of the values */
	const char *null_text;
	struct spelling *spellings; /* by column */
	uint64_t first_row;	    /* its offset in the text */
	/* A line break may be quoted, so each unit's start follows from the one before. */
	pthread_mutex_t lock;
	pthread_cond_t progress;
	int *seekers; /* by unit: how many threads are set to find its end */
	uint64_t *starts;
	int start_count;
};

/* The start of a file. */
struct text_sample {
	struct arena *scratch;
	struct splitter splitter;
	size_t rows; /* of data, once they are counted */
};

/* These work out the columns, and all of `text` before its lock.  Errors have no line yet. */
bool csv_detect(struct text_sample *sample, struct arena *arena, struct text_file *text,
		struct file_columns *columns, struct error *err);
bool csv_read_header(struct text_sample *sample, struct arena *arena, struct text_file *text,
		     struct file_columns *columns, struct error *err);
bool jsonl_detect(struct text_sample *sample, struct arena *arena, struct text_file *text,
		  struct file_columns *columns, struct error *err);
/* Fails unless the line is one whole JSON object, but may have visited some members by then. */
bool jsonl_read_object(const char *text, struct span line, json_member_visit *visit, void *context,
		       struct error *err);
/* Finds each column's value in a line.  With `any_case`, a key in another case does if need be. */
bool jsonl_split(const struct file_columns *columns, bool any_case, const char *text,
		 struct span line, struct span *fields, struct error *err);

struct text_reader {
	const struct unit_request *request;
	const struct text_file *text;
	struct input *input;
	char *buffer;
	size_t capacity;
	uint64_t offset; /* of the buffer in the text */
	struct splitter splitter;
	bool is_ascii; /* all of the buffer */
	size_t width, most_rows;
	struct span *fields; /* of the window, row by row */
};

/* A kind of text with rules of its own, which also brings its own read_column. */
struct text_dialect {
	/* As csv_detect. */
	bool (*detect)(struct text_sample *sample, struct arena *arena, struct text_file *text,
		       struct file_columns *columns, struct error *err);
	/* Splits as many rows as the buffer has whole, until `rows` is `most`. */
	bool (*split_rows)(struct text_reader *reader, size_t most, size_t *rows,
			   struct error *err);
};

/* reader.c */
void *text_open_unit(const struct unit_request *request, struct error *err);
bool text_advance(void *state, size_t *size, struct error *err);
/* Puts the line of an offset in the text, and the column if there is one, before an error. */
bool text_blame(struct file *file, const struct text_options *options, uint64_t offset,
		const char *column, struct error *err);
bool text_refuse_encoding(struct error *err);

/* column.c */
bool text_read_column(void *state, int column, const struct window *window, struct arena *arena,
		      struct vector *out, struct error *err);

/* text.c: where a unit lies in the file. */
bool text_unit_range(const struct unit_request *request, uint64_t *first, uint64_t *end,
		     struct error *err);

#endif
