/* connectors/system/values.h: boxes C values for the rows of system tables. */
#ifndef CONNECTORS_SYSTEM_VALUES_H
#define CONNECTORS_SYSTEM_VALUES_H

#include "expr/array/array.h"

static inline struct value as_int(int64_t integer)
{
	return (struct value){ .integer = integer };
}

static inline struct value as_bool(bool truth)
{
	return (struct value){ .boolean = truth };
}

/* Borrows the string, which may be NULL. */
static inline struct value as_text(const char *string)
{
	return string ? (struct value){ .text = text_of(string) } : VALUE_NULL;
}

/* A "char", which is empty for 0. */
static inline struct value as_letter(char letter)
{
	return (struct value){ .text = text_view(&letter, letter != 0) };
}

/* As information_schema calls it. */
static inline struct value as_data_type(struct type type)
{
	return as_text(type_is_array(type) ? "ARRAY" : type_info(type)->sql_name);
}

static inline struct value as_yes_or_no(bool truth)
{
	return as_text(truth ? "YES" : "NO");
}

static inline void array_add_int(struct array_builder *builder, int64_t integer)
{
	array_add(builder, &(struct value){ .integer = integer });
}

/* `lower` is 1, or 0 for an int2vector or oidvector. */
static inline struct value as_array(const struct array_builder *builder, int lower)
{
	struct value array = { 0 };
	struct error too_large;
	array.null = !array_finish_from(builder, lower, &array.text, &too_large);
	return array;
}

#endif
