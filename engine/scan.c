/* engine/scan.c: the stage that hands a scan's batches to its pipeline. */
#include "engine/scan.h"

#include "engine/compile.h"

/* A source may cut a scan finer than it has cursors, so that they finish at about one time. */
#define SPLITS_PER_CURSOR 4

struct scan_reader {
	struct chunk *held; /* has the batch that it gave last */
	struct task *feed;
};

static void *scan_open_reader(struct stage *stage, struct arena *arena, struct error *err)
{
	return ARENA_NEW(arena, struct scan_reader);
}

static enum read_result scan_read(struct stage *stage, void *state, struct arena *scratch,
				  struct batch *out, struct error *err)
{
	struct scan_stage *scan = (struct scan_stage *)stage;
	struct scan_reader *reader = state;
	run_lock(stage->run);
	if (reader->held)
		scan_recycle(scan, reader->held);
	while (scan->lanes_feed && !scan->first && scan->parked.first)
		feeds_run_one(scan, &reader->feed);
	struct chunk *chunk = reader->held = scan->first;
	bool ended = scan->unwanted;
	if (chunk) {
		scan->first = chunk->next;
		scan->queued--;
		scan->queued_bytes -= chunk->arena.size;
		*out = chunk->batch;
	}
	feeds_resume(scan);
	run_unlock(stage->run);
	return chunk ? READ_ROWS : ended ? READ_END : READ_WAIT;
}

static void end_read_ahead(struct scan_stage *scan)
{
	scan->stage.run->execution->read_ahead -= scan->read_ahead;
	scan->read_ahead = 0;
}

static void scan_start(struct stage *stage)
{
	struct scan_stage *scan = (struct scan_stage *)stage;
	scan->demanded = true;
	scan->lanes_feed =
		scan->channel->catalog->source->is_local && stage->pipeline->spare_lanes > 1;
	end_read_ahead(scan);
	feeds_resume(scan);
	feeds_dispatch(scan->channel);
}

static void scan_stop(struct stage *stage)
{
	end_read_ahead((struct scan_stage *)stage);
	scan_give_up((struct scan_stage *)stage);
}

static bool has_no_keys(const struct expr *condition, const struct expr_env *env)
{
	if (condition->kind != EXPR_KEY_TEST)
		return false;
	const struct key_set *set = env->key_sets[condition->key_test.set];
	return set && !set->count && !set->has_null;
}

/* True if part of a request gives no rows once those that fail its key tests are dropped. */
static bool gives_nothing(const struct scan_stage *scan, const struct plan *plan)
{
	struct plan *const *inputs = plan->inputs.items;
	switch (plan->kind) {
	case PLAN_SHIPPED:
		return !scan->shipped[plan->shipped]->rows->count;
	case PLAN_FILTER:
		LIST_EACH(condition, &plan->filter.conditions)
			if (has_no_keys(*condition, scan->stage.env))
				return true;
		return gives_nothing(scan, inputs[0]);
	case PLAN_AGGREGATE:
		return plan->aggregate.keys.count && !plan->aggregate.sets.count &&
		       gives_nothing(scan, inputs[0]);
	case PLAN_JOIN:
		return (!join_keeps_unmatched_right(plan->join.kind) &&
			gives_nothing(scan, inputs[0])) ||
		       (!join_keeps_unmatched_left(plan->join.kind) &&
			gives_nothing(scan, inputs[1]));
	case PLAN_PROJECT:
	case PLAN_SORT:
	case PLAN_LIMIT:
		return gives_nothing(scan, inputs[0]);
	default:
		return false;
	}
}

static struct shipped_rows *view_shipped(struct scan_stage *scan)
{
	struct arena *arena = scan->stage.run->arena;
	int count = scan->stage.plan->inputs.count;
	struct shipped_rows *shipped = ARENA_ARRAY(arena, struct shipped_rows, count);
	for (int i = 0; i < count; i++) {
		const struct batch_store *rows = scan->shipped[i]->rows;
		shipped[i].columns = batch_store_view(arena, rows, 0, rows->count).columns;
		shipped[i].count = rows->count;
	}
	return shipped;
}

