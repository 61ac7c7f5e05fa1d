/*
 * engine/join_spill.c: a join whose right side does not fit in memory.  Both sides are dealt by
 * their keys into partitions, and each pair of those, a *piece*, is then joined in a small run of
 * its own: by the same stages, so a piece that is still too big is cut again.
 *
 * Where cutting cannot help, as when most rows have one key, the right side lies in paged memory.
 */
#include "engine/join.h"

/* What the index and the key sets need for each row. */
#define INDEX_ROW_BYTES 32
/* And what sorting the rows by ranges does. */
#define RANGE_ROW_BYTES 80

bool join_build_wants_spill(const struct join_build *build, const struct batch_store *rows)
{
	size_t bytes = store_bytes(rows);
	size_t index = rows->count * (INDEX_ROW_BYTES * (size_t)build->index_count +
				      (build->range.right.count ? RANGE_ROW_BYTES : 0));
	return build->width && stage_wants_spill(&build->stage, bytes + index,
						 MAX(bytes, index * (size_t)build->stage.workers));
}

/* True if the join is cut by the value that `x IN (subquery)` looks for. */
static bool cuts_by_test(const struct join_build *build)
{
	return build->cut_keys > build->stage.plan->join.keys.count;
}

/* Cut by its test, a join still has to know in each piece if there is a NULL, or any row at all. */
static void note_witnesses(struct join_build *build, struct arena *scratch,
			   const struct batch_store *rows)
{
	const struct vector *key = &rows->columns[0].vector;
	const uint8_t *null = key->nulls ? memchr(key->nulls, 1, rows->count) : NULL;
	run_lock(build->stage.run);
	if (rows->count && (null || !build->witness.count)) {
		struct batch row = batch_store_view(scratch, rows, null ? null - key->nulls : 0, 1);
		build->witness = batch_clone(&build->stage.tapes, &row);
	}
	run_unlock(build->stage.run);
}

bool join_build_spill(struct join_build *build, struct arena *scratch, struct batch_store *rows,
		      struct error *err)
{
	if (cuts_by_test(build))
		note_witnesses(build, scratch, rows);
	return partitions_write_store(&build->stage, &build->right, scratch, rows, build->cut_keys,
				      err);
}

bool join_build_spill_rest(struct join_build *build, struct error *err)
{
	struct arena *scratch = arena_within(&build->stage.arena);
	LIST_EACH(state, &build->stage.states)
		if (!join_build_spill(build, scratch, *(struct batch_store **)*state, err))
			return false;
	for (int number = 0; build->witness.count && number < PARTITION_COUNT; number++)
		if (!tape_write(&build->stage, &build->right.tapes[number], scratch,
				&build->witness, NULL, 1, 0, err))
			return false;
	arena_release(scratch);
	return true;
}

/* The probe of a join that has spilled deals its rows, and gives none. */
static void *dealer_open(struct stage *stage, struct arena *arena, struct error *err)
{
	struct join_probe *probe = (struct join_probe *)stage;
	struct dealer *dealer =
		dealer_new(stage, arena, &probe->left, &probe->build->left_keys, err);
	if (!dealer)
		return NULL;
	dealer->cut_keys = probe->build->cut_keys;
	if (stage->run->is_piece)
		dealer->evaluator = NULL;
	return dealer;
}

static bool dealer_push(struct stage *stage, void *dealer, struct arena *scratch,
			struct batch *batch, struct error *err)
{
	bool ok = dealer_add(dealer, scratch, batch, err);
	batch->count = 0;
	return ok;
}

static bool dealer_finish(struct stage *stage, int step, size_t *parts, struct error *err)
{
	*parts = step ? 0 : (size_t)stage->states.count;
	return true;
}

static bool dealer_finish_part(struct stage *stage, int step, size_t part, struct arena *scratch,
			       struct error *err)
{
	return dealer_flush(stage->states.items[part], scratch, err);
}

/* The source of one side of a piece. */
struct tape_stage {
	struct stage stage;
	struct stage *owner;
	struct tape tape;
};

static enum read_result read_tape(struct stage *stage, void *reader, struct arena *scratch,
				  struct batch *out, struct error *err)
{
	struct tape_stage *source = (struct tape_stage *)stage;
	if (!tape_read(source->owner, &source->tape, scratch, out, err))
		return READ_FAILED;
	return out->count ? READ_ROWS : READ_END;
}

static void compile_tape(struct stage *next, struct scope *scope, struct stage *owner,
			 const struct partitions *partitions, int number)
{
	static const struct stage_ops ops = { .read = read_tape };
	struct tape_stage *source = STAGE_NEW(next->run, struct tape_stage, &ops, next->plan);
	source->stage.scope = scope;
	source->owner = owner;
	if (partitions->tapes)
		source->tape = partitions->tapes[number];
	pipeline_add(&source->stage, next);
}

/* A piece with most of the rows that were cut has them for one key, and cutting again is futile. */
static bool is_worth_cutting(const struct partitions *partitions, int number)
{
	size_t total = 0, rows = partitions->tapes[number].rows;
	for (int i = 0; i < PARTITION_COUNT; i++)
		total += partitions->tapes[i].rows;
	return partitions->depth + 1 < PARTITION_MOST_CUTS && rows < total / 8 * 7 &&
	       rows > BATCH_ROWS;
}

static void begin_piece(struct inner_run *reader, struct join_probe *whole, int number)
{
	struct run *run = inner_run_begin(reader, whole->stage.run->execution);
	const struct plan *plan = whole->stage.plan;
	run->is_piece = true;
	struct join_build *build = join_build_new(run, plan);
	build->probe_scope = scope_new(run, run->scope);
	build->right.depth = whole->build->right.depth + 1;
	compile_tape(&build->stage, run->scope, &whole->build->stage, &whole->build->right, number);
	struct join_probe *probe = join_probe_new(run, build, &run->result);
	compile_tape(&probe->stage, build->probe_scope, &whole->stage, &whole->left, number);
	join_compile_rest(probe, is_worth_cutting(&whole->build->right, number));
	run_start(run);
}

static void *open_pieces(struct stage *stage, struct arena *arena, struct error *err)
{
	struct inner_run *reader = ARENA_NEW(arena, struct inner_run);
	inner_run_init(reader, arena);
	return reader;
}

static enum read_result read_pieces(struct stage *stage, void *state, struct arena *scratch,
				    struct batch *out, struct error *err)
{
	struct join_probe *probe = ((struct join_rest *)stage)->probe;
	struct inner_run *reader = state;
	if (!reader->is_running) {
		int number = partitions_take(&probe->build->right);
		if (number < 0)
			return READ_END;
		if (!probe->left.tapes && !join_keeps_unmatched_right(stage->plan->join.kind))
			return READ_END;
		begin_piece(reader, probe, number);
	}
	if (!run_next(&reader->run, out, err))
		return READ_FAILED;
	if (!out->count)
		inner_run_end(reader);
	return READ_ROWS;
}

void join_turn_to_pieces(struct join_rest *rest)
{
	static const struct stage_ops dealer_ops = { .open = dealer_open,
						     .push = dealer_push,
						     .finish = dealer_finish,
						     .finish_part = dealer_finish_part };
	static const struct stage_ops piece_ops = { .open_reader = open_pieces,
						    .read = read_pieces };
	rest->probe->left.depth = rest->probe->build->right.depth;
	rest->probe->stage.ops = &dealer_ops;
	rest->stage.ops = &piece_ops;
}
