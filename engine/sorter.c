/*
 * engine/sorter.c: a radix sort of entries (engine/sort_code.h).  Rows that tie on one word are
 * sorted again by the next.  A large input is first dealt, by the top bits of its first word, into
 * buckets that fit the processor's cache, and each of those is then a task of its own.
 */
#include "engine/sorter.h"

#define INSERTION_LIMIT 24
#define MAX_DIGIT_BITS 11
#define PREFIX_BITS 16
#define PREFIXES (1 << PREFIX_BITS)
#define MIN_DEALT_ROWS (1 << 17)
#define BUCKET_ROWS 16384
#define MAX_BUCKETS 1024

enum step { STEP_COUNT, STEP_DEAL, STEP_SORT };

struct sorter {
	struct arena *arena;
	struct sort_code code;
	struct code_word first_word;
	size_t count;
	uint64_t *entries;
	uint32_t *rows;
	size_t chunks; /* the input is counted and dealt in this many parts */
	/* For each chunk: its rows with each prefix, and then its next place in each bucket. */
	uint32_t (*counts)[PREFIXES];
	size_t buckets;
	uint16_t *bucket_of; /* by prefix */
	uint32_t *starts;    /* of each bucket, and the end */
};

static void insertion_sort(uint64_t *entries, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		uint64_t entry = entries[i];
		size_t at = i;
		for (; at && entries[at - 1] > entry; at--)
			entries[at] = entries[at - 1];
		entries[at] = entry;
	}
}

/* Sorts by the highest bits that differ, down to runs that an insertion sort will mend. */
static void radix_sort(uint64_t *entries, uint64_t *spare, size_t count)
{
	uint64_t differing = 0;
	bool sorted = true;
	for (size_t i = 1; i < count; i++) {
		differing |= entries[i] ^ entries[0];
		sorted &= entries[i - 1] < entries[i];
	}
	if (sorted)
		return;
	int top = 64 - __builtin_clzll(differing);
	int wanted = 64 - __builtin_clzll(count);
	int bits = MIN(top, wanted <= MAX_DIGIT_BITS ? wanted : MIN(wanted - 6, MAX_DIGIT_BITS));
	int shift = top - bits;
	uint32_t digits = 1U << bits, next[1 << MAX_DIGIT_BITS], total = 0, largest = 0;
	memset(next, 0, digits * sizeof(*next));
	for (size_t i = 0; i < count; i++)
		next[entries[i] >> shift & (digits - 1)]++;
	for (uint32_t digit = 0; digit < digits; digit++) {
		uint32_t size = next[digit];
		largest = MAX(largest, size);
		next[digit] = total;
		total += size;
	}
	for (size_t i = 0; i < count; i++)
		spare[next[entries[i] >> shift & (digits - 1)]++] = entries[i];
	memcpy(entries, spare, count * sizeof(*entries));
	if (largest <= INSERTION_LIMIT)
		return;
	for (uint32_t digit = 0, start = 0; digit < digits; start = next[digit++])
		if (next[digit] - start > INSERTION_LIMIT)
			radix_sort(entries + start, spare, next[digit] - start);
}

static void sort_entries(uint64_t *entries, uint64_t *spare, size_t count)
{
	if (count > INSERTION_LIMIT)
		radix_sort(entries, spare, count);
	insertion_sort(entries, count);
}

/* Moves tied entries on to their next word.  False if they have none. */
static bool advance(const struct sort_code *code, struct code_place *place, uint64_t *entries,
		    size_t count)
{
	struct code_word word;
	sort_code_plan(code, *place, entries, count, &word);
	sort_code_fill(code, &word, entries, count);
	*place = word.next;
	return word.count;
}

static size_t end_of_ties(const struct sort_code *code, const uint64_t *entries, size_t start,
			  size_t count)
{
	size_t end = start + 1;
	while (end < count && sort_code_ties(code, entries[start], entries[end]))
		end++;
	return end;
}

