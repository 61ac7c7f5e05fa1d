/* core/type.h: SQL types, and how their values lie in memory. */
#ifndef CORE_TYPE_H
#define CORE_TYPE_H

#include "core/arena.h"

enum type_id {
	TYPE_NONE,    /* ends a list of types */
	TYPE_UNKNOWN, /* a quoted literal, NULL or parameter that has no type yet; held as text */
	TYPE_BOOL,
	TYPE_INT2,
	TYPE_INT4,
	TYPE_INT8,
	TYPE_FLOAT4, /* held as the double of the same value */
	TYPE_FLOAT8,
	TYPE_NUMERIC,
	TYPE_TEXT,
	TYPE_VARCHAR,
	TYPE_BPCHAR, /* only from casts: a source's char(n) reads as text */
	TYPE_NAME,
	TYPE_CHAR, /* PostgreSQL's one-byte "char"; held as text */
	TYPE_BYTEA,
	TYPE_DATE,	  /* days from 2000-01-01; INT32_MIN and INT32_MAX are the infinities */
	TYPE_TIME,	  /* microseconds from midnight */
	TYPE_TIMETZ,	  /* packed */
	TYPE_TIMESTAMP,	  /* microseconds from 2000-01-01; INT64_MIN and INT64_MAX likewise */
	TYPE_TIMESTAMPTZ, /* the same, in UTC */
	TYPE_INTERVAL,
	TYPE_UUID,     /* its 16 bytes */
	TYPE_JSON,     /* its text */
	TYPE_JSONB,    /* packed */
	TYPE_JSONPATH, /* its text */
	TYPE_RECORD,   /* packed */
	TYPE_VOID,
	TYPE_OID,
	TYPE_XID,
	TYPE_REGCLASS,
	TYPE_REGTYPE,
	TYPE_REGPROC,
	TYPE_REGNAMESPACE,
	TYPE_REGROLE,
	TYPE_INT2VECTOR, /* packed as an array that counts from 0 */
	TYPE_OIDVECTOR,	 /* likewise */
	TYPE_NODE_TREE,	 /* pg_node_tree; held as text */
	/* These appear only in the signatures of functions, with PostgreSQL's meanings. */
	TYPE_ANY,
	TYPE_ANYELEMENT,
	TYPE_ANYNONARRAY,
	TYPE_ANYARRAY,
	TYPE_ANYCOMPATIBLE,
	TYPE_ANYCOMPATIBLEARRAY,
	TYPE_COUNT,
	/* Added to an element's id.  Arrays of any number of dimensions are packed. */
	TYPE_ARRAY = 0x40,
};

/* "Packed" values are byte strings in LAYOUT_TEXT that only their own module in expr/ reads. */
enum layout {
	LAYOUT_BOOL,	 /* uint8_t, 0 or 1 */
	LAYOUT_INT,	 /* int64_t: every integer, date and time; a numeric's narrow form */
	LAYOUT_FLOAT,	 /* double */
	LAYOUT_TEXT,	 /* struct text */
	LAYOUT_INTERVAL, /* struct interval */
	LAYOUT_WIDE,	 /* int128: a numeric's wide form */
	LAYOUT_NUMERIC,	 /* struct numeric: a numeric's general form */
};

struct type {
	uint8_t id;			  /* enum type_id */
	int32_t modifier;		  /* PostgreSQL's typmod; -1 if none */
	const struct record_shape *shape; /* a record's fields, where they are known */
};

struct record_shape {
	int count;
	const char **names;
	struct type *types;
};

/* What pg_type says of a type. */
struct type_info {
	const char *name;     /* int4 */
	const char *sql_name; /* integer */
	uint32_t oid;
	uint32_t array_oid;
	int16_t length; /* on the wire; -1 if it varies */
	char category;
	bool preferred;
	enum layout layout;
};

static inline struct type type_of(int id)
{
	return (struct type){ .id = (uint8_t)id, .modifier = -1 };
}

static inline bool type_is_array(struct type type)
{
	return type.id & TYPE_ARRAY;
}

static inline struct type type_element(struct type array)
{
	array.id &= (uint8_t)~TYPE_ARRAY;
	return array;
}

static inline struct type type_array(struct type element)
{
	element.id |= TYPE_ARRAY;
	return element;
}

static inline bool type_is_integer(struct type type)
{
	return type.id >= TYPE_INT2 && type.id <= TYPE_INT8;
}

static inline bool type_is_float(struct type type)
{
	return type.id == TYPE_FLOAT4 || type.id == TYPE_FLOAT8;
}

/* Text that compares byte by byte. */
static inline bool type_is_text(struct type type)
{
	return type.id == TYPE_TEXT || type.id == TYPE_VARCHAR || type.id == TYPE_NAME;
}

static inline bool type_equal(struct type a, struct type b)
{
	return a.id == b.id && a.modifier == b.modifier;
}

static inline size_t layout_size(enum layout layout)
{
	static const uint8_t sizes[] = {
		[LAYOUT_BOOL] = 1,     [LAYOUT_INT] = 8,       [LAYOUT_FLOAT] = 8,
		[LAYOUT_TEXT] = 16,    [LAYOUT_INTERVAL] = 16, [LAYOUT_WIDE] = 16,
		[LAYOUT_NUMERIC] = 32,
	};
	return sizes[layout];
}

/* For an array, the facts of its element. */
const struct type_info *type_info(struct type type);
/* For numeric, LAYOUT_INT: the form that a new vector starts in. */
enum layout type_layout(struct type type);
uint32_t type_oid(struct type type);
/* These two give TYPE_NONE if there is no such type.  The name is pg_type's: int4, _text. */
struct type type_from_oid(uint32_t oid);
struct type type_from_name(const char *name);
/* As format_type() spells it: "character varying(20)[]". */
const char *type_format(struct arena *arena, struct type type);

struct type type_numeric(int precision, int scale);
struct type type_varchar(int length);
/* These read a modifier, so the type must have one. */
int type_precision(struct type numeric);
int type_scale(struct type numeric);
int type_length(struct type varchar);

/*
 * True if values that are equal have equal bytes or a layout that knows how to compare them.
 * The rest (bpchar, timetz, jsonb, arrays, records) go through expr/key.h first.
 */
bool type_compares_plainly(struct type type);

#endif
