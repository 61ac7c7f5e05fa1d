/*
 * connectors/store/branch.c: a transaction, as a list of edits.  It shows them applied to the
 * latest state, and applies them once more to commit.
 */
#include "connectors/store/store.h"
#include "core/alarm.h"

/* One that holds a claim waits only so long for another, since that one may be waiting for it. */
#define DEADLOCK_PATIENCE (5 * SECOND)

struct branch {
	struct store_source source;
	struct arena arena;
	pthread_mutex_t lock; /* guards the rest */
	struct edit_list edits;
	struct edit_list undone;	  /* their files stay, since a cursor may be on them */
	struct arena held;		  /* the claims, and `frozen` */
	struct LIST(int64_t) claimed;	  /* tables */
	const struct store_state *frozen; /* or NULL */
	struct store_state *view;	  /* or NULL; its base with the first ... */
	int applied;			  /* ... so many edits */
};

struct source *branch_open(struct source *trunk, struct error *err)
{
	struct arena arena = { 0 };
	struct branch *branch = ARENA_NEW(&arena, struct branch);
	*branch = (struct branch){ *store_source_of(trunk), arena };
	branch->source.branch = branch;
	branch->source.base.indexes = &branch->source.keeper;
	pthread_mutex_init(&branch->lock, NULL);
	return &branch->source.base;
}

void branch_freeze(struct source *source, struct reader *snapshot)
{
	struct branch *branch = store_source_of(source)->branch;
	branch->frozen = CONTAINER_OF(snapshot, struct store_reader, base)->state;
	store_keep(branch->source.store, branch->frozen, &branch->held);
}

static void forget_view(struct branch *branch)
{
	if (branch->view)
		shared_drop(branch->view->home);
	branch->view = NULL;
	branch->applied = 0;
}

static bool update_view(struct branch *branch, const struct store_state *base, struct error *err)
{
	if (branch->view && branch->view->base != base)
		forget_view(branch);
	if (branch->applied == branch->edits.count)
		return true;
	struct arena scratch = { 0 };
	struct draft draft;
	bool ok = draft_make(&draft, &scratch, branch->view ? branch->view : base,
			     branch->edits.items + branch->applied,
			     branch->edits.count - branch->applied, false, err);
	arena_release(&scratch);
	if (!ok)
		return false;
	forget_view(branch);
	branch->view = draft.state;
	branch->view->base = base->base;
	branch->applied = branch->edits.count;
	shared_lend(base->home, &branch->view->home->arena);
	return true;
}

/* Under the branch's lock. */
static const struct store_state *look(struct branch *branch, struct arena *arena, struct error *err)
{
	struct store *store = branch->source.store;
	const struct store_state *base =
		branch->frozen ? branch->frozen : store_latest(store, arena, err);
	if (!base || !update_view(branch, base, err))
		return NULL;
	const struct store_state *state = branch->view ? branch->view : base;
	store_keep(store, state, arena);
	return state;
}

const struct store_state *source_snapshot(struct store_source *source, struct arena *arena,
					  struct error *err)
{
	struct branch *branch = source->branch;
	if (!branch)
		return store_latest(source->store, arena, err);
	pthread_mutex_lock(&branch->lock);
	const struct store_state *state = look(branch, arena, err);
	pthread_mutex_unlock(&branch->lock);
	return state;
}

bool source_claim_table(struct store_source *source, int64_t table, struct arena *arena,
			struct interrupt *interrupt, struct error *err)
{
	struct branch *branch = source->branch;
	if (!branch)
		return locks_claim_table(source->store, table, -1, arena, interrupt, err);
	LIST_EACH(claimed, &branch->claimed)
		if (*claimed == table)
			return true;
	if (!locks_claim_table(source->store, table, branch->claimed.count ? DEADLOCK_PATIENCE : -1,
			       &branch->held, interrupt, err))
		return false;
	LIST_PUSH(&branch->arena, &branch->claimed, table);
	return true;
}

static void undo(struct branch *branch, int mark)
{
	if (mark < branch->applied)
		forget_view(branch);
	while (branch->edits.count > mark)
		LIST_PUSH(&branch->arena, &branch->undone,
			  branch->edits.items[--branch->edits.count]);
}

bool source_edit(struct store_source *source, const struct edit *edit, struct interrupt *interrupt,
		 struct error *err)
{
	struct branch *branch = source->branch;
	if (!branch)
		return store_commit(source->store, edit, 1, interrupt, err);
	struct arena scratch = { 0 };
	pthread_mutex_lock(&branch->lock);
	LIST_PUSH(&branch->arena, &branch->edits, edit_copy(&branch->arena, edit));
	bool ok = look(branch, &scratch, err);
	if (!ok)
		undo(branch, branch->edits.count - 1);
	pthread_mutex_unlock(&branch->lock);
	arena_release(&scratch);
	return ok;
}

bool branch_merge(struct source *source, struct interrupt *interrupt, struct error *err)
{
	struct branch *branch = store_source_of(source)->branch;
	struct store *store = branch->source.store;
	pthread_mutex_lock(&branch->lock);
	bool ok = !branch->edits.count ||
		  store_commit(store, branch->edits.items, branch->edits.count, interrupt, err);
	branch->edits.count = branch->claimed.count = 0;
	branch->frozen = NULL;
	forget_view(branch);
	arena_release(&branch->held);
	pthread_mutex_unlock(&branch->lock);
	return ok;
}

int branch_mark(struct source *source)
{
	return store_source_of(source)->branch->edits.count;
}

void branch_rewind(struct source *source, int mark)
{
	struct branch *branch = store_source_of(source)->branch;
	pthread_mutex_lock(&branch->lock);
	undo(branch, mark);
	pthread_mutex_unlock(&branch->lock);
}

void branch_close(struct branch *branch)
{
	struct store *store = branch->source.store;
	undo(branch, 0);
	garbage_discard(store, branch->undone.items, branch->undone.count);
	arena_release(&branch->held);
	pthread_mutex_destroy(&branch->lock);
	struct arena arena = branch->arena;
	arena_release(&arena);
	garbage_collect_now(store);
}
