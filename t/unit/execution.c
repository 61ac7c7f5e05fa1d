/*
 * t/unit/execution.c: when the engine asks sources for rows, and when it stops.  Plans are made by
 * hand, over a connector that counts from 0 and notes what it is asked.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

#include "engine/execution.h"

#define ENDLESS ((int64_t)1 << 50)
#define SOURCE_COUNT 2
#define MOST_SCANS 64

/* What one scan gives, found by its plan's id, and what became of it. */
struct script {
	int64_t rows;
	bool fails;		   /* in place of ending */
	bool hangs;		   /* likewise, until it is interrupted */
	const struct plan *awaits; /* gives nothing before that scan is opened */
	atomic_bool opened;
	atomic_int_fast64_t given;
};

struct counter {
	struct source source;
	struct catalog catalog;
	struct reader reader;
	struct read_options options;
	atomic_int begun; /* its turn among the readers, from 1 */
	atomic_int held;  /* readers, scans and cursors */
	atomic_int cursors;
	atomic_int most_cursors;
};

struct counter_scan {
	struct scan scan;
	struct script *script;
};

struct counter_cursor {
	struct cursor cursor;
	int64_t next;
	int64_t end;
};

static struct world {
	struct counter counters[SOURCE_COUNT];
	struct script scripts[MOST_SCANS];
	atomic_int turns;
	struct arena arena;
	struct plan_builder builder;
	struct program program;
	struct budget budget;
	struct interrupt interrupt;
	struct expr_env env;
	struct error err;
} world;

static struct counter *counter_of(const struct scan *scan)
{
	return (struct counter *)scan->reader->source;
}

static struct reader *begin(struct source *source, const struct read_options *options,
			    struct error *err)
{
	struct counter *counter = (struct counter *)source;
	counter->options = *options;
	counter->begun = ++world.turns;
	counter->held++;
	return &counter->reader;
}

static void end(struct reader *reader)
{
	((struct counter *)reader->source)->held--;
}

static struct scan *scan_open(struct reader *reader, const struct scan_request *request,
			      struct error *err)
{
	struct counter_scan *scan = calloc(1, sizeof(*scan));
	scan->scan.reader = reader;
	scan->scan.split_count = request->max_splits;
	scan->script = &world.scripts[request->plan->id];
	scan->script->opened = true;
	counter_of(&scan->scan)->held++;
	return &scan->scan;
}

static void scan_close(struct scan *scan)
{
	counter_of(scan)->held--;
	free(scan);
}

static struct cursor *cursor_open(struct scan *scan, int split, struct error *err)
{
	struct counter *counter = counter_of(scan);
	int64_t rows = ((struct counter_scan *)scan)->script->rows;
	struct counter_cursor *cursor = malloc(sizeof(*cursor));
	*cursor = (struct counter_cursor){ { scan },
					   rows * split / scan->split_count,
					   rows * (split + 1) / scan->split_count };
	counter->held++;
	int open = ++counter->cursors;
	if (open > counter->most_cursors)
		counter->most_cursors = open;
	return &cursor->cursor;
}

static bool cursor_next(struct cursor *base, struct arena *arena, struct batch *out,
			struct error *err)
{
	struct counter_cursor *cursor = (struct counter_cursor *)base;
	struct script *script = ((struct counter_scan *)base->scan)->script;
	bool at_end = cursor->next == cursor->end;
	while ((at_end && script->hangs) ||
	       (script->awaits && !world.scripts[script->awaits->id].opened)) {
		if (!interrupt_check(counter_of(base->scan)->options.interrupt, err))
			return false;
		usleep(200);
	}
	if (at_end && script->fails)
		return error_set(err, SQLSTATE_SOURCE_ERROR, "it broke");
	struct type type = type_of(TYPE_INT8);
	*out = batch_new(arena, &type, 1, BATCH_ROWS);
	while (out->count < BATCH_ROWS && cursor->next < cursor->end)
		((int64_t *)out->columns->values)[out->count++] = cursor->next++;
	script->given += (int64_t)out->count;
	return true;
}

