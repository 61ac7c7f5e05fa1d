/* t/unit/parquet_write.c: whatever the writer is given reads back the same, within its bounds. */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "core/vector_store.h"
#include "expr/codec.h"
#include "storage/parquet/parquet.h"
#include "storage/parquet/write.h"

#define POOL 4096

/* In a pattern, # is a digit, @ a letter, and ~ a minus or nothing.  Rare values come last. */
static const struct sample {
	const char *type, *usual, *rare;
	int precision, scale;
} samples[] = {
	{ "bool", "t|f" },
	{ "int2", "~####", "-32768|32767" },
	{ "int4", "~#########|#", "-2147483648|2147483647" },
	{ "int8", "~##################", "-9223372036854775808|9223372036854775807" },
	{ "int8", "1000###" },
	{ "oid", "3#########" },
	{ "float4", "~#.###e~#|-0|0", "NaN|Infinity|-Infinity" },
	{ "float8", "~#.##########e~##|-0|0", "NaN|Infinity|-Infinity" },
	{ "numeric", "~###.##", "NaN", 5, 2 },
	{ "numeric", "~#############.##", NULL, 15, 2 },
	{ "numeric", "~####################.##########", NULL, 30, 10 },
	{ "numeric", "~#####", "1e45", 50, 3 },
	{ "numeric", "~#####", NULL, 5, -2 },
	{ "numeric", "~###.###", "~#########################.###" },
	{ "numeric", "~###.##", "1.5|Infinity|-Infinity|NaN|1e-50|1e60" },
	{ "numeric", "~#|#.#|~#.####################" },
	{ "text", "|@|@@@@@@@@@@@@@@é@@",
	  "zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzé@" },
	{ "varchar", "@|@@" },
	{ "bpchar", "@|@  " },
	{ "name", "@@@" },
	{ "char", "@|\\377" },
	{ "bytea", "\\x|\\x####ff|\\x00################################" },
	{ "date", "20##-01-1#", "infinity|-infinity|4713-01-01 BC|5874897-12-31" },
	{ "time", "1#:2#:0#.######", "24:00:00" },
	{ "timetz", "1#:2#:0#+0#" },
	{ "timestamp", "1###-02-1# 1#:00:0#.######", "infinity|-infinity" },
	{ "timestamptz", "20##-02-1# 1#:00+0#", "294276-12-31 23:59:59+00|-infinity" },
	{ "interval", "# months ## days 0#:00:00.###", "-1 day|00:00:00.000001|2000 hours" },
	{ "uuid", "########-ffff-####-####-############" },
	{ "json", "{ \"@\" :  #.#0 }|null" },
	{ "jsonb", "{\"@\": [#.#0, \"@\"]}|null|\"@\"" },
	{ "jsonpath", "$.@[#]" },
	{ "_int4", "{}|{#,NULL,##}|{NULL}", "{{1,2},{3,4}}|[0:1]={1,2}" },
	{ "_text", "{}|{\"\",NULL,\"NULL\",@@@@@@@@@@@@@@@}" },
	{ "_numeric", "{#.#,NULL}|{}", "{NaN,1.50}" },
	{ "_bool", "{t,f,NULL}" },
	{ "_jsonb", "{null,NULL,\"[#]\"}" },
	{ "_timetz", "{1#:00+0#}" },
	{ "_interval", "{\"# days\"}", "{\"-1 day\"}" },
};

static unsigned short seed[3] = { 1, 2, 3 };

static size_t below(size_t limit)
{
	return (size_t)nrand48(seed) % limit;
}

static struct value draw(struct arena *arena, struct type type, const char *patterns)
{
	static const struct expr_env env;
	size_t count = 1, length = 0;
	for (const char *at = patterns; *at; at++)
		count += *at == '|';
	for (size_t skipped = below(count); skipped; skipped--)
		patterns = strchr(patterns, '|') + 1;
	char *text = arena_zalloc(arena, strlen(patterns) + 1);
	for (const char *at = patterns; *at && *at != '|'; at++)
		if (*at != '~' || below(2))
			text[length++] = (char)(*at == '#'   ? '1' + below(9)
						: *at == '@' ? 'a' + below(26)
						: *at == '~' ? '-'
							     : (size_t)*at);
	struct value value = { 0 };
	struct error err;
	if (!codec_parse(&(struct codec_context){ type, &env, arena }, text, length, &value, &err))
		fail_msg("%s", err.message);
	return value;
}

/* Rows pick from a pool of values, in runs. */
static struct vector draw_rows(struct arena *arena, struct type type, const char *patterns,
			       size_t count)
{
	size_t size = 1 + below(below(2) ? POOL : 9), null_share = below(3), run = below(2) * 90;
	struct vector pool = vector_new(arena, type, size);
	for (size_t i = 0; i < size; i++) {
		struct value value =
			below(4) < null_share ? VALUE_NULL : draw(arena, type, patterns);
		vector_set(arena, &pool, size, i, &value);
	}
	uint32_t *rows = ARENA_ARRAY(arena, uint32_t, count);
	for (size_t i = 0; i < count; i++)
		rows[i] = i && below(run + 1) ? rows[i - 1] : (uint32_t)below(size);
	return vector_select(arena, &pool, rows, count);
}

