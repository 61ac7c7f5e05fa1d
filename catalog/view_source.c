/* catalog/view_source.c: one source over the file of views and the store of materialized ones. */
#include "catalog/view_source.h"

#include <unistd.h>

#include "catalog/views.h"
#include "catalog/write.h"

#define FILE_NAME "views.db"
#define STORE_FOLDER "materialized"

/* It lies in its own arena. */
struct view_source {
	struct source source;
	const char *path;
	const char *folder;
	const struct connector *kind; /* of the store; NULL if this build has none */
	pthread_mutex_t opening;
	struct source *_Atomic store; /* in a branch, the store's branch */
	struct arena arena;
};

static struct view_source *own(struct source *source)
{
	return CONTAINER_OF(source, struct view_source, source);
}

const char *view_source_path(struct source *source)
{
	return own(source)->path;
}

static void adopt(struct view_source *views, struct source *store)
{
	views->source.costs = store->costs;
	views->source.max_cursors = store->max_cursors;
	views->store = store;
}

static bool open_store(struct view_source *views, struct error *err)
{
	pthread_mutex_lock(&views->opening);
	if (!views->store) {
		const struct property_key *tables[] = { views->kind->keys, views->kind->more_keys,
							NULL };
		struct properties *none = properties_parse(&views->arena, views->folder, "", err);
		none->data_folder = views->folder;
		struct source *store = properties_check(&views->arena, none, tables, err)
					       ? views->kind->open(none, err)
					       : NULL;
		if (store)
			adopt(views, store);
	}
	pthread_mutex_unlock(&views->opening);
	return views->store;
}

/* Sets `store`, unless nobody has made a materialized view yet. */
static bool look_for_store(struct view_source *views, struct error *err)
{
	return views->store || !views->kind || access(views->folder, F_OK) != 0 ||
	       open_store(views, err);
}

static bool describe_tables(struct source *source, struct arena *arena, const char *schema,
			    const char *name, struct table_list *out, struct error *err)
{
	struct view_source *views = own(source);
	if (schema && strcmp(schema, DEFAULT_SCHEMA) != 0)
		return true;
	struct table_list stored = { 0 };
	if (!views_describe(source, arena, name, out, err) || !look_for_store(views, err) ||
	    (views->store && !views->kind->describe_tables(views->store, arena, DEFAULT_SCHEMA,
							   name, &stored, err)))
		return false;
	LIST_APPEND(arena, out, &stored);
	return true;
}

static bool list_tables(struct source *source, struct arena *arena, const char *schema,
			struct table_list *out, struct error *err)
{
	return describe_tables(source, arena, schema, NULL, out, err);
}

static bool list_schemas(struct source *source, struct arena *arena, struct string_list *out,
			 struct error *err)
{
	LIST_PUSH(arena, out, DEFAULT_SCHEMA);
	return true;
}

static void report_caches(struct source *source, struct arena *arena, struct cache_reports *out)
{
	if (own(source)->store)
		own(source)->kind->report_caches(own(source)->store, arena, out);
}

static struct table_files list_files(struct source *source, struct arena *arena)
{
	struct view_source *views = own(source);
	struct error ignored;
	return look_for_store(views, &ignored) && views->store
		       ? views->kind->writes->list_files(views->store, arena)
		       : (struct table_files){ 0 };
}

/* These are only called for a table that the store has described. */

static bool read_statistics(struct source *source, struct arena *arena, struct table *table,
			    struct error *err)
{
	return table_is_plain_view(table) ||
	       own(source)->kind->read_statistics(own(source)->store, arena, table, err);
}

static enum pushdown offer(struct source *source, struct arena *arena, const struct plan *plan,
			   const char **reason)
{
	return own(source)->kind->offer(own(source)->store, arena, plan, reason);
}

static const char *explain(struct source *source, struct arena *arena,
			   const struct scan_request *request)
{
	return own(source)->kind->explain(own(source)->store, arena, request);
}

