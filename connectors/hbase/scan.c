/*
 * connectors/hbase/scan.c: reads a request's ranges of keys, with a split for each region.  A
 * cursor knows the key that it has come to, so after any failure it can find the region again and
 * go on.
 */
#include "connectors/common/rows.h"
#include "connectors/hbase/hbase.h"

#define GETS_PER_CALL 1000

struct hbase_plan {
	struct key_ranges ranges;
	struct selection selection;
	struct regions regions;
	struct key_ranges splits;
};

/* Regions that hold no wanted key get no split, and the rest share them if they must. */
static void cut_splits(struct nosql_scan *scan, struct hbase_plan *plan)
{
	struct arena *arena = &scan->arena;
	struct LIST(bytes_t) starts = { 0 };
	int at = 0;
	LIST_EACH(region, &plan->regions) {
		while (at < plan->ranges.count &&
		       !key_is_before(region->keys.start, plan->ranges.items[at].stop))
			at++;
		if (at < plan->ranges.count &&
		    key_is_before(plan->ranges.items[at].start, region->keys.stop))
			LIST_PUSH(arena, &starts, region->keys.start);
	}
	int count = scan->base.split_count = MAX(1, MIN(starts.count, scan->max_splits));
	bytes_t start = bytes_of("");
	for (int64_t i = 1; i <= count; i++) {
		bytes_t stop = i < count ? starts.items[i * starts.count / count] : bytes_of("");
		LIST_PUSH(arena, &plan->splits, (struct key_range){ start, stop });
		start = stop;
	}
}

bool hbase_prepare(struct nosql_scan *scan, struct error *err)
{
	struct arena *arena = &scan->arena;
	struct hbase_plan *plan = scan->own = ARENA_NEW(arena, struct hbase_plan);
	plan->ranges = ranges_of_keys(arena, scan->request.filter);
	plan->selection = hbase_select(arena, &scan->request);
	if (scan->tag) {
		Hb__Attribute *id = plan->selection.id = ARENA_NEW(arena, Hb__Attribute);
		hb__attribute__init(id);
		id->name = "_operation.attributes.id";
		id->value = arena_strdup(arena, scan->tag);
	}
	if (!hbase_recall_regions(scan, &plan->regions) &&
	    !hbase_find_regions(scan, arena, &(struct retry){ 0 }, &plan->regions, err))
		return false;
	cut_splits(scan, plan);
	return true;
}

static bytes_t position_of(const struct hbase_cursor *cursor)
{
	return bytes_at(cursor->position.data, cursor->position.length);
}

static void move_to(struct hbase_cursor *cursor, bytes_t key)
{
	cursor->position.length = 0;
	buffer_append(&cursor->position, key.data, key.len);
}

static void move_past(struct hbase_cursor *cursor, bytes_t stop)
{
	move_to(cursor, stop);
	cursor->at_end = !stop.len;
}

/* Moves on to the next wanted key and its region.  False if the split has none left. */
static bool seek(struct hbase_cursor *cursor, const struct hbase_plan *plan)
{
	const struct key_ranges *ranges = &plan->ranges;
	while (cursor->range < ranges->count &&
	       !key_is_before(position_of(cursor), ranges->items[cursor->range].stop))
		cursor->range++;
	if (cursor->at_end || cursor->range == ranges->count)
		return false;
	if (bytes_compare(position_of(cursor), ranges->items[cursor->range].start) < 0)
		move_to(cursor, ranges->items[cursor->range].start);
	while (!key_is_before(position_of(cursor), cursor->regions.items[cursor->region].keys.stop))
		cursor->region++;
	return key_is_before(position_of(cursor), plan->splits.items[cursor->base.split].stop);
}

static bool scan_on(struct hbase_cursor *cursor, struct error *err)
{
	struct scanner *scanner = &cursor->scanner;
	int64_t wanted = cursor->base.scan->request.limit - cursor->base.rows;
	if (!scanner_next(scanner, &cursor->page, wanted, &cursor->cells, err))
		return false;
	struct hbase_cell last = { 0 };
	for (bytes_t rest = cursor->cells; rest.len;)
		if (!cell_take(&rest, &last))
			return rows_malformed(err);
	if (scanner->done) {
		move_past(cursor, scanner->keys.stop);
		scanner_close(scanner);
	} else if (cursor->cells.len) {
		move_to(cursor, key_after(&cursor->page, last.row));
	}
	return true;
}

static Hb__Action *new_get(struct arena *arena, const struct selection *selection, bytes_t row,
			   size_t index)
{
	Hb__Get *get = ARENA_NEW(arena, Hb__Get);
	Hb__Action *action = ARENA_NEW(arena, Hb__Action);
	hb__get__init(get);
	hb__action__init(action);
	get->row = row;
	get->columns = selection->columns.items;
	get->n_columns = (size_t)selection->columns.count;
	get->filter = selection->filter;
	get->id = selection->id;
	action->index = (uint32_t)index;
	action->get = get;
	return action;
}

