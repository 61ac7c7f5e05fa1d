/*
 * storage/format.h: how a scan reads any format.  A file is a list of units (row groups, stripes,
 * stretches of text) that can be read at the same time.  A unit is read in windows of rows, and
 * each column of a window only if it is asked for, and only for the rows that are still wanted.
 */
#ifndef STORAGE_FORMAT_H
#define STORAGE_FORMAT_H

#include "storage/file.h"
#include "storage/zone.h"

#define ROWS_UNKNOWN INT64_MAX

struct file_column {
	const char *name;
	struct type type; /* TYPE_UNKNOWN if the file has only NULLs to go by */
};

struct file_columns LIST(struct file_column);

struct file_unit {
	int64_t rows;
	const struct zone *zones; /* one for each column, or NULL */
};

/* What a file says of itself.  Threads share it. */
struct file_layout {
	struct file_columns columns;
	struct LIST(struct file_unit) units;
	double rows; /* an estimate for text */
	void *native;
};

/* The same settings give the same layout and values. */
struct format_options {
	const char *key;	 /* differs whenever the settings do */
	const char *writer_zone; /* of Parquet's INT96, if the file names none; NULL for UTC */
	bool has_checked_text;	 /* we wrote the files, and their checksums vouch for the UTF-8 */
};

/* One step into a nested value.  With neither a key nor an element, it is not known. */
struct member_step {
	const char *key;
	int element; /* from 0; else negative */
};

struct member_path LIST(struct member_step);

/* A column that a scan needs. */
struct wanted_column {
	int position;	  /* in the file; -1 if it is not there, and will not be asked for */
	struct type type; /* the file's own, unless the format is untyped */
	bool is_declared; /* somebody chose the type; it was not inferred */
	int member; /* if not 0, only this field of it is wanted, as find_member numbers them */
	struct int_list elements; /* the place to take in each list on the way to that */
};

struct unit_request {
	struct file *file;
	const struct file_layout *layout;
	int unit;
	const struct wanted_column *columns;
	int column_count;
	struct arena *arena; /* the reader lives there, and ends with it */
	struct interrupt *interrupt;
};

/* Some rows of a unit. */
struct window {
	int64_t first;
	size_t size;
	/* Those wanted, ascending from 0; NULL for all.  A vector may borrow it. */
	const uint32_t *rows;
	size_t count;
};

struct format {
	const char *name;
	bool untyped; /* its values are text, which can be read as any type */
	bool (*read_layout)(struct file *file, const struct format_options *options,
			    struct arena *arena, struct file_layout *out, struct error *err);
	/*
	 * Optional, before the layout is shared.  Reads a column as a type of the same form: bytes
	 * as text, or an instant as a timestamp in UTC.
	 */
	void (*relabel)(struct file_layout *layout, int position, struct type type);
	/*
	 * Optional.  Sets `member` and `type`, if the path leads from the column through structs
	 * and lists to a plain field.  That then reads as a column does, with NULL where it is
	 * missing.
	 */
	bool (*find_member)(const struct file_layout *layout, const struct member_path *path,
			    struct wanted_column *wanted);
	/*
	 * Optional.  Into how many stretches of rows a unit can be cut, for readers of these
	 * columns that work side by side and repeat little of each other's work.
	 */
	int (*count_pieces)(const struct file_layout *layout, int unit,
			    const struct wanted_column *columns, int count);
	/* The request outlives the reader. */
	void *(*open_unit)(const struct unit_request *request, struct error *err);
	/* Optional.  Narrows the ranges by what the file has on parts of one wanted column. */
	bool (*prune)(void *reader, int column, const struct zone_filter *filter,
		      struct row_ranges *ranges, struct error *err);
	/* Optional.  Adds the parts of the file that hold one wanted column. */
	void (*locate)(void *reader, int column, struct byte_ranges *out);
	/* For units of ROWS_UNKNOWN: moves on by at most `size` rows, and says how many. */
	bool (*advance)(void *reader, size_t *size, struct error *err);
	/*
	 * A vector of the window's `count` rows that lasts as long as `arena`.  Windows have at
	 * most BATCH_ROWS rows and ascend.  An indexed vector has the unit's one dictionary.
	 */
	bool (*read_column)(void *reader, int column, const struct window *window,
			    struct arena *arena, struct vector *out, struct error *err);
};

extern const struct format parquet_format, orc_format, text_format;

static inline size_t window_row(const struct window *window, size_t i)
{
	return window->rows ? window->rows[i] : i;
}

#endif