static void cursor_close(struct cursor *cursor)
{
	counter_of(cursor->scan)->cursors--;
	counter_of(cursor->scan)->held--;
	free(cursor);
}

static const struct connector connector = { .begin = begin,
					    .end = end,
					    .scan_open = scan_open,
					    .scan_close = scan_close,
					    .cursor_open = cursor_open,
					    .cursor_next = cursor_next,
					    .cursor_close = cursor_close };

static int set_up(void **state)
{
	memset(&world, 0, sizeof(world));
	for (int i = 0; i < SOURCE_COUNT; i++) {
		struct counter *counter = &world.counters[i];
		counter->source.connector = &connector;
		counter->source.max_cursors = 1;
		counter->catalog = (struct catalog){ .name = "counter",
						     .position = i,
						     .source = &counter->source };
		counter->reader.source = &counter->source;
	}
	world.builder.arena = &world.arena;
	interrupt_init(&world.interrupt);
	world.env.interrupt = &world.interrupt;
	return 0;
}

/* Whatever happened, all has been given back. */
static int tear_down(void **state)
{
	for (int i = 0; i < SOURCE_COUNT; i++)
		assert_int_equal(world.counters[i].held, 0);
	assert_int_equal(world.budget.used, 0);
	interrupt_release(&world.interrupt);
	arena_release(&world.arena);
	return 0;
}

static struct plan *scan(int source, int64_t rows)
{
	struct plan *plan = plan_new(&world.builder, PLAN_SCAN, NULL, NULL);
	LIST_PUSH(&world.arena, &plan->columns,
		  column_new(&world.builder, type_of(TYPE_INT8), "n"));
	plan->id = world.program.node_count++;
	plan->rows = (double)rows;
	plan->scan.catalog = &world.counters[source].catalog;
	plan->scan.request = plan_new(&world.builder, PLAN_TABLE, NULL, NULL);
	world.scripts[plan->id].rows = rows;
	return plan;
}

static struct script *script_of(const struct plan *plan)
{
	return &world.scripts[plan->id];
}

static struct expr *first_column(const struct plan *plan)
{
	return expr_column(&world.arena, plan->columns.items[0]);
}

static struct plan *join(enum join_kind kind, struct plan *left, struct plan *right)
{
	struct plan *plan = plan_join(&world.builder, kind, left, right, (struct expr_list){ 0 });
	struct join_key key = { first_column(left), first_column(right), false, -1 };
	LIST_PUSH(&world.arena, &plan->join.keys, key);
	plan->columns.count = 1;
	return plan;
}

/* Makes a scan under the join's left side wait for its keys. */
static struct plan *send_keys(struct plan *plan, struct plan *consumer)
{
	int set = plan->join.keys.items[0].key_set = world.program.key_set_count++;
	struct expr *column = first_column(consumer);
	struct expr *test = expr_new(&world.arena, EXPR_KEY_TEST, type_of(TYPE_BOOL), &column, 1);
	test->key_test.set = set;
	struct expr_list conditions = { 0 };
	LIST_PUSH(&world.arena, &conditions, test);
	consumer->scan.request = plan_filter(&world.builder, consumer->scan.request, conditions);
	LIST_PUSH(&world.arena, &consumer->scan.key_sets, set);
	return plan;
}

static struct plan *above(enum plan_kind kind, struct plan *first, struct plan *second)
{
	struct plan *plan = plan_new(&world.builder, kind, first, second);
	plan->columns = first->columns;
	return plan;
}

static struct plan *limit(struct plan *input, int64_t count)
{
	struct plan *plan = above(PLAN_LIMIT, input, NULL);
	plan->limit.count = expr_int8(&world.arena, count);
	return plan;
}

static struct execution *open_plan(const struct plan *root)
{
	struct execution_options options = { .env = &world.env, .budget = &world.budget };
	world.program.root = root;
	return execution_open(&world.program, &options, &world.err);
}

