/*
 * connectors/system/scan.c: takes every filter, and applies it with the ordinary evaluator: to the
 * finished rows, and before that to the schemas and tables that would have to be read for them.
 */
#include "connectors/system/scan.h"

#include "catalog/standard.h"
#include "connectors/system/walk.h"
#include "expr/eval.h"
#include "expr/function.h"

struct system_reader {
	struct reader base;
	struct arena arena;
};

enum pushdown system_offer(struct source *source, struct arena *arena, const struct plan *plan,
			   const char **reason)
{
	*reason = NULL;
	if (plan->kind != PLAN_FILTER || expr_effects(plan->filter.conditions.items[0]) &
						 (FUNCTION_VOLATILE | FUNCTION_EXTERNAL))
		return PUSHDOWN_DECLINED;
	return PUSHDOWN_EXACT;
}

/* Gives the request's table, and adds its conditions in the order in which they apply. */
static const struct plan *read_request(struct arena *arena, const struct plan *plan,
				       struct expr_list *conditions)
{
	if (plan->kind == PLAN_TABLE)
		return plan;
	const struct plan *table = read_request(arena, plan->inputs.items[0], conditions);
	LIST_APPEND(arena, conditions, &plan->filter.conditions);
	return table;
}

const char *system_explain(struct source *source, struct arena *arena,
			   const struct scan_request *request)
{
	struct expr_list conditions = { 0 };
	const struct table *table =
		read_request(arena, request->plan->scan.request, &conditions)->table.table;
	return arena_printf(arena, "list %s.%s%s", table->schema, table->name,
			    conditions.count ? ", filtered" : "");
}

struct reader *system_begin(struct source *source, const struct read_options *options,
			    struct error *err)
{
	struct arena arena = { .budget = options->budget };
	struct system_reader *reader = ARENA_NEW(&arena, struct system_reader);
	*reader = (struct system_reader){ { source }, arena };
	return &reader->base;
}

void system_end(struct reader *reader)
{
	struct arena arena = CONTAINER_OF(reader, struct system_reader, base)->arena;
	arena_release(&arena);
}

static struct batch sieve_batch(struct arena *arena, const struct sieve *sieve, size_t capacity)
{
	struct batch batch = { ARENA_ARRAY(arena, struct vector, sieve->columns.count),
			       sieve->columns.count };
	for (int i = 0; i < batch.width; i++)
		batch.columns[i] = vector_new(arena, sieve->columns.items[i]->type, capacity);
	return batch;
}

/* A row comes from either a subject or supplied values. */
static void sieve_add(struct arena *arena, const struct sieve *sieve, const struct subject *subject,
		      const struct value *supplied, struct batch *batch, size_t capacity)
{
	for (int i = 0; i < batch->width; i++) {
		const struct column_source *source = sieve->sources.items[i];
		struct value value = source->constant;
		if (source->fact)
			value = source->fact->value(subject);
		else if (supplied && source->supplied >= 0)
			value = supplied[source->supplied];
		vector_set(arena, &batch->columns[i], capacity, batch->count, &value);
	}
	batch->count++;
}

static struct evaluator *sieve_evaluator(struct system_scan *scan, struct arena *arena,
					 const struct sieve *sieve, struct error *err)
{
	return evaluator_new(arena, scan->listing.env, &sieve->columns, sieve->conditions.items,
			     sieve->conditions.count, err);
}

static struct sieve sieve_within(struct arena *arena, const struct sieve *whole, unsigned known)
{
	struct sieve part = { 0 };
	for (int i = 0; i < whole->columns.count; i++) {
		const struct column_source *source = whole->sources.items[i];
		if (source->fact && source->fact->needs & ~known)
			continue;
		LIST_PUSH(arena, &part.columns, whole->columns.items[i]);
		LIST_PUSH(arena, &part.sources, source);
	}
	struct column_set columns = column_set_of(arena, &part.columns);
	LIST_EACH(condition, &whole->conditions)
		if (expr_within(*condition, &columns))
			LIST_PUSH(arena, &part.conditions, *condition);
	return part;
}

/* A condition may fail here on a row that another would have dropped; then all rows stay. */
void scan_sift(struct system_scan *scan, unsigned known, struct subject_list *subjects)
{
	struct arena arena = { .budget = scan->arena.budget };
	struct error ignored;
	struct sieve sieve = sieve_within(&arena, &scan->sieve, known);
	struct evaluator *evaluator =
		sieve.conditions.count ? sieve_evaluator(scan, &arena, &sieve, &ignored) : NULL;
	int kept = evaluator ? 0 : subjects->count;
	for (int first = kept; first < subjects->count; first += BATCH_ROWS) {
		size_t count = MIN(subjects->count - first, BATCH_ROWS);
		struct batch batch = sieve_batch(&arena, &sieve, count);
		uint32_t *rows = ARENA_ARRAY(&arena, uint32_t, count);
		for (size_t i = 0; i < count; i++) {
			subjects->items[first + i].arena = &arena;
			sieve_add(&arena, &sieve, &subjects->items[first + i], NULL, &batch, count);
		}
		bool sifted = evaluator_select(evaluator, &arena, &batch, rows, &count, &ignored);
		for (size_t i = 0; i < (sifted ? count : batch.count); i++)
			subjects->items[kept++] = subjects->items[first + (sifted ? rows[i] : i)];
	}
	subjects->count = kept;
	arena_release(&arena);
}

