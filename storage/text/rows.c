/* storage/text/rows.c: finds delimiters, quotes and line ends, 64 bytes at a time. */
#include "storage/text/rows.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define STRIDE 64

/* A bit for each byte that is the delimiter, a quote or a line's end. */
static inline uint64_t find_marks(const char *text, char delimiter)
{
	uint64_t marks = 0;
#ifdef __SSE2__
	for (int i = 0; i < STRIDE; i += (int)sizeof(__m128i)) {
		__m128i bytes = _mm_loadu_si128((const __m128i *)(text + i));
		__m128i hits = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(delimiter)) |
			       _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')) |
			       _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')) |
			       _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\r'));
		marks |= (uint64_t)_mm_movemask_epi8(hits) << i;
	}
#else
	for (int i = 0; i < STRIDE; i++)
		marks |= (uint64_t)(text[i] == delimiter || text[i] == '"' || text[i] == '\n' ||
				    text[i] == '\r')
			 << i;
#endif
	return marks;
}

static inline bool ends_line(char c)
{
	return c == '\n' || c == '\r';
}

/* A quote counts only at the start of a field, after any spaces. */
static inline bool opens_field(const char *row, const char *quote, char delimiter)
{
	while (quote > row && quote[-1] == ' ' && delimiter != ' ')
		quote--;
	return quote == row || quote[-1] == delimiter || ends_line(quote[-1]);
}

/* Just past the closing quote; NULL if it has not come. */
static inline const char *skip_quoted(const char *quote, const char *end)
{
	do
		quote = memchr(quote + 1, '"', (size_t)(end - quote - 1));
	while (quote && ++quote < end && *quote == '"');
	return quote;
}

struct row {
	struct span *fields;
	size_t room, count, start;
	size_t used; /* fields up to the last one past the room that is not empty */
};

static inline void end_field(struct row *row, size_t end)
{
	if (LIKELY(row->count < row->room))
		row->fields[row->count] = (struct span){ (uint32_t)row->start, (uint32_t)end };
	else if (end > row->start)
		row->used = row->count + 1;
	row->count++;
	row->start = end + 1;
}

static inline size_t end_row(struct splitter *splitter, struct row *row, size_t end)
{
	const char *text = splitter->text;
	end_field(row, end);
	end += end + 1 < splitter->size && text[end] == '\r' && text[end + 1] == '\n';
	splitter->next = MIN(end + 1, splitter->size);
	return MAX(MIN(row->count, row->room), row->used);
}

size_t split_row(struct splitter *splitter, struct span *fields, size_t room)
{
	const char *text = splitter->text;
	size_t size = splitter->size;
	char delimiter = splitter->syntax.delimiter;
	struct row row = { fields, room, 0, splitter->next };
	for (size_t block = row.start, next; block < size; block = next) {
		uint64_t marks = find_marks(text + block, delimiter ? delimiter : '\n');
		next = block + STRIDE;
		if (next > size)
			marks &= (UINT64_C(1) << (size - block)) - 1;
		while (marks) {
			size_t at = block + (size_t)__builtin_ctzll(marks);
			marks &= marks - 1;
			if (text[at] == delimiter) {
				end_field(&row, at);
			} else if (text[at] != '"') {
				bool may_go_on = at + 1 == size && !splitter->is_last;
				return may_go_on ? 0 : end_row(splitter, &row, at);
			} else if (splitter->syntax.has_quotes &&
				   opens_field(text + row.start, text + at, delimiter)) {
				const char *after = skip_quoted(text + at, text + size);
				if (!after)
					return 0;
				size_t passed = (size_t)(after - text) - block;
				if (passed >= STRIDE) {
					next = block + passed;
					break;
				}
				marks &= UINT64_MAX << passed;
			}
		}
	}
	return splitter->is_last && splitter->next < size ? end_row(splitter, &row, size) : 0;
}

/* A carriage return at the very end may be half of a line's end. */
size_t last_row_end(struct syntax syntax, const char *text, size_t size)
{
	const char *end = text + size - (size && text[size - 1] == '\r'), *found = text;
	for (const char *from = text; from && from < end;) {
		const char *quote =
			syntax.has_quotes ? memchr(from, '"', (size_t)(end - from)) : NULL;
		const char *last = quote ? quote : end;
		while (last > from && !ends_line(last[-1]))
			last--;
		if (last > from)
			found = last;
		if (!quote)
			break;
		from = opens_field(text, quote, syntax.delimiter) ? skip_quoted(quote, end)
								  : quote + 1;
	}
	return (size_t)(found - text);
}

bool row_is_empty(const char *text, const struct span *fields, size_t count)
{
	for (size_t i = 0; i < count; i++)
		for (size_t at = fields[i].start; at < fields[i].end; at++)
			if (text[at] != ' ' && text[at] != '\t')
				return false;
	return true;
}

/* Text after the closing quote is kept, as spreadsheets do, unless it is only spaces. */
const char *field_unquote(struct arena *arena, const char *data, size_t *length)
{
	const char *start = data, *end = data + *length;
	while (start < end && *start == ' ')
		start++;
	if (start == end || *start != '"')
		return data;
	while (end[-1] == ' ')
		end--;
	start++;
	if (memchr(start, '"', (size_t)(end - start)) == end - 1) {
		*length = (size_t)(end - 1 - start);
		return start;
	}
	char *copy = arena_alloc(arena, *length);
	*length = 0;
	for (bool inside = true; start < end; start++) {
		if (*start != '"' || !inside)
			copy[(*length)++] = *start;
		else if (start + 1 < end && start[1] == '"')
			copy[(*length)++] = *start++;
		else
			inside = false;
	}
	return copy;
}