/* Uses the outcomes up to the first that failed, as those past the limit of a reply's size do. */
static bool take_outcomes(struct hbase_cursor *cursor, const struct key_range *asked, size_t count,
			  const struct hbase_call *call, struct error *err)
{
	const Hb__RegionOutcomes *region = ((const Hb__MultiReply *)call->reply)->region;
	const Hb__Exception *exception = region->exception;
	bytes_t rest = call->cells;
	size_t used = 0;
	for (; !exception && used < MIN(count, region->n_outcomes); used++) {
		const Hb__Outcome *outcome = region->outcomes[used];
		if ((exception = outcome->exception) || !outcome->result || outcome->index != used)
			break;
		for (int i = 0; i < outcome->result->cell_count; i++)
			if (!cell_take(&rest, &(struct hbase_cell){ 0 }))
				return rows_malformed(err);
	}
	if (!used)
		return exception ? hbase_exception(exception, err) : rows_malformed(err);
	cursor->cells = bytes_at(call->cells.data, call->cells.len - rest.len);
	move_past(cursor, asked[used - 1].stop);
	return true;
}

static bool get_rows(struct hbase_cursor *cursor, const struct hbase_plan *plan,
		     const struct region *region, bytes_t stop, struct error *err)
{
	const struct key_range *asked = &plan->ranges.items[cursor->range];
	size_t most = (size_t)MIN(plan->ranges.count - cursor->range, GETS_PER_CALL), count = 0;
	Hb__RegionName name = HB__REGION_NAME__INIT;
	Hb__RegionActions actions = HB__REGION_ACTIONS__INIT;
	Hb__MultiRequest request = HB__MULTI_REQUEST__INIT;
	actions.actions = ARENA_ARRAY(&cursor->page, Hb__Action *, most);
	for (; count < most && range_is_point(&asked[count]) &&
	       key_is_before(asked[count].start, stop);
	     count++)
		actions.actions[count] =
			new_get(&cursor->page, &plan->selection, asked[count].start, count);
	name.name = region->name;
	actions.region = &name;
	actions.n_actions = count;
	request.region = &actions;
	struct hbase_call call = { &region->server, .method = "Multi", &request,
				   &hb__multi_reply__descriptor, &cursor->page };
	struct nosql_scan *scan = cursor->base.scan;
	return hbase_call(scan->source, scan, &call, err) &&
	       take_outcomes(cursor, asked, count, &call, err);
}

static bool read_page(struct hbase_cursor *cursor, const struct hbase_plan *plan, struct error *err)
{
	if (cursor->scanner.is_open)
		return scan_on(cursor, err);
	if ((cursor->base.done = !seek(cursor, plan)))
		return true;
	const struct key_range *range = &plan->ranges.items[cursor->range];
	const struct region *region = &cursor->regions.items[cursor->region];
	bytes_t stop = stop_least(region->keys.stop, plan->splits.items[cursor->base.split].stop);
	/* No row has an empty key, or one this long, and the server would refuse to look. */
	if (range_is_point(range) && (!range->start.len || range->start.len > INT16_MAX)) {
		move_past(cursor, range->stop);
		return true;
	}
	if (range_is_point(range))
		return get_rows(cursor, plan, region, stop, err);
	cursor->scanner = (struct scanner){ cursor->base.scan->source,
					    cursor->base.scan,
					    *region,
					    { position_of(cursor), stop_least(range->stop, stop) },
					    &plan->selection };
	return scan_on(cursor, err);
}

static bool next_page(struct hbase_cursor *cursor, struct error *err)
{
	struct nosql_scan *scan = cursor->base.scan;
	arena_reset(&cursor->page);
	if (read_page(cursor, scan->own, err)) {
		cursor->retry.count = 0;
		return true;
	}
	cursor->cells.len = 0;
	cursor->region = 0;
	hbase_forget_regions(scan);
	if (!hbase_retry(scan, &cursor->retry, err))
		return false;
	scanner_close(&cursor->scanner);
	return hbase_find_regions(scan, &cursor->base.arena, &cursor->retry, &cursor->regions, err);
}

void hbase_start(struct nosql_cursor *base)
{
	struct hbase_cursor *cursor = CONTAINER_OF(base, struct hbase_cursor, base);
	const struct hbase_plan *plan = base->scan->own;
	cursor->regions = plan->regions;
	arena_init(&cursor->page, base->arena.budget);
	move_to(cursor, plan->splits.items[base->split].start);
	hbase_reader_init(&cursor->reader, base);
}

bool hbase_fetch(struct nosql_cursor *base, struct nosql_rows *rows, struct error *err)
{
	struct hbase_cursor *cursor = CONTAINER_OF(base, struct hbase_cursor, base);
	if (!cursor->cells.len)
		return next_page(cursor, err);
	while (cursor->cells.len && !nosql_rows_full(rows))
		if (!hbase_add_row(&cursor->reader, &cursor->cells, rows, err))
			return false;
	return true;
}

void hbase_stop(struct nosql_cursor *base)
{
	struct hbase_cursor *cursor = CONTAINER_OF(base, struct hbase_cursor, base);
	scanner_close(&cursor->scanner);
	buffer_release(&cursor->position);
	arena_release(&cursor->page);
}
