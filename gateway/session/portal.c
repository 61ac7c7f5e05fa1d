/* gateway/session/portal.c: plans and runs one statement, and hands out its rows in slices. */
#include "gateway/session/portal.h"

#include "catalog/metadata.h"
#include "catalog/tag.h"
#include "gateway/session/audit.h"
#include "gateway/session/command.h"
#include "gateway/session/result_cache.h"
#include "planner/shared.h"

/* A statement that held this much leaves enough freed memory to be worth handing back. */
#define LARGE_STATEMENT_BYTES ((size_t)1 << 20)

struct portal *portal_new(struct session *session, struct error *err)
{
	struct gateway *gateway = session->gateway;
	struct portal *portal = budget_alloc(&gateway->budget, sizeof(*portal), err);
	if (!portal)
		return NULL;
	*portal = (struct portal){ .session = session, .number = session->portals_opened++ };
	portal->policy = session->policy;
	portal->settings = session_settings(session);
	session_budget_init(session, portal->settings, &portal->budget);
	spill_init(&portal->spill, &portal->budget);
	arena_init(&portal->arena, &portal->budget);
	arena_init(&portal->stored_rows, &portal->spill.budget);
	portal->env = session_env(session, portal->settings);
	return portal;
}

void portal_stop(struct portal *portal)
{
	if (portal->execution)
		execution_close(portal->execution);
	portal->execution = NULL;
	result_cache_abandon(portal);
}

void portal_close(struct portal *portal)
{
	struct session *session = portal->session;
	if (portal->name) {
		struct portal **link = &session->portals;
		while (*link != portal)
			link = &(*link)->next;
		pthread_mutex_lock(&session->lock);
		*link = portal->next;
		pthread_mutex_unlock(&session->lock);
	}
	portal_stop(portal);
	arena_release(&portal->stored_rows);
	spill_release(&portal->spill);
	arena_release(&portal->arena);
	if (atomic_load(&portal->budget.peak) > LARGE_STATEMENT_BYTES)
		atomic_store(&session->gateway->needs_trim, true);
	script_drop(portal->request.script);
	script_drop(portal->planned.script);
	settings_drop(portal->settings);
	budget_free(&session->gateway->budget, portal, sizeof(*portal));
}

static void keep_request(struct request *place, const struct request *request)
{
	script_hold(request->script);
	script_drop(place->script);
	*place = *request;
}

struct name_scope portal_names(const struct portal *portal)
{
	return session_names(portal->session, portal->settings);
}

static struct planner_settings planner_settings(struct portal *portal)
{
	struct planner_settings settings =
		session_planner_settings(portal->session, portal->settings, &portal->env);
	settings.offload.holds_snapshot = transaction_shares_readers(portal);
	settings.view = portal->view;
	if (portal->view)
		settings.cache = NULL;
	else if (transaction_tolerates_staleness(portal))
		settings.max_staleness = settings_number(portal->settings, SETTING_MAX_STALENESS);
	return settings;
}

static const struct arguments *arguments_of(const struct portal *portal)
{
	return portal->arguments.types.count ? &portal->arguments : NULL;
}

static bool recall(struct portal *portal, const struct script *script)
{
	struct planner_settings settings = planner_settings(portal);
	metadata_interrupt = portal->env.interrupt;
	portal->query = planner_recall(&settings, &portal->arena, script->text, script->length,
				       arguments_of(portal));
	metadata_interrupt = NULL;
	return portal->query;
}

static const struct query *plan_in(struct portal *portal, struct arena *arena, struct error *err)
{
	struct request *query = &portal->planned;
	if (!request_parse(query, err))
		return NULL;
	struct planner_settings settings = planner_settings(portal);
	if (settings.names.catalogs->base)
		session_hold_catalogs(portal->session, arena);
	metadata_interrupt = portal->env.interrupt;
	const struct query *planned = planner_plan(&settings, arena, query->statement, query->node,
						   arguments_of(portal), err);
	metadata_interrupt = NULL;
	return planned;
}

static bool plan_anew(struct portal *portal, struct error *err)
{
	portal->query = plan_in(portal, &portal->arena, err);
	return portal->query;
}

void portal_intend(struct portal *portal, const struct request *query)
{
	keep_request(&portal->planned, query);
}

bool portal_plan(struct portal *portal, const struct request *query, struct error *err)
{
	portal_intend(portal, query);
	return (!query->statement && recall(portal, query->script)) || plan_anew(portal, err);
}

static void set_command(struct portal *portal, const struct request *request)
{
	keep_request(&portal->request, request);
	portal->command = command_of(request);
	portal->tag = portal->command->tag;
}

bool portal_recall(struct portal *portal, const struct request *request)
{
	if (portal->session->transaction.state == TRANSACTION_FAILED ||
	    !recall(portal, request->script))
		return false;
	set_command(portal, request);
	keep_request(&portal->planned, request);
	portal->shape = (struct result_shape){ true, portal->query->columns };
	return true;
}

