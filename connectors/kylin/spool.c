/*
 * connectors/kylin/spool.c: sets the rows of a long answer aside, in a spill file.
 *
 * An answer is one document, and only what follows its rows tells whether they may be used.  So
 * it must be read to its end first.  Its last rows stay in the document, which stays whole JSON.
 */
#include "connectors/kylin/kylin.h"
#include "expr/json/scan.h"

#define PAGE_BYTES (4 << 20)
#define ROWS_KEY "\"results\""

/* The bracket that opens the rows, or NULL. */
static char *find_rows(char *text, const char *end)
{
	for (char *at = text; (at = memmem(at, (size_t)(end - at), ROWS_KEY, strlen(ROWS_KEY)));) {
		const char *next = json_skip_spaces(at += strlen(ROWS_KEY), end);
		if (next < end && *next == ':' && (next = json_skip_spaces(next + 1, end)) < end &&
		    *next == '[')
			return text + (next - text);
	}
	return NULL;
}

/* Counts the rows that a comma follows, and returns the last such comma; or `bracket`. */
static char *count_rows(char *bracket, const char *end, int64_t *count)
{
	for (char *comma = bracket;; ++*count) {
		const char *next = json_skip_spaces(comma + 1, end);
		if (next == end || *next != '[' ||
		    (next = json_skip_spaces(json_skip_value(next, end), end)) == end ||
		    *next != ',')
			return comma;
		comma += next - comma;
	}
}

static bool write_page(struct spool *spool, const char *rows, size_t size, struct error *err)
{
	if (!spool->pages.count)
		spill_init(&spool->spill, NULL);
	LIST_PUSH(&spool->arena, &spool->pages, (struct spool_page){ .size = size });
	size_t *offset = &spool->pages.items[spool->pages.count - 1].offset;
	return spill_reserve(&spool->spill, size, offset, err) &&
	       spill_write(&spool->spill, *offset, rows, size, err);
}

bool kylin_spool_take(struct spool *spool, struct buffer *body, struct error *err)
{
	if (body->length < spool->kept + PAGE_BYTES)
		return true;
	const char *end = body->data + body->length;
	char *bracket = find_rows(body->data, end);
	char *comma = bracket ? count_rows(bracket, end, &spool->rows) : NULL;
	size_t size = (size_t)(comma - bracket) + 1;
	if (comma != bracket) {
		*comma = ']';
		if (!write_page(spool, bracket, size, err))
			return false;
		memmove(bracket + 1, comma + 1, (size_t)(end - comma - 1));
		body->length -= size - 1;
	}
	spool->kept = body->length;
	return true;
}

bool kylin_spool_next(struct spool *spool, struct json *out, struct error *err)
{
	const struct spool_page *place = &spool->pages.items[spool->pages_read++];
	struct buffer *page = &spool->page.body;
	page->length = 0;
	if (!buffer_reserve(page, place->size))
		return buffer_check(page, err);
	page->length = place->size;
	return spill_read(&spool->spill, place->offset, page->data, place->size, err) &&
	       reply_open(&spool->page, out, err);
}

void kylin_spool_release(struct spool *spool)
{
	if (spool->pages.count)
		spill_release(&spool->spill);
	arena_release(&spool->arena);
	buffer_release(&spool->page.body);
	*spool = (struct spool){ 0 };
}
