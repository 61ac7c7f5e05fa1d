/* storage/index/advice.c: the record of filtered columns, and the thread that acts on it. */
#include "storage/index/advice.h"

#include "core/alarm.h"
#include "core/log.h"
#include "core/memory.h"
#include "core/thread.h"
#include "storage/index/set.h"

/* A column gets advice if its scans test so many rows on average, and keep so small a share. */
#define LEAST_ROWS 1000
#define MOST_PASSING 0.1
/* It is followed after so many scans. */
#define SCANS_BEFORE_BUILDING 3
#define MOST_BITMAP_VALUES 1000
#define MAX_RECORDS 10000
/* The builder takes at most this share of max-memory. */
#define MEMORY_SHARE 4
/* Before an automatic index is worked on again. */
#define PAUSE SECOND
#define PAUSE_AFTER_TROUBLE (300 * SECOND)

struct record {
	struct column_usage usage;
	int64_t unindexed_scans;
	enum index_kind best; /* for the conditions seen so far */
	bool is_due;	      /* for the builder */
	int64_t not_before;
};

struct advisor {
	struct index_set *set;
	int64_t room;
	struct interrupt interrupt;
	struct budget budget; /* the builder's */
	pthread_mutex_t lock; /* guards the rest */
	struct arena arena;
	struct LIST(struct record *) records;
	pthread_t builder;
	enum { BUILDER_NONE, BUILDER_RUNNING, BUILDER_DONE } state;
};

struct advisor *advisor_new(struct index_set *set, int64_t room)
{
	struct advisor *advisor = ARENA_NEW(&set->arena, struct advisor);
	*advisor = (struct advisor){ set, room };
	interrupt_init(&advisor->interrupt);
	budget_init(&advisor->budget, NULL, memory_limit() / MEMORY_SHARE);
	pthread_mutex_init(&advisor->lock, NULL);
	return advisor;
}

void advisor_close(struct advisor *advisor)
{
	struct error reason;
	error_set(&reason, SQLSTATE_QUERY_CANCELED, "the catalog is being closed");
	interrupt_raise(&advisor->interrupt, &reason);
	pthread_mutex_lock(&advisor->lock);
	bool has_thread = advisor->state != BUILDER_NONE;
	pthread_mutex_unlock(&advisor->lock);
	if (has_thread)
		pthread_join(advisor->builder, NULL);
	interrupt_release(&advisor->interrupt);
	pthread_mutex_destroy(&advisor->lock);
	arena_release(&advisor->arena);
}

static enum index_kind advice_of(const struct record *record)
{
	const struct column_usage *usage = &record->usage;
	bool gains = usage->tested >= record->unindexed_scans * LEAST_ROWS &&
		     (double)usage->passed <= MOST_PASSING * (double)usage->tested;
	return gains && usage->tested ? record->best : INDEX_NONE;
}

/* The most able index on the column; or NULL. */
static const struct index_definition *index_on(const struct index_list *indexes,
					       const struct column_usage *usage)
{
	const struct index_definition *best = NULL;
	LIST_EACH(index, indexes)
		if (index_is_on(index, usage->schema, usage->table, usage->column) &&
		    (!best || index->kind > best->kind))
			best = index;
	return best;
}

/* Names lie in the advisor's arena, which the catalog's closing alone releases. */
struct usage_list advisor_list(struct advisor *advisor, struct arena *arena)
{
	struct index_keeper *keeper = advisor->set->source->indexes;
	struct index_list indexes = keeper->list(keeper, arena);
	struct usage_list list = { 0 };
	pthread_mutex_lock(&advisor->lock);
	LIST_EACH(record, &advisor->records) {
		struct column_usage usage = (*record)->usage;
		usage.advised = index_on(&indexes, &usage) ? INDEX_NONE : advice_of(*record);
		LIST_PUSH(arena, &list, usage);
	}
	pthread_mutex_unlock(&advisor->lock);
	return list;
}

/* False if the column has an index that somebody made. */
static bool plan_job(struct advisor *advisor, struct arena *arena, const struct column_usage *usage,
		     struct index_job *job)
{
	struct index_list indexes = index_folder_list(&advisor->set->folder, arena);
	const struct index_definition *old = index_on(&indexes, usage);
	job->work = old ? INDEX_UPDATE : INDEX_CREATE;
	job->index = old ? *old : (struct index_definition){ usage->schema,  usage->index_name,
							     usage->table,   usage->column,
							     usage->advised, .is_automatic = true };
	job->room = advisor->room;
	LIST_EACH(index, &indexes)
		job->room -= index->is_automatic && index != old ? index->bytes : 0;
	return job->index.is_automatic && job->index.kind && job->room > 0;
}

/* False if it had better not be tried again soon. */
static bool follow_advice(struct advisor *advisor, struct arena *arena,
			  const struct column_usage *usage)
{
	static const struct expr_env defaults;
	struct source *source = advisor->set->source;
	struct index_job job = { .query = { .filter.env = &defaults,
					    .budget = &advisor->budget,
					    .interrupt = &advisor->interrupt } };
	struct table_list tables = { 0 };
	struct error err;
	if (!plan_job(advisor, arena, usage, &job))
		return false;
	bool ok = source->connector->describe_tables(source, arena, usage->schema, usage->table,
						     &tables, &err);
	if (ok && !tables.count)
		return false;
	job.query.table = ok ? tables.items[0] : NULL;
	ok = ok && index_build(advisor->set, &job, &err);
	if (!ok && !advisor->interrupt.raised)
		log_write(LOG_LEVEL_WARNING, "could not build index \"%s\": %s", job.index.name,
			  err.message);
	return ok && !job.is_full;
}

