/* expr/memo.c: what a kernel made of a text argument, kept for as long as the text repeats. */
#include "expr/memo.h"

static void release_memo(void *memo)
{
	arena_release(&((struct text_memo *)memo)->arena);
}

struct text_memo *text_memo_of(struct call *call, const struct text *text)
{
	struct text_memo *memo = *call->state;
	if (!memo) {
		memo = *call->state = ARENA_NEW(call->state_arena, struct text_memo);
		arena_init(&memo->arena, call->state_arena->budget);
		arena_defer(call->state_arena, release_memo, memo);
	}
	if (!memo->meaning || !text_equal(&memo->text, text)) {
		arena_reset(&memo->arena);
		memo->string = text_to_string(&memo->arena, text);
		memo->text = text_view(memo->string, text->length);
		memo->meaning = NULL;
	}
	return memo;
}
