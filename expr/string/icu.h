/* expr/string/icu.h: what the callers of ICU share. */
#ifndef EXPR_STRING_ICU_H
#define EXPR_STRING_ICU_H

#include <unicode/ustring.h>

#include "expr/string/strings.h"

struct utf16 {
	UChar *units;
	int32_t length;
};

static inline struct utf16 to_utf16(struct arena *arena, struct span text)
{
	UErrorCode status = U_ZERO_ERROR;
	struct utf16 wide = { arena_alloc(arena, (text.length + 1) * sizeof(UChar)) };
	u_strFromUTF8(wide.units, (int32_t)text.length + 1, &wide.length, text.data,
		      (int32_t)text.length, &status);
	return wide;
}

static inline bool icu_check(UErrorCode status, struct error *err)
{
	return U_SUCCESS(status) ||
	       error_set(err, SQLSTATE_INTERNAL_ERROR, "ICU failed: %s", u_errorName(status));
}

#endif