static struct record *next_due(const struct advisor *advisor)
{
	LIST_EACH(record, &advisor->records)
		if ((*record)->is_due)
			return *record;
	return NULL;
}

static void *run_builder(void *argument)
{
	struct advisor *advisor = argument;
	pthread_mutex_lock(&advisor->lock);
	for (struct record *record; !advisor->interrupt.raised && (record = next_due(advisor));) {
		struct arena arena = { 0 };
		struct column_usage usage = record->usage;
		usage.advised = advice_of(record);
		pthread_mutex_unlock(&advisor->lock);
		bool went_well = follow_advice(advisor, &arena, &usage);
		arena_release(&arena);
		pthread_mutex_lock(&advisor->lock);
		record->is_due = false;
		record->not_before = clock_now() + (went_well ? PAUSE : PAUSE_AFTER_TROUBLE);
	}
	advisor->state = BUILDER_DONE;
	pthread_mutex_unlock(&advisor->lock);
	return NULL;
}

static void schedule(struct advisor *advisor, struct record *record)
{
	if (!advisor->room || clock_now() < record->not_before)
		return;
	record->is_due = true;
	if (advisor->state == BUILDER_DONE)
		pthread_join(advisor->builder, NULL);
	if (advisor->state != BUILDER_RUNNING)
		advisor->state = thread_start(&advisor->builder, run_builder, advisor)
					 ? BUILDER_RUNNING
					 : BUILDER_NONE;
}

/* NULL once there are too many. */
static struct record *record_of(struct advisor *advisor, const struct table *table,
				const char *column)
{
	struct arena *arena = &advisor->arena;
	LIST_EACH(record, &advisor->records) {
		const struct column_usage *usage = &(*record)->usage;
		if (!strcmp(usage->column, column) && !strcmp(usage->table, table->name) &&
		    !strcmp(usage->schema, table->schema))
			return *record;
	}
	if (advisor->records.count == MAX_RECORDS)
		return NULL;
	struct record *record = ARENA_NEW(arena, struct record);
	record->usage =
		(struct column_usage){ arena_strdup(arena, table->schema),
				       arena_strdup(arena, table->name),
				       arena_strdup(arena, column),
				       .index_name = index_usual_name(arena, table->name, column) };
	LIST_PUSH(arena, &advisor->records, record);
	return record;
}

static bool holds_nothing(const struct zone *zone, const struct value *value)
{
	return false;
}

/* Bounds are advised only for files that have none of their own. */
static enum index_kind best_kind(const struct file_query *query, const struct file_table *files,
				 int slot)
{
	static const struct zone empty_bloom = { .may_hold = holds_nothing };
	const struct column_statistics *statistics = query->table->statistics.columns;
	double distinct = statistics ? statistics[query->positions.items[slot]].distinct : 0;
	if (distinct > 0 && distinct <= MOST_BITMAP_VALUES)
		return INDEX_BITMAP;
	if (!zone_may_pass(&query->filter, slot, &empty_bloom))
		return INDEX_BLOOM;
	bool is_text = files->partitions.count && files->partitions.items->format->untyped;
	return is_text && zone_filter_tests(&query->filter, slot) ? INDEX_MINMAX : INDEX_NONE;
}

static void note_slot(const struct index_lookup *lookup, const struct file_table *files, int slot,
		      const struct slot_tally *tally)
{
	const struct file_query *query = lookup->query;
	struct advisor *advisor = lookup->set->advisor;
	enum index_kind best = lookup->kinds[slot] ? INDEX_NONE : best_kind(query, files, slot);
	pthread_mutex_lock(&advisor->lock);
	struct record *record = record_of(advisor, query->table, query->slots.items[slot]->name);
	if (record) {
		record->usage.scans++;
		if (!lookup->kinds[slot]) {
			record->unindexed_scans++;
			record->usage.tested += tally->tested;
			record->usage.passed += tally->passed;
			record->best = MAX(record->best, best);
		}
		if (lookup->kinds[slot]
			    ? lookup->has_gaps[slot]
			    : record->unindexed_scans >= SCANS_BEFORE_BUILDING && advice_of(record))
			schedule(advisor, record);
	}
	pthread_mutex_unlock(&advisor->lock);
}

void advisor_note(const struct index_lookup *lookup, const struct file_table *files,
		  const struct slot_tally *tallies)
{
	const struct file_query *query = lookup->query;
	for (int i = 0; lookup->set && i < query->slots.count; i++)
		if ((tallies[i].tested || lookup->kinds[i]) && query->positions.items[i] >= 0 &&
		    query->positions.items[i] < files->stored_count &&
		    index_takes_type(query->slots.items[i]->type))
			note_slot(lookup, files, i, &tallies[i]);
}
