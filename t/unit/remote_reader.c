/* t/unit/remote_reader.c: any mix of hints and reads gives a remote file's bytes, cached or not. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/hash.h"
#include "storage/remote/remote.h"

#define LARGEST_FILE ((uint64_t)24 << 20)
#define ROUNDS 40
#define STEPS 30

static char *contents;
static atomic_uint_fast64_t fetched;

static bool fetch(struct remote_call *call, const struct file_entry *entry, struct byte_range range,
		  struct error *err)
{
	if (!range.size || range.offset + range.size > entry->size)
		return file_damaged(err, "request");
	fetched += range.size;
	buffer_append(&call->response.body, contents + range.offset, range.size);
	return true;
}

/* Of any magnitude below the limit. */
static uint64_t below(uint64_t limit)
{
	static uint64_t count;
	uint64_t chance = hash_word(++count);
	return chance % limit >> hash_word(chance) % 3 * 4;
}

static struct byte_range any_range(uint64_t size)
{
	uint64_t offset = below(2) ? below(size) : size - 1 - below(size);
	return (struct byte_range){ offset, 1 + below(MIN(size - offset, 5 << 20)) };
}

static void check_read(struct file *file, struct byte_range range)
{
	struct error err;
	char *bytes = malloc(range.size);
	assert_true(file_read(file, range.offset, range.size, bytes, &err));
	assert_int_equal(memcmp(bytes, contents + range.offset, range.size), 0);
	free(bytes);
}

static void open_context(struct arena *arena, struct file_context *context, const char *keys)
{
	static struct protocol memory = { .fetch = fetch, .server = "" };
	const struct property_key *tables[] = { file_context_keys, NULL };
	struct error err;
	struct properties *properties = properties_parse(arena, "test.properties", keys, &err);
	assert_true(properties_check(arena, properties, tables, &err));
	assert_true(file_context_init(context, properties, &err));
	context->remote->s3 = &memory;
}

static struct file *open_file(struct arena *arena, struct file_context *context, uint64_t size)
{
	struct error err;
	struct file_entry entry = { "s3://bucket/file", false, size,
				    arena_printf(arena, "%ju", (uintmax_t)size) };
	return file_open(file_access_new(arena, context, NULL, NULL), arena,
			 arena_copy(arena, &entry, sizeof(entry)), &err);
}

static void read_at_random(const char *keys)
{
	static const uint64_t sizes[] = { 1, 70000, 1 << 20, (3 << 20) + 5, LARGEST_FILE };
	struct arena settings = { 0 };
	struct file_context context;
	open_context(&settings, &context, keys);
	for (int round = 0; round < ROUNDS; round++) {
		struct budget budget;
		budget_init(&budget, NULL, round % 2 ? 0 : 64 << 20);
		struct arena arena = { .budget = &budget };
		uint64_t size = sizes[round % ARRAY_SIZE(sizes)];
		struct file *file = open_file(&arena, &context, size);
		for (int step = 0; step < STEPS; step++) {
			struct byte_range hints[] = { any_range(size),
						      any_range(size),
						      { below(2 * size), UINT64_MAX } };
			if (step % 4 == 0)
				remote_expect(file, &(struct byte_ranges){ hints, step % 3 + 1 });
			check_read(file, hints[0]);
		}
		arena_release(&arena);
		assert_int_equal(budget.used, 0);
		assert_true(budget.peak < (20 << 20));
	}
	file_context_release(&context);
	arena_release(&settings);
}

static void reads_are_right_without_a_cache(void **state)
{
	read_at_random("");
}

static int remove_path(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	return remove(path);
}

static void reads_are_right_through_a_small_cache(void **state)
{
	char folder[] = "/tmp/ferryql-test-XXXXXX", keys[128];
	assert_non_null(mkdtemp(folder));
	snprintf(keys, sizeof(keys),
		 "fs.cache.enabled=true\nfs.cache.directories=%s\nfs.cache.max-sizes=9MB", folder);
	read_at_random(keys);
	assert_int_equal(nftw(folder, remove_path, 4, FTW_DEPTH), 0);
}

static void columns_read_side_by_side_are_fetched_about_once(void **state)
{
	enum { COLUMNS = 12, PIECES = 16 };
	const uint64_t length = LARGEST_FILE / COLUMNS, piece = length / PIECES;
	struct arena arena = { 0 };
	struct file_context context;
	struct byte_ranges columns = { 0 };
	open_context(&arena, &context, "");
	struct file *file = open_file(&arena, &context, LARGEST_FILE);
	for (uint64_t i = 0; i < COLUMNS; i++)
		LIST_PUSH(&arena, &columns, (struct byte_range){ i * length, length });
	fetched = 0;
	remote_expect(file, &columns);
	for (uint64_t i = 0; i < PIECES; i++)
		LIST_EACH(column, &columns)
			check_read(file, (struct byte_range){ column->offset + i * piece, piece });
	arena_release(&arena);
	file_context_release(&context);
	assert_in_range(fetched, LARGEST_FILE, LARGEST_FILE + LARGEST_FILE / 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_are_right_without_a_cache),
		cmocka_unit_test(reads_are_right_through_a_small_cache),
		cmocka_unit_test(columns_read_side_by_side_are_fetched_about_once),
	};
	uint64_t *words = malloc(LARGEST_FILE);
	for (uint64_t i = 0; words && i < LARGEST_FILE / sizeof(*words); i++)
		words[i] = hash_word(i);
	contents = (char *)words;
	int failures = !words || cmocka_run_group_tests(tests, NULL, NULL);
	free(words);
	return failures;
}
