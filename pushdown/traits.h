/*
 * pushdown/traits.h: the ways in which an SQL source's column differs from the PostgreSQL type
 * that it reads as.  A connector puts them in table_column.traits; for text, it also points
 * table_column.native at the name of the collation, as a string.  Zero means no difference.
 * If a table's own `native` is set, it is the table's name in the source's SQL.
 */
#ifndef PUSHDOWN_TRAITS_H
#define PUSHDOWN_TRAITS_H

enum column_trait {
	/* Text does not sort by its UTF-8 bytes: any collation but C, POSIX or BINARY. */
	COLUMN_OTHER_ORDER = 1 << 0,
	/* Texts that differ in case or accents may be equal: _ci, NOCASE, nondeterministic. */
	COLUMN_IGNORES_CASE = 1 << 1,
	/* Trailing spaces do not count: PAD SPACE, RTRIM. */
	COLUMN_IGNORES_SPACES = 1 << 2,
	/* All three, for a collation of which nothing is known. */
	COLUMN_ANY_COLLATION = COLUMN_OTHER_ORDER | COLUMN_IGNORES_CASE | COLUMN_IGNORES_SPACES,
	/* Text is not stored as full UTF-8: latin1, utf8mb3, a UTF-16 database. */
	COLUMN_OTHER_CHARSET = 1 << 3,
	/* A value may be longer than the 1,024 bytes that MySQL sorts by. */
	COLUMN_LONG = 1 << 4,
	/* PostgreSQL's char(n). */
	COLUMN_PADDED = 1 << 5,
	/* Must be cast to the type that it reads as: an enum, a set, citext, MySQL's TIME. */
	COLUMN_CAST = 1 << 6,
	/* Has no counterpart here, and reads as the text that the source prints for it. */
	COLUMN_OPAQUE = 1 << 7,
	/* May hold dates whose year, month or day is zero.  The driver reads those as NULL. */
	COLUMN_ZERO_DATES = 1 << 8,
	COLUMN_UNSIGNED = 1 << 9,
	/* A number in disguise, which adding zero reveals: BIT, YEAR. */
	COLUMN_CODED_NUMBER = 1 << 10,
	/*
	 * May hold a value of another type, which the driver must get to see: in SQLite, a column
	 * whose affinity suits its type, unless it is the rowid or the table is STRICT.
	 */
	COLUMN_LOOSE = 1 << 11,
	/*
	 * Only the driver can make sense of it, so the source may only send it and test it for
	 * NULL: SQLite's dates, decimals and booleans; MySQL's FLOAT(m,d).
	 */
	COLUMN_READ_ONLY = 1 << 12,
	/* A decimal with zeros added at its end.  Its `native` is how many decimals always stay. */
	COLUMN_ZERO_FILLED = 1 << 13,
	/* This bit and those above it are the connector's own. */
	COLUMN_PRIVATE = 1 << 16,
};

#endif
