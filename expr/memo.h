/* expr/memo.h: what a kernel made of a text argument, kept for as long as the text repeats. */
#ifndef EXPR_MEMO_H
#define EXPR_MEMO_H

#include "expr/function.h"

struct text_memo {
	const void *meaning; /* the kernel's; NULL whenever the text is new */
	const char *string;  /* the text, with a terminator */
	struct arena arena;  /* for the meaning; emptied when the text changes */
	struct text text;
};

/* Uses the call's state. */
struct text_memo *text_memo_of(struct call *call, const struct text *text);

#endif