/* A location in any text but the one that the user sent last would mislead. */
static bool fail(struct portal *portal, struct error *err)
{
	if (portal->planned.script && portal->planned.script != portal->request.script)
		err->location = -1;
	portal->state = PORTAL_FAILED;
	portal_stop(portal);
	return false;
}

bool portal_bind(struct portal *portal, const struct request *request, struct error *err)
{
	set_command(portal, request);
	if (!command_check(portal->session, request, err))
		return false;
	const struct command *command = portal->command;
	if (command->bind)
		return command->bind(portal, err) || fail(portal, err);
	return !command->describe || command->describe(portal->session, &portal->arena,
						       request->node, &portal->shape, err);
}

/* A statement keeps its place until it stops, and a cursor takes one again for each FETCH. */
bool portal_admit(struct portal *portal, struct error *err)
{
	struct session *session = portal->session;
	if ((portal->query && portal->query->program.is_short) ||
	    session->ticket.state == TICKET_RUNNING)
		return true;
	if (!portal->execution) {
		struct plan_list reads = portal_table_reads(portal);
		LIST_EACH(read, &reads)
			portal->catalogs |= UINT64_C(1) << (*read)->table.table->catalog->position %
								   ADMISSION_CATALOGS;
	}
	bool is_under_way = portal->execution || session->sources_held ||
			    changes_hold_others(&session->transaction.changes);
	return ticket_enter(&session->ticket, portal->catalogs, is_under_way, &session->interrupt,
			    err);
}

/* Readers that a transaction shares keep their first tag, so that names no statement. */
static const char *make_tag(struct portal *portal, bool is_shared)
{
	struct session *session = portal->session;
	char *tag = arena_alloc(&portal->arena, TAG_SIZE);
	struct asker asker = { session->login.user, session->id };
	if (!is_shared) {
		asker.query_id = portal->query->id;
		asker.statement = session->progress.id;
	}
	tag_write(tag, &asker);
	return tag;
}

bool portal_execute(struct portal *portal, bool profile, struct error *err)
{
	struct session *session = portal->session;
	session->query_id = portal->query->id;
	if (!portal_admit(portal, err))
		return false;
	struct reader_set *readers = transaction_readers(portal);
	struct execution_options options = {
		.env = &portal->env,
		.budget = &portal->budget,
		.tag = make_tag(portal, readers),
		.sources_held = &session->sources_held,
		.profile = profile,
		.traffic = &session->progress.traffic,
		.readers = readers,
		.finish = portal->encoded ? portal_encode_batch : NULL,
		.finish_context = portal,
	};
	portal->execution = execution_open(&portal->query->program, &options, err);
	return portal->execution;
}

static bool pull(struct portal *portal, struct error *err)
{
	return (portal->execution ? portal_admit(portal, err)
				  : portal_execute(portal, false, err)) &&
	       execution_next(portal->execution, &portal->batch.batch, err);
}

/* A source's table no longer fits the plan.  Nothing has been sent, so one more try is safe. */
static bool pull_again(struct portal *portal, struct error *err)
{
	struct result_column_list old = portal->query->columns;
	portal_stop(portal);
	if (!plan_anew(portal, err))
		return false;
	if (portal->described && !check_same_columns(&old, &portal->query->columns, err))
		return false;
	portal->shape.columns = portal->query->columns;
	return pull(portal, err);
}

static bool refill_from_plan(struct portal *portal, size_t limit, struct error *err)
{
	bool first = !portal->execution;
	if (!pull(portal, err) &&
	    !(first && error_is(err, SQLSTATE_SOURCE_TABLE_CHANGED) && pull_again(portal, err)))
		return false;
	result_cache_record(portal, &portal->batch.batch);
	if (!portal->batch.batch.count) {
		portal_stop(portal);
		portal->refill = NULL;
	}
	return true;
}

uint64_t portal_stored_end(const struct portal *portal)
{
	if (!portal->stored.count)
		return 0;
	const struct stored_batch *last = &portal->stored.items[portal->stored.count - 1];
	return last->first + last->batch.count;
}

static bool refill_from_store(struct portal *portal, size_t limit, struct error *err)
{
	if (portal->position >= portal_stored_end(portal))
		return true;
	int low = 0, high = portal->stored.count - 1;
	while (low < high) {
		int middle = (low + high + 1) / 2;
		if (portal->stored.items[middle].first <= portal->position)
			low = middle;
		else
			high = middle - 1;
	}
	portal->batch = portal->stored.items[low];
	return true;
}

static bool refill_first(struct portal *portal, size_t limit, struct error *err)
{
	struct planner_settings settings = planner_settings(portal);
	portal->session->query_id = portal->query->id;
	if (!result_cache_answer(portal, &settings))
		portal->refill = refill_from_plan;
	return portal->refill(portal, limit, err);
}

bool portal_stream(struct portal *portal, struct error *err)
{
	portal->refill = refill_first;
	return true;
}