/*
 * Sorts entries by the word that they hold and all that follow from `place` on.  It recurses on
 * every run of ties but one that holds most rows, so long keys cannot make it deep.
 */
static void sort_fully(const struct sort_code *code, struct code_place place, uint64_t *entries,
		       uint64_t *spare, size_t count)
{
	for (;;) {
		sort_entries(entries, spare, count);
		if (place.field == code->fields.count)
			return;
		size_t most_start = 0, most_count = 0,
		       fetched = count > CODE_PREFETCH_ROWS ? 0 : count;
		for (size_t start = 0, end; start < count; start = end) {
			end = end_of_ties(code, entries, start, count);
			struct code_place next = place;
			size_t ties = end - start;
			if (ties < 2)
				continue;
			for (size_t more; fetched < end && ties <= BUCKET_ROWS; fetched += more) {
				fetched = MAX(fetched, start);
				more = MIN(count - fetched, CODE_PREFETCH_ROWS);
				sort_code_prefetch(code, place, entries + fetched, more);
			}
			if (ties > count / 2) {
				most_start = start;
				most_count = ties;
			} else if (advance(code, &next, entries + start, ties)) {
				sort_fully(code, next, entries + start, spare, ties);
			}
		}
		entries += most_start;
		count = most_count;
		if (!count || !advance(code, &place, entries, count))
			return;
	}
}

static void make_entries(const struct sorter *sorter, size_t first, size_t count, uint64_t *entries)
{
	for (size_t i = 0; i < count; i++)
		entries[i] = first + i;
	sort_code_fill(&sorter->code, &sorter->first_word, entries, count);
}

static bool sort_bucket(struct sorter *sorter, size_t first, size_t count, struct arena *scratch,
			struct error *err)
{
	struct arena_mark mark = arena_mark(scratch);
	uint64_t *entries = sorter->entries + first;
	uint64_t *spare = arena_try_alloc(scratch, count * sizeof(*spare), err);
	if (!spare)
		return false;
	sort_fully(&sorter->code, sorter->first_word.next, entries, spare, count);
	for (size_t i = 0; i < count; i++)
		sorter->rows[first + i] = sort_code_row(&sorter->code, entries[i]);
	arena_rewind(scratch, mark);
	return true;
}

/* Making a chunk's entries twice costs less than the memory to keep them would. */
static void count_or_deal(struct sorter *sorter, size_t chunk, enum step step)
{
	uint32_t *counts = sorter->counts[chunk];
	uint64_t entries[BATCH_ROWS], *dealt = sorter->entries;
	const uint16_t *bucket_of = sorter->bucket_of;
	size_t end = sorter->count * (chunk + 1) / sorter->chunks;
	for (size_t first = sorter->count * chunk / sorter->chunks; first < end;
	     first += BATCH_ROWS) {
		size_t count = MIN(end - first, BATCH_ROWS);
		make_entries(sorter, first, count, entries);
		if (step == STEP_COUNT)
			for (size_t i = 0; i < count; i++)
				counts[entries[i] >> (64 - PREFIX_BITS)]++;
		else
			for (size_t i = 0; i < count; i++)
				dealt[counts[bucket_of[entries[i] >> (64 - PREFIX_BITS)]]++] =
					entries[i];
	}
}

/* Joins neighbouring prefixes into buckets of about one size, and returns their number. */
static size_t plan_buckets(struct sorter *sorter)
{
	size_t target = MAX(BUCKET_ROWS, sorter->count / MAX_BUCKETS + 1), bucket = 0, filled = 0;
	sorter->bucket_of = arena_alloc(sorter->arena, PREFIXES * sizeof(uint16_t));
	sorter->starts = ARENA_ARRAY(sorter->arena, uint32_t, MAX_BUCKETS + 2);
	for (size_t prefix = 0; prefix < PREFIXES; prefix++) {
		if (filled >= target) {
			bucket++;
			filled = 0;
		}
		sorter->bucket_of[prefix] = (uint16_t)bucket;
		/* A bucket's number is never above its prefixes, so their counts can be its. */
		for (size_t chunk = 0; chunk < sorter->chunks; chunk++) {
			uint32_t *counts = sorter->counts[chunk], rows = counts[prefix];
			counts[prefix] = 0;
			counts[bucket] += rows;
			filled += rows;
		}
	}
	uint32_t total = 0;
	for (size_t b = 0; b <= bucket; b++) {
		for (size_t chunk = 0; chunk < sorter->chunks; chunk++) {
			uint32_t rows = sorter->counts[chunk][b];
			sorter->counts[chunk][b] = total;
			total += rows;
		}
		sorter->starts[b + 1] = total;
	}
	return bucket + 1;
}

