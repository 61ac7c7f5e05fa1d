/* engine/reader_set.c: readers that last for a transaction, and are lent to its statements. */
#include "engine/reader_set.h"

/* A source may pass its work on, so a reader's own is not always the one that was asked. */
struct shared_reader {
	struct source *source;
	struct reader *reader;
};

struct reader_set {
	pthread_mutex_t lock;
	struct arena arena;
	struct LIST(struct shared_reader) readers;
	/* The readers outlive each statement's own, so they get these. */
	struct budget budget;
	struct interrupt interrupt;
	atomic_int executions;
	atomic_int *sources_held;
};

struct reader_set *reader_set_new(void)
{
	struct arena arena = { 0 };
	struct reader_set *set = ARENA_NEW(&arena, struct reader_set);
	set->arena = arena;
	pthread_mutex_init(&set->lock, NULL);
	interrupt_init(&set->interrupt);
	return set;
}

void reader_set_free(struct reader_set *set)
{
	if (!set)
		return;
	interrupt_clear(&set->interrupt);
	LIST_EACH(shared, &set->readers)
		shared->source->connector->end(shared->reader);
	count_held(set->sources_held, -set->readers.count);
	interrupt_release(&set->interrupt);
	pthread_mutex_destroy(&set->lock);
	struct arena arena = set->arena;
	arena_release(&arena);
}

struct reader *reader_set_borrow(struct reader_set *set, struct source *source,
				 const struct execution_options *statement, struct error *err)
{
	struct reader *found = NULL;
	pthread_mutex_lock(&set->lock);
	LIST_EACH(shared, &set->readers)
		if (shared->source == source)
			found = shared->reader;
	if (!set->readers.count && statement->budget)
		budget_init(&set->budget, statement->budget->parent, statement->budget->limit);
	if (!found) {
		const char *tag = statement->tag ? arena_strdup(&set->arena, statement->tag) : NULL;
		struct read_options *options = ARENA_NEW(&set->arena, struct read_options);
		*options = (struct read_options){ -1, &set->budget, &set->interrupt, tag };
		found = source->connector->begin(source, options, err);
		if (found)
			LIST_PUSH(&set->arena, &set->readers,
				  (struct shared_reader){ source, found });
		set->sources_held = statement->sources_held;
		count_held(set->sources_held, found != NULL);
	}
	pthread_mutex_unlock(&set->lock);
	return found;
}

void reader_set_enter(struct reader_set *set)
{
	if (set && !set->executions++)
		interrupt_clear(&set->interrupt);
}

void reader_set_interrupt(struct reader_set *set, const struct error *reason)
{
	if (set)
		interrupt_raise(&set->interrupt, reason);
}

void reader_set_leave(struct reader_set *set)
{
	if (set)
		set->executions--;
}