/* -1 after an error. */
static int64_t count_rows(const struct plan *root)
{
	struct execution *execution = open_plan(root);
	struct batch batch;
	int64_t rows = 0;
	bool ok = execution;
	while (ok && (ok = execution_next(execution, &batch, &world.err)) && batch.count)
		rows += (int64_t)batch.count;
	execution_close(execution);
	return ok ? rows : -1;
}

static void independent_scans_overlap(void **state)
{
	struct plan *probe = scan(0, 50000), *build = scan(1, 10);
	script_of(build)->awaits = probe;
	assert_int_equal(count_rows(join(JOIN_INNER, probe, build)), 10);
}

static void readers_begin_in_order_and_know_their_scans(void **state)
{
	struct plan *probe = scan(0, 100);
	struct plan *build = join(JOIN_SEMI, scan(1, 10), scan(1, 20));
	assert_int_equal(count_rows(send_keys(join(JOIN_INNER, probe, build), probe)), 10);
	for (int i = 0; i < SOURCE_COUNT; i++) {
		assert_int_equal(world.counters[i].begun, i + 1);
		assert_int_equal(world.counters[i].options.scan_count, i + 1);
	}
}

static void a_big_scan_does_not_take_a_cursor_that_is_needed_first(void **state)
{
	struct plan *middle = scan(0, 1000);
	struct plan *build = send_keys(join(JOIN_SEMI, middle, scan(1, 100000)), middle);
	assert_int_equal(count_rows(join(JOIN_INNER, scan(0, 3000000), build)), 1000);
	assert_int_equal(world.counters[0].most_cursors, 1);
}

static void a_wrong_estimate_does_not_deadlock(void **state)
{
	struct plan *probe = scan(0, 3000000), *middle = scan(0, 1000), *first = scan(1, 10);
	probe->rows = 1;
	script_of(first)->awaits = probe;
	struct plan *build = send_keys(join(JOIN_SEMI, middle, first), middle);
	assert_int_equal(count_rows(join(JOIN_INNER, probe, build)), 10);
}

static void an_empty_build_side_skips_the_other_scans(void **state)
{
	struct plan *filtered = scan(0, 1000), *other = scan(0, 1000);
	struct plan *inner = send_keys(join(JOIN_INNER, other, filtered), other);
	assert_int_equal(count_rows(send_keys(join(JOIN_INNER, inner, scan(1, 0)), filtered)), 0);
	assert_false(script_of(filtered)->opened || script_of(other)->opened);
}

static void a_shut_gate_issues_no_scan(void **state)
{
	struct plan *guarded = scan(0, 1000), *gate = join(JOIN_ANTI, guarded, scan(1, 100000));
	gate->join.keys.count = 0;
	assert_int_equal(count_rows(gate), 0);
	assert_false(script_of(guarded)->opened);
}

static void a_limit_stops_scans_and_spares_later_inputs(void **state)
{
	struct plan *first = scan(0, 100), *second = scan(1, 100);
	script_of(first)->hangs = true;
	assert_int_equal(count_rows(limit(above(PLAN_UNION, first, second), 100)), 100);
	assert_false(script_of(second)->opened);
}

static void a_slow_client_holds_the_source_back(void **state)
{
	struct plan *endless = scan(0, ENDLESS);
	struct execution *execution = open_plan(join(JOIN_ANTI, endless, scan(1, 10)));
	struct batch batch;
	for (int i = 0; i < 2000; i++)
		assert_true(execution_next(execution, &batch, &world.err) && batch.count);
	usleep(30000);
	assert_in_range(script_of(endless)->given, 0, 2100 * BATCH_ROWS);
	assert_in_range(world.budget.peak, 0, 48 << 20);
	execution_close(execution);
}

static void a_short_program_streams_too(void **state)
{
	struct plan *endless = scan(0, ENDLESS);
	world.program.is_short = true;
	assert_int_equal(count_rows(limit(endless, 1000000)), 1000000);
	assert_in_range(world.budget.peak, 0, 1 << 20);
}