void portal_store_texts(struct portal *portal, const struct string_list *cells)
{
	struct arena *arena = &portal->arena;
	int width = portal->shape.columns.count;
	struct batch batch = { ARENA_ARRAY(arena, struct vector, width), width,
			       (size_t)(cells->count / width) };
	for (int i = 0; i < width; i++)
		batch.columns[i] =
			vector_new(arena, portal->shape.columns.items[i].type, batch.count);
	for (int i = 0; i < cells->count; i++)
		((struct text *)batch.columns[i % width].values)[i / width] =
			text_of(cells->items[i]);
	LIST_PUSH(arena, &portal->stored, (struct stored_batch){ batch, 0 });
	portal->refill = refill_from_store;
}

bool portal_store_rest(struct portal *portal, struct error *err)
{
	if (portal->refill == refill_from_store)
		return true;
	uint64_t position = portal->position;
	bool past_end = portal->past_end;
	for (;;) {
		struct batch batch;
		uint64_t first = portal->position;
		if (!portal_next(portal, BATCH_ROWS, &batch, err))
			return false;
		if (!batch.count)
			break;
		LIST_PUSH(
			&portal->arena, &portal->stored,
			(struct stored_batch){ batch_clone(&portal->stored_rows, &batch), first });
		if (!budget_check(&portal->budget, err))
			return fail(portal, err);
	}
	portal->position = position;
	portal->past_end = past_end;
	portal->refill = refill_from_store;
	return true;
}

static void take_slice(struct portal *portal, size_t limit, struct batch *out)
{
	const struct batch *batch = &portal->batch.batch;
	size_t skipped = portal->position - portal->batch.first;
	*out = (struct batch){ batch->columns, batch->width, MIN(batch->count - skipped, limit) };
	if (skipped && out->count) {
		if (!portal->slice)
			portal->slice = ARENA_ARRAY(&portal->arena, struct vector, batch->width);
		for (int i = 0; i < batch->width; i++)
			portal->slice[i] = vector_skip(&batch->columns[i], skipped);
		out->columns = portal->slice;
	}
	portal->position += out->count;
	portal->past_end = !out->count;
}

/* A right that is taken away also stops a cursor that is open.  Planning again tells. */
static bool check_rights(struct portal *portal, struct error *err)
{
	if (portal->policy == portal->session->policy || !portal->query)
		return true;
	portal->policy = portal->session->policy;
	struct arena arena;
	arena_init(&arena, &portal->budget);
	bool ok = plan_in(portal, &arena, err);
	arena_release(&arena);
	return ok;
}

/* A text's last statement commits its writes itself, so that its tag confirms them. */
static bool start(struct portal *portal, struct error *err)
{
	struct session *session = portal->session;
	const struct command *command = portal->command;
	portal->state = PORTAL_RUNNING;
	if (!command->keeps_writer && !changes_flush(session, err))
		return false;
	return command->run(portal, err) &&
	       (command->keeps_writer || changes_settle(session, err)) &&
	       audit_statement(portal, err) &&
	       (portal->refill || !transaction_ends_with(portal) || changes_commit(session, err));
}

static bool advance(struct portal *portal, size_t limit, struct error *err)
{
	if (!check_rights(portal, err))
		return false;
	if (portal->state == PORTAL_READY && !start(portal, err))
		return false;
	struct stored_batch *batch = &portal->batch;
	if (portal->position >= batch->first &&
	    portal->position < batch->first + batch->batch.count)
		return true;
	*batch = (struct stored_batch){ .first = portal->position };
	return !portal->refill ||
	       (interrupt_check(portal->env.interrupt, err) && portal->refill(portal, limit, err));
}

bool portal_next(struct portal *portal, size_t limit, struct batch *out, struct error *err)
{
	struct session *session = portal->session;
	if (portal->state == PORTAL_FAILED)
		return error_set(err, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
				 "portal \"%s\" cannot be run", portal->name ? portal->name : "");
	struct portal *outer = session->running;
	if (!outer && (portal->state == PORTAL_READY || !session->progress.id))
		session_show_statement(session, portal->request.script->text);
	session->running = portal;
	bool ok = advance(portal, limit, err);
	session->running = outer;
	session->progress.peak_memory = MAX(session->progress.peak_memory, portal->budget.peak);
	session_pass_notices(session);
	if (!ok)
		return fail(portal, err);
	take_slice(portal, limit, out);
	session->progress.rows += outer ? 0 : out->count;
	return true;
}

bool portal_skip(struct portal *portal, uint64_t *rows, struct error *err)
{
	struct batch batch;
	do {
		if (!portal_next(portal, BATCH_ROWS, &batch, err))
			return false;
		*rows += batch.count;
	} while (batch.count);
	return true;
}

struct read_finder {
	struct arena *arena;
	struct plan_list reads;
};

static void find_reads(struct plan *plan, void *context)
{
	struct read_finder *finder = context;
	if (plan->kind == PLAN_SCAN)
		visit_trees(finder->arena, plan->scan.request, find_reads, finder);
	if (plan->kind == PLAN_TABLE)
		LIST_PUSH(finder->arena, &finder->reads, plan);
}

struct plan_list portal_table_reads(struct portal *portal)
{
	struct read_finder finder = { &portal->arena };
	if (portal->query)
		visit_trees(finder.arena, (struct plan *)portal->query->program.root, find_reads,
			    &finder);
	return finder.reads;
}