static void free_entries(void *resource)
{
	struct sorter *sorter = resource;
	if (sorter->entries)
		budget_free(sorter->arena->budget, sorter->entries,
			    sorter->count * sizeof(uint64_t));
	sorter->entries = NULL;
}

struct sorter *sorter_new(struct arena *arena, const struct sort_column *columns, int width,
			  size_t count, int workers, struct error *err)
{
	struct sorter *sorter = ARENA_NEW(arena, struct sorter);
	sorter->arena = arena;
	sorter->count = count;
	sorter->chunks = MIN(2 * (size_t)workers, count / MIN_DEALT_ROWS);
	sorter->rows = arena_try_alloc(arena, count * sizeof(uint32_t), err);
	if (!sorter->rows || !sort_code_init(&sorter->code, arena, columns, width, count, err))
		return NULL;
	sort_code_plan(&sorter->code, (struct code_place){ 0 }, NULL, count, &sorter->first_word);
	return sorter;
}

static bool start(struct sorter *sorter, size_t *parts, struct error *err)
{
	size_t count = sorter->count;
	if (!sorter->first_word.count) {
		for (size_t row = 0; row < count; row++)
			sorter->rows[row] = (uint32_t)row;
		return true;
	}
	sorter->entries = budget_alloc(sorter->arena->budget, count * sizeof(uint64_t), err);
	if (!sorter->entries)
		return false;
	arena_defer(sorter->arena, free_entries, sorter);
	*parts = sorter->chunks;
	if (sorter->chunks) {
		sorter->counts =
			arena_zalloc(sorter->arena, sorter->chunks * sizeof(*sorter->counts));
		return true;
	}
	make_entries(sorter, 0, count, sorter->entries);
	bool ok = sort_bucket(sorter, 0, count, sorter->arena, err);
	free_entries(sorter);
	return ok;
}

bool sorter_step(struct sorter *sorter, int step, size_t *parts, struct error *err)
{
	*parts = 0;
	if (step == STEP_COUNT)
		return start(sorter, parts, err);
	if (step == STEP_DEAL) {
		sorter->buckets = plan_buckets(sorter);
		*parts = sorter->chunks;
	} else if (step == STEP_SORT) {
		*parts = sorter->buckets;
	} else {
		free_entries(sorter);
	}
	return true;
}

bool sorter_part(struct sorter *sorter, int step, size_t part, struct arena *scratch,
		 struct error *err)
{
	if (step == STEP_SORT)
		return sort_bucket(sorter, sorter->starts[part],
				   sorter->starts[part + 1] - sorter->starts[part], scratch, err);
	count_or_deal(sorter, part, step);
	return true;
}

uint32_t *sorter_rows(const struct sorter *sorter)
{
	return sorter->rows;
}

uint32_t *sort_rows(struct arena *arena, const struct sort_column *columns, int width, size_t count,
		    struct error *err)
{
	struct sorter *sorter = sorter_new(arena, columns, width, count, 1, err);
	size_t parts = 1;
	for (int step = 0; sorter && parts; step++) {
		if (!sorter_step(sorter, step, &parts, err))
			return NULL;
		for (size_t part = 0; part < parts; part++)
			if (!sorter_part(sorter, step, part, arena, err))
				return NULL;
	}
	return sorter ? sorter->rows : NULL;
}