static struct reader *begin_reading(struct source *source, const struct read_options *options,
				    struct error *err)
{
	return own(source)->kind->begin(own(source)->store, options, err);
}

static struct writer *begin_writing(struct source *source, const struct write_request *request,
				    struct error *err)
{
	return own(source)->kind->writes->begin(own(source)->store, request, err);
}

/* These are only called on a branch. */

static bool change(struct source *source, const struct table_change *change, struct error *err)
{
	return own(source)->kind->writes->change(own(source)->store, change, err);
}

static void freeze(struct source *source, struct reader *snapshot)
{
	own(source)->kind->writes->freeze(own(source)->store, snapshot);
}

static bool merge(struct source *source, struct interrupt *interrupt, struct error *err)
{
	return own(source)->kind->writes->merge(own(source)->store, interrupt, err);
}

static int mark(struct source *source)
{
	return own(source)->kind->writes->mark(own(source)->store);
}

static void go_back(struct source *source, int place)
{
	own(source)->kind->writes->rewind(own(source)->store, place);
}

static struct view_source *source_new(const struct view_source *model)
{
	struct arena arena = { 0 };
	struct view_source *views = ARENA_NEW(&arena, struct view_source);
	*views = (struct view_source){
		{ model->source.connector }, model->path,   model->folder, model->kind,
		PTHREAD_MUTEX_INITIALIZER,   .arena = arena
	};
	return views;
}

static struct source *branch(struct source *source, struct error *err)
{
	struct view_source *trunk = own(source);
	struct source *store =
		open_store(trunk, err) ? trunk->kind->writes->branch(trunk->store, err) : NULL;
	if (!store)
		return NULL;
	struct view_source *views = source_new(trunk);
	adopt(views, store);
	return &views->source;
}

static void close_source(struct source *source)
{
	struct view_source *views = own(source);
	if (views->store)
		views->kind->close(views->store);
	pthread_mutex_destroy(&views->opening);
	struct arena arena = views->arena;
	arena_release(&arena);
}

/* The calls on a reader, a scan, a cursor or a writer are the store's own. */
static void pass_on(struct arena *arena, const struct connector *store, struct connector *connector)
{
	struct write_calls writes = {
		.is_own = true,
		.kinds = store->writes->kinds,
		.begin = begin_writing,
		.add = store->writes->add,
		.end = store->writes->end,
		.change = change,
		.branch = branch,
		.freeze = freeze,
		.merge = merge,
		.mark = mark,
		.rewind = go_back,
		.list_files = list_files,
	};
	connector->writes = arena_copy(arena, &writes, sizeof(writes));
	connector->takes_all = store->takes_all;
	connector->report_caches = report_caches;
	connector->read_statistics = read_statistics;
	connector->offer = offer;
	connector->explain = explain;
	connector->begin = begin_reading;
	connector->end = store->end;
	connector->scan_open = store->scan_open;
	connector->scan_close = store->scan_close;
	connector->scan_measure = store->scan_measure;
	connector->cursor_open = store->cursor_open;
	connector->cursor_next = store->cursor_next;
	connector->cursor_close = store->cursor_close;
}

void view_source_register(struct catalog_set *set, const struct catalog_loader *loader)
{
	set->views = catalog_new(DEFAULT_DATABASE, NULL);
	struct arena *arena = &set->views->arena;
	struct connector *connector = ARENA_NEW(arena, struct connector);
	*connector = (struct connector){ { "views" },
					 .close = close_source,
					 .list_schemas = list_schemas,
					 .list_tables = list_tables,
					 .describe_tables = describe_tables };
	struct view_source model = { { connector },
				     arena_printf(arena, "%s/" FILE_NAME, loader->data),
				     arena_printf(arena, "%s/" STORE_FOLDER, loader->data) };
	for (const struct connector *const *each = loader->connectors; *each; each++)
		if ((*each)->writes && (*each)->writes->is_own)
			model.kind = *each;
	if (model.kind)
		pass_on(arena, model.kind, connector);
	set->views->source = &source_new(&model)->source;
}
