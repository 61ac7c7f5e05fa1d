/* storage/parquet/write_dictionary.c: numbers a chunk's distinct values as they first appear. */
#include "core/hash.h"
#include "storage/parquet/writing.h"

/* So many values at the start, nearly all distinct, mean that the rest are not worth a look. */
#define TRIAL 4096
#define TRIAL_REPEATS 32

/* The slot that has the value's code plus one, or is 0 and is where that belongs. */
static inline uint32_t *find_slot(uint32_t *slots, size_t mask, const struct chunk_values *distinct,
				  const struct chunk_values *values, size_t i)
{
	size_t at;
	if (values->words) {
		int64_t word = values->words[i];
		at = hash_word((uint64_t)word) & mask;
		while (slots[at] && distinct->words[slots[at] - 1] != word)
			at = (at + 1) & mask;
	} else {
		const struct text *text = &values->texts[i];
		at = hash_text(text) & mask;
		while (slots[at] && !text_equal(&distinct->texts[slots[at] - 1], text))
			at = (at + 1) & mask;
	}
	return &slots[at];
}

bool dictionary_build(struct arena *arena, const struct chunk_values *values, size_t most,
		      struct dictionary *out)
{
	size_t mask = ((size_t)2 << bit_width(most)) - 1;
	uint32_t *slots = ARENA_ARRAY(arena, uint32_t, mask + 1);
	uint32_t *codes = arena_alloc(arena, values->count * sizeof(*codes));
	struct chunk_values distinct = { 0 };
	if (values->words)
		distinct.words = arena_alloc(arena, most * sizeof(*distinct.words));
	else
		distinct.texts = arena_alloc(arena, most * sizeof(*distinct.texts));
	for (size_t i = 0; i < values->count; i++) {
		uint32_t *slot = find_slot(slots, mask, &distinct, values, i);
		if (UNLIKELY(!*slot)) {
			if (distinct.count == most ||
			    (distinct.count == TRIAL && i < TRIAL + TRIAL_REPEATS))
				return false;
			if (values->words)
				distinct.words[distinct.count] = values->words[i];
			else
				distinct.texts[distinct.count] = values->texts[i];
			*slot = (uint32_t)++distinct.count;
		}
		codes[i] = *slot - 1;
	}
	*out = (struct dictionary){ distinct, codes };
	return true;
}
