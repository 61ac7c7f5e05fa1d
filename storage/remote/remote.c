/* storage/remote/remote.c: picks a location's protocol, and keeps listings if the user wants. */
#include "storage/remote/remote.h"

#include <inttypes.h>

#include "core/alarm.h"

#define MAX_MILLIS (INT64_MAX / 4 / MILLISECOND)
#define LISTINGS_SIZE ((size_t)64 << 20)

static int64_t read_time(const struct properties *properties, const char *key)
{
	return MIN(properties_number(properties, key), MAX_MILLIS) * MILLISECOND;
}

bool remote_context_init(struct remote_context **out, const struct properties *properties,
			 struct error *err)
{
	struct arena first = { 0 };
	struct remote_context *context = *out = ARENA_NEW(&first, struct remote_context);
	context->arena = first;
	context->metadata_time = read_time(properties, METADATA_TIME_KEY);
	context->listing_ttl = read_time(properties, LISTING_TTL_KEY);
	context->opened_at = clock_now();
	memory_cache_init(&context->listings, context->listing_ttl ? LISTINGS_SIZE : 0);
	return (context->s3 = s3_new(&context->arena, properties, err)) &&
	       (context->webhdfs = webhdfs_new(&context->arena, properties, err)) &&
	       page_cache_init(&context->pages, &context->arena, properties, err);
}

void remote_context_free(struct remote_context *context)
{
	if (!context)
		return;
	struct arena arena = context->arena;
	memory_cache_release(&context->listings);
	arena_release(&arena);
}

const struct protocol *remote_protocol(const struct remote_context *context, const char *location)
{
	return !strncmp(location, "s3", strlen("s3")) ? context->s3 : context->webhdfs;
}

bool remote_call_begin(struct remote_call *call, struct file_access *access, const char *location,
		       struct error *err)
{
	const struct remote_context *context = access->context->remote;
	*call = (struct remote_call){ .protocol = remote_protocol(context, location),
				      .arena = &call->scratch,
				      .interrupt = access->interrupt,
				      .patience =
					      access->is_for_metadata ? context->metadata_time : 0,
				      .requests = &access->requests };
	return location_check(&call->scratch, location, &call->location, err);
}

void remote_call_end(struct remote_call *call)
{
	buffer_release(&call->response.body);
	arena_release(&call->scratch);
}

/* Gives a folder's entries, or the one entry of the location itself. */
static bool ask_server(struct file_access *access, struct arena *arena, const char *location,
		       bool is_listing, struct file_entries *out, struct error *err)
{
	struct remote_call call;
	bool ok = remote_call_begin(&call, access, location, err);
	call.arena = arena;
	if (!is_listing)
		LIST_PUSH(arena, out, (struct file_entry){ 0 });
	ok = ok && (is_listing ? call.protocol->list(&call, out, err)
			       : call.protocol->stat(&call, out->items, err));
	remote_call_end(&call);
	return ok;
}

/* An answer serves to the end of its period, or until any file is found to have changed. */
static bool look_up(struct file_access *access, struct arena *arena, const char *location,
		    bool is_listing, struct file_entries *out, struct error *err)
{
	struct remote_context *context = access->context->remote;
	if (!context->listing_ttl)
		return ask_server(access, arena, location, is_listing, out, err);
	const char *name = arena_printf(arena, "%" PRId64 " %u %d %s",
					(clock_now() - context->opened_at) / context->listing_ttl,
					context->surprises, is_listing, location);
	struct file_entries *kept = memory_cache_get(&context->listings, name, arena);
	cache_use_count(&access->uses[CACHE_LISTINGS], kept);
	if (!kept) {
		struct shared_arena *home = shared_new(NULL);
		shared_give(home, arena);
		kept = ARENA_NEW(&home->arena, struct file_entries);
		if (!ask_server(access, &home->arena, arena_strdup(&home->arena, location),
				is_listing, kept, err))
			return false;
		memory_cache_put(&context->listings, name, kept, home);
	}
	LIST_APPEND(arena, out, kept);
	return true;
}

static bool remote_stat(struct file_access *access, struct arena *arena, const char *location,
			struct file_entry *out, struct error *err)
{
	struct file_entries found = { 0 };
	if (!look_up(access, arena, location, false, &found, err))
		return false;
	*out = *found.items;
	return true;
}

static bool remote_list(struct file_access *access, struct arena *arena, const char *folder,
			struct file_entries *out, struct error *err)
{
	return look_up(access, arena, folder, true, out, err);
}

const struct file_system remote_file_system = { remote_stat, remote_list, remote_open, remote_read,
						remote_expect };