static void a_source_error_names_its_catalog(void **state)
{
	struct plan *probe = scan(0, 10), *build = scan(1, 10000);
	script_of(probe)->hangs = true;
	script_of(build)->fails = true;
	assert_int_equal(count_rows(join(JOIN_INNER, probe, build)), -1);
	assert_true(error_is(&world.err, SQLSTATE_SOURCE_ERROR));
	assert_non_null(strstr(world.err.message, "counter"));
}

static void *cancel_soon(void *microseconds)
{
	struct error reason;
	usleep(*(unsigned *)microseconds);
	error_set(&reason, SQLSTATE_QUERY_CANCELED, "cancelled");
	interrupt_raise(&world.interrupt, &reason);
	return NULL;
}

static unsigned below(unsigned bound)
{
	static unsigned seed = 1;
	return (unsigned)rand_r(&seed) % bound;
}

/* A plan whose rows are 0, 1, 2, ..., as many as `*rows`, in any order. */
static struct plan *random_plan(int depth, int64_t *rows)
{
	if (!depth || !below(5)) {
		*rows = below(4) ? below(30000) : 0;
		return scan((int)below(SOURCE_COUNT), *rows);
	}
	static const enum join_kind kinds[] = { JOIN_INNER, JOIN_SEMI, JOIN_RIGHT_SEMI, JOIN_LEFT };
	int64_t right_rows;
	struct plan *left = random_plan(depth - 1, rows);
	if (!below(4))
		return plan_distinct(&world.builder, above(PLAN_UNION, left, limit(scan(0, 9), 0)),
				     &left->columns);
	if (!below(6))
		return limit(left, *rows);
	struct plan *plan = join(kinds[below(4)], left, random_plan(depth - 1, &right_rows));
	if (plan->join.kind == JOIN_LEFT)
		return plan;
	*rows = MIN(*rows, right_rows);
	return left->kind == PLAN_SCAN && below(2) ? send_keys(plan, left) : plan;
}

/* Every third run is cancelled at some point, and any may be short of memory. */
static void random_plans_end_cleanly(void **state)
{
	for (int round = 0; round < 300; round++) {
		int64_t expected;
		set_up(state);
		world.counters[0].source.max_cursors = 1 + (int)below(3);
		world.program.is_short = !below(4);
		world.budget.limit = below(6) ? 0 : 100000 + below(1000000);
		struct plan *plan = random_plan(4, &expected);
		unsigned delay = below(2000);
		pthread_t canceller;
		if (round % 3 == 0)
			pthread_create(&canceller, NULL, cancel_soon, &delay);
		int64_t rows = count_rows(plan);
		if (round % 3 == 0)
			pthread_join(canceller, NULL);
		if (rows >= 0)
			assert_int_equal(rows, expected);
		else if (!world.budget.limit || !error_is(&world.err, SQLSTATE_OUT_OF_MEMORY))
			assert_true(round % 3 == 0 &&
				    error_is(&world.err, SQLSTATE_QUERY_CANCELED));
		tear_down(state);
	}
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(independent_scans_overlap),
		TEST(readers_begin_in_order_and_know_their_scans),
		TEST(a_big_scan_does_not_take_a_cursor_that_is_needed_first),
		TEST(a_wrong_estimate_does_not_deadlock),
		TEST(an_empty_build_side_skips_the_other_scans),
		TEST(a_shut_gate_issues_no_scan),
		TEST(a_limit_stops_scans_and_spares_later_inputs),
		TEST(a_slow_client_holds_the_source_back),
		TEST(a_short_program_streams_too),
		TEST(a_source_error_names_its_catalog),
		cmocka_unit_test(random_plans_end_cleanly),
	};
	engine_init(4);
	int failed = cmocka_run_group_tests(tests, NULL, NULL);
	engine_shutdown();
	return failed;
}