static bool store_pending(struct system_scan *scan, struct error *err)
{
	struct arena *scratch = &scan->scratch;
	struct batch passed = scan->pending;
	if (scan->evaluator) {
		uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, passed.count);
		size_t count;
		if (!evaluator_select(scan->evaluator, scratch, &passed, rows, &count, err))
			return false;
		passed = batch_select(scratch, &passed, rows, count);
	}
	struct batch wanted = { ARENA_ARRAY(scratch, struct vector, scan->wanted->count),
				scan->wanted->count, passed.count };
	for (int i = 0; i < wanted.width; i++)
		wanted.columns[i] = passed.columns[column_list_find(&scan->sieve.columns,
								    scan->wanted->items[i])];
	return !wanted.count || batch_store_append(scan->rows, &wanted, err);
}

static void flush(struct system_scan *scan)
{
	scan->failed = scan->failed ||
		       !interrupt_check(scan->listing.env->interrupt, &scan->error) ||
		       !budget_check(scan->arena.budget, &scan->error) ||
		       (scan->pending.count && !store_pending(scan, &scan->error));
	scan->pending.count = 0;
	arena_reset(&scan->scratch);
}

static void add_row(struct system_scan *scan, const struct subject *subject,
		    const struct value *supplied)
{
	if (!scan->pending.count)
		scan->pending = sieve_batch(&scan->scratch, &scan->sieve, BATCH_ROWS);
	sieve_add(&scan->scratch, &scan->sieve, subject, supplied, &scan->pending, BATCH_ROWS);
	if (scan->pending.count == BATCH_ROWS)
		flush(scan);
}

void listing_add(struct listing *listing, const struct value *values)
{
	add_row(CONTAINER_OF(listing, struct system_scan, listing), NULL, values);
}

void listing_add_constants(struct listing *listing)
{
	listing_add(listing, NULL);
}

void scan_add_subject(struct system_scan *scan, struct subject subject)
{
	add_row(scan, &subject, NULL);
}

static void prepare(struct system_scan *scan, const struct scan_request *request)
{
	struct arena *arena = &scan->arena;
	struct sieve *sieve = &scan->sieve;
	const struct plan *read =
		read_request(arena, request->plan->scan.request, &sieve->conditions);
	const struct table *table = read->table.table;
	sieve->columns = read->columns;
	LIST_EACH(position, &read->table.positions)
		LIST_PUSH(arena, &sieve->sources, table->columns.items[*position].native);
	scan->table = table->native;
	scan->wanted = &request->plan->columns;
	scan->rows = batch_store_for(arena, scan->wanted);
	scan->browser = browser_open(arena, request->env);
	if (standard_table_database(table))
		scan->browser->scope.database = standard_table_database(table);
	scan->listing = (struct listing){ request->env, &scan->browser->scope,
					  scan->browser->rights, arena };
	if (sieve->conditions.count) {
		scan->evaluator = sieve_evaluator(scan, arena, sieve, &scan->error);
		scan->failed = !scan->evaluator;
	}
	scan->base.key_uses = ARENA_ARRAY(arena, enum key_use, request->plan->scan.key_sets.count);
	for (int i = 0; i < request->plan->scan.key_sets.count; i++)
		scan->base.key_uses[i] = KEY_USE_LIST;
}

struct scan *system_scan_open(struct reader *reader, const struct scan_request *request,
			      struct error *err)
{
	struct arena arena = {
		.budget = CONTAINER_OF(reader, struct system_reader, base)->arena.budget
	};
	struct system_scan *scan = ARENA_NEW(&arena, struct system_scan);
	scan->base = (struct scan){ reader, .split_count = 1 };
	scan->cursor.scan = &scan->base;
	scan->arena = arena;
	arena_init(&scan->scratch, arena.budget);
	prepare(scan, request);
	if (!scan->failed && scan->table->list)
		scan->table->list(&scan->listing);
	else if (!scan->failed && scan->table->each)
		walk_sources(scan);
	flush(scan);
	arena_release(&scan->scratch);
	if (!scan->failed)
		return &scan->base;
	*err = scan->error;
	system_scan_close(&scan->base);
	return NULL;
}

void system_scan_close(struct scan *scan)
{
	struct arena arena = CONTAINER_OF(scan, struct system_scan, base)->arena;
	arena_release(&arena);
}

struct cursor *system_cursor_open(struct scan *scan, int split, struct error *err)
{
	return &CONTAINER_OF(scan, struct system_scan, base)->cursor;
}

bool system_cursor_next(struct cursor *cursor, struct arena *arena, struct batch *out,
			struct error *err)
{
	struct system_scan *scan = CONTAINER_OF(cursor, struct system_scan, cursor);
	size_t count = MIN(scan->rows->count - scan->rows_sent, BATCH_ROWS);
	*out = (struct batch){ 0 };
	if (count) {
		struct batch view = batch_store_view(arena, scan->rows, scan->rows_sent, count);
		*out = batch_clone(arena, &view);
	}
	scan->rows_sent += count;
	return true;
}

void system_cursor_close(struct cursor *cursor)
{
}
