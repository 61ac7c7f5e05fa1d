/* expr/array/elements.h: compares the elements of arrays, whatever their type. */
#ifndef EXPR_ARRAY_ELEMENTS_H
#define EXPR_ARRAY_ELEMENTS_H

#include "expr/array/array.h"

#define MOST_SCANS 32 /* with more elements on both sides, sorting one side pays */

/* An array's elements other than NULL, in ascending order. */
struct sorted_elements {
	struct type type;
	struct value *values;
	size_t count;
	bool has_null;
};

/* Fails for a type that has no equality. */
bool element_type_check(struct arena *arena, struct type type, struct error *err);
/* Neither is NULL. */
int element_compare(struct arena *scratch, struct type type, const struct value *a,
		    const struct value *b);

/* The position, from `first` on, of an equal element, or else the count.  NULL matches NULL. */
int element_find(struct arena *scratch, const struct array *array, int first,
		 const struct value *value);
struct sorted_elements elements_sort(struct arena *arena, const struct array *array);
/* The value is not NULL. */
bool elements_contain(struct arena *scratch, const struct sorted_elements *elements,
		      const struct value *value);

#endif