/* Puts a filter on the request, if the source takes it. */
static void add_bound(struct scan_stage *scan, const struct scan_bound *bound)
{
	struct plan_builder builder = { scan->stage.run->arena };
	const struct key_set *set = scan->stage.env->key_sets[bound->key_set];
	if (!set || set->min.null)
		return;
	bool lower = bound->op == COMPARE_GT || bound->op == COMPARE_GE;
	struct expr_list test = { 0 };
	LIST_PUSH(builder.arena, &test,
		  expr_compare(
			  builder.arena, bound->op, expr_column(builder.arena, bound->column),
			  expr_const(builder.arena, set->keys.type, lower ? set->min : set->max)));
	struct plan *plan = plan_clone(builder.arena, scan->request.plan);
	struct source *source = plan->scan.catalog->source;
	struct plan *filter = plan_filter(&builder, plan->scan.request, test);
	filter->rows = plan->scan.request->rows;
	const char *reason;
	enum pushdown answer = source->connector->offer(source, builder.arena, filter, &reason);
	filter->filter.superset = answer == PUSHDOWN_SUPERSET;
	plan->scan.request = filter;
	if (answer != PUSHDOWN_DECLINED)
		scan->request.plan = plan;
}

static void request_complete(void *argument)
{
	struct scan_stage *scan = argument;
	if (scan->state != SCAN_BLOCKED || scan->stage.scope->stopped)
		return;
	if (gives_nothing(scan, scan->stage.plan->scan.request)) {
		scan_give_up(scan);
		return;
	}
	scan->request.shipped = view_shipped(scan);
	LIST_EACH(bound, &scan->stage.plan->scan.bounds)
		add_bound(scan, bound);
	scan->state = SCAN_READY;
	feeds_dispatch(scan->channel);
}

static bool compile_inputs(struct scan_stage *scan, struct error *err)
{
	struct run *run = scan->stage.run;
	const struct plan *plan = scan->stage.plan;
	scan->shipped = ARENA_ARRAY(run->arena, struct collector *, plan->inputs.count);
	for (int i = 0; i < plan->inputs.count; i++) {
		scan->shipped[i] = compile_collector(run, plan, plan->inputs.items[i], err);
		if (!scan->shipped[i])
			return false;
		scan->shipped[i]->stage.users++;
		stage_need(&scan->stage, &scan->shipped[i]->stage);
		gate_follow(run, &scan->ready, &scan->shipped[i]->stage.finished);
	}
	LIST_EACH(set, &plan->scan.key_sets)
		gate_follow(run, &scan->ready, run->execution->key_gates[*set]);
	LIST_EACH(bound, &plan->scan.bounds)
		gate_follow(run, &scan->ready, run->execution->key_gates[bound->key_set]);
	gate_follow(run, &scan->ready, run->scope->hold);
	gate_notify(run, &scan->ready, request_complete, scan);
	return true;
}

bool compile_scan(struct run *run, const struct plan *plan, struct stage *next, struct error *err)
{
	static const struct stage_ops ops = { .open_reader = scan_open_reader,
					      .read = scan_read,
					      .start = scan_start,
					      .stop = scan_stop };
	if (!catalog_usable(plan->scan.catalog, err))
		return false;
	struct scan_stage *scan = STAGE_NEW(run, struct scan_stage, &ops, plan);
	if (!compile_inputs(scan, err))
		return false;
	int cursors = plan->scan.catalog->source->max_cursors;
	bool is_whole = plan->scan.ordered || run->is_inline || cursors <= 1;
	scan->request =
		(struct scan_request){ .plan = plan,
				       .env = scan->stage.env,
				       .max_splits = is_whole ? 1 : cursors * SPLITS_PER_CURSOR,
				       .is_short = run->is_inline };
	scan->stage.order = plan->scan.ordered ? ORDER_STRICT : ORDER_NONE;
	scan->stage.users++; /* until the scan is closed */
	scan->channel = channel_for(run->execution, plan->scan.catalog);
	scan->channel->wanted++;
	scan->channel->unclosed++;
	LIST_PUSH(run->arena, &scan->channel->scans, scan);
	pipeline_add(&scan->stage, next);
	return true;
}