static void check_row(const struct zone *zone, const struct vector *read, size_t row,
		      const struct value *wanted)
{
	struct value got = vector_get(read, row);
	if (!value_identical(read->type, &got, wanted))
		fail_msg("a value of type %s differs", type_info(read->type)->name);
	assert_false(got.null ? zone->no_nulls : zone->all_nulls);
	if (!got.null && zone->has_min)
		assert_true(value_compare(read->type, &zone->min, &got) <= 0);
	if (!got.null && zone->has_max)
		assert_true(value_compare(read->type, &zone->max, &got) >= 0);
}

static void check_no_gaps(const struct parquet_file *parquet)
{
	uint64_t next = strlen(PARQUET_MAGIC);
	LIST_EACH(group, &parquet->footer.row_groups) {
		assert_int_equal(chunk_range(&group->columns.items->metadata).offset, next);
		next += (uint64_t)group->columns.items->metadata.size;
	}
}

static void check_file(struct arena *arena, int fd, const struct vector_store *rows)
{
	struct error err;
	struct file_entry entry;
	struct file_layout layout = { 0 };
	assert_true(local_file_system.stat(NULL, arena, arena_printf(arena, "/proc/self/fd/%d", fd),
					   &entry, &err));
	struct file *file = local_file_system.open(NULL, arena, &entry, &err);
	assert_true(parquet_format.read_layout(file, NULL, arena, &layout, &err));
	assert_true(type_equal(layout.columns.items->type, rows->vector.type));
	assert_int_equal(layout.rows, rows->count);
	check_no_gaps(layout.native);
	struct wanted_column wanted = { 0, rows->vector.type };
	size_t done = 0;
	for (int unit = 0; unit < layout.units.count; unit++) {
		const struct file_unit *own = &layout.units.items[unit];
		struct unit_request request = { file, &layout, unit, &wanted, 1, arena };
		void *reader = parquet_format.open_unit(&request, &err);
		for (int64_t first = 0; first < own->rows; first += BATCH_ROWS) {
			size_t size = (size_t)MIN(own->rows - first, BATCH_ROWS);
			struct vector read;
			if (!parquet_format.read_column(reader, 0,
							&(struct window){ first, size, NULL, size },
							arena, &read, &err))
				fail_msg("%s", err.message);
			for (size_t i = 0; i < size; i++) {
				struct value value = vector_get(&rows->vector, done++);
				check_row(own->zones, &read, i, &value);
			}
		}
	}
}

static void round_trip(const struct sample *sample, size_t usual, size_t rare)
{
	struct arena arena = { 0 };
	struct error err;
	struct type type = sample->precision ? type_numeric(sample->precision, sample->scale)
					     : type_from_name(sample->type);
	int fd = memfd_create("written", 0);
	struct parquet_writer *writer =
		parquet_writer_open(fd, &(struct parquet_column){ "c", type, 1 }, 1, NULL, &err);
	struct vector_store rows;
	vector_store_init(&rows, type, NULL);
	for (int part = 0; part < 2; part++) {
		size_t count = part ? rare : usual;
		struct vector vector = draw_rows(
			&arena, type, part && sample->rare ? sample->rare : sample->usual, count);
		assert_true(parquet_writer_add(writer, &(struct batch){ &vector, 1, count }, &err));
		assert_true(!count || vector_store_append(&rows, &vector, count, &err));
	}
	assert_true(parquet_writer_finish(writer, &err));
	assert_int_equal(parquet_writer_size(writer), lseek(fd, 0, SEEK_END));
	parquet_writer_free(writer);
	check_file(&arena, fd, &rows);
	vector_store_release(&rows);
	arena_release(&arena);
	close(fd);
}

static void small_files_read_back(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		round_trip(&samples[i], 0, 0);
		for (int round = 0; round < 6; round++)
			round_trip(&samples[i], 1 + below(round < 2 ? 3 : 1500),
				   round % 2 * below(40));
	}
}

static void late_values_widen_earlier_groups(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		round_trip(&samples[i], PARQUET_GROUP_ROWS + below(100), 500);
}

static void a_full_disk_is_named(void **state)
{
	struct error err;
	int fd = open("/dev/full", O_RDWR);
	struct parquet_writer *writer = parquet_writer_open(
		fd, &(struct parquet_column){ "c", type_of(TYPE_INT4) }, 1, NULL, &err);
	assert_false(parquet_writer_finish(writer, &err));
	assert_string_equal(err.sqlstate, SQLSTATE_DISK_FULL);
	parquet_writer_free(writer);
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(small_files_read_back),
		cmocka_unit_test(late_values_widen_earlier_groups),
		cmocka_unit_test(a_full_disk_is_named),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
