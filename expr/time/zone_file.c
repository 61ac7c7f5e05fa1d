/* expr/time/zone_file.c: finds, reads and keeps the zones of the system's tzdata (RFC 8536). */
#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <strings.h>

#include "core/bytes.h"
#include "core/list.h"
#include "expr/time/calendar.h"
#include "expr/time/zone_data.h"

#define ZONE_FOLDER "/usr/share/zoneinfo"
#define MAX_FILE_SIZE 65536
#define HEADER_SIZE 44
#define PERIOD_SIZE 6

static struct {
	pthread_mutex_t lock;
	struct arena arena;
	struct LIST(const struct time_zone *) zones;
} cache = { .lock = PTHREAD_MUTEX_INITIALIZER };

struct block {
	size_t changes;
	size_t periods;
	size_t name_bytes;
	size_t leap_seconds;
	size_t size; /* header included */
};

static bool read_header(const char *data, size_t size, size_t time_size, struct block *block)
{
	if (size < HEADER_SIZE || memcmp(data, "TZif", 4) != 0)
		return false;
	size_t flags = (size_t)load_be32(data + 20) + load_be32(data + 24);
	block->leap_seconds = load_be32(data + 28);
	block->changes = load_be32(data + 32);
	block->periods = load_be32(data + 36);
	block->name_bytes = load_be32(data + 40);
	block->size = HEADER_SIZE + block->changes * (time_size + 1) +
		      block->periods * PERIOD_SIZE + block->name_bytes +
		      block->leap_seconds * (time_size + 4) + flags;
	return block->size < size && block->periods;
}

static bool read_periods(struct arena *arena, const char *data, const struct block *block,
			 struct time_zone *zone)
{
	struct zone_period *periods = ARENA_ARRAY(arena, struct zone_period, block->periods);
	const char *names = data + block->periods * PERIOD_SIZE;
	for (size_t i = 0; i < block->periods; i++, data += PERIOD_SIZE) {
		size_t name = (uint8_t)data[5];
		if (name >= block->name_bytes)
			return false;
		periods[i].offset = (int32_t)load_be32(data);
		periods[i].daylight = data[4];
		snprintf(periods[i].abbreviation, sizeof(periods[i].abbreviation), "%.15s",
			 names + name);
	}
	zone->periods = periods;
	return true;
}

static bool read_changes(struct arena *arena, const char *data, const struct block *block,
			 struct time_zone *zone)
{
	int64_t *changes = ARENA_ARRAY(arena, int64_t, block->changes);
	zone->change_count = block->changes;
	zone->changes = changes;
	zone->period_after = arena_copy(arena, data + 8 * block->changes, block->changes);
	for (size_t i = 0; i < block->changes; i++) {
		changes[i] = (int64_t)(load_be64(data + 8 * i) -
				       (uint64_t)UNIX_EPOCH_DAYS * SECONDS_PER_DAY);
		if (zone->period_after[i] >= block->periods)
			return false;
	}
	return true;
}

/* The data has a terminator.  Its first block, of 32-bit times, is for older readers. */
static bool read_zone(struct arena *arena, char *data, size_t size, struct time_zone *zone)
{
	struct block old, block;
	if (!read_header(data, size, 4, &old) ||
	    !read_header(data + old.size, size - old.size, 8, &block) || block.leap_seconds)
		return false;
	const char *body = data + old.size + HEADER_SIZE;
	if (!read_changes(arena, body, &block, zone) ||
	    !read_periods(arena, body + 9 * block.changes, &block, zone))
		return false;
	char *footer = data + old.size + block.size + 1;
	footer[strcspn(footer, "\n")] = '\0';
	if (!zone_rule_parse(footer, &zone->rule)) {
		int last = block.changes ? zone->period_after[block.changes - 1] : 0;
		zone->rule = (struct zone_rule){ .standard = zone->periods[last] };
	}
	return true;
}

/*
 * The path of the entry that has this name in any case.  Only what the folder lists can match,
 * and nothing that starts with a dot, so no name leads out of it.
 */
static const char *find_entry(struct arena *arena, const char *folder, const char *name)
{
	DIR *listing = name[0] == '.' ? NULL : opendir(folder);
	if (!listing)
		return NULL;
	const struct dirent *entry;
	while ((entry = readdir(listing)) && strcasecmp(entry->d_name, name) != 0)
		;
	const char *path = entry ? arena_printf(arena, "%s/%s", folder, entry->d_name) : NULL;
	closedir(listing);
	return path;
}

static const struct time_zone *load_zone(struct arena *scratch, const char *name)
{
	const char *path = ZONE_FOLDER;
	for (char *rest = arena_strdup(scratch, name); rest && path;)
		path = find_entry(scratch, path, strsep(&rest, "/"));
	FILE *file = path ? fopen(path, "rbe") : NULL;
	if (!file)
		return NULL;
	char *data = arena_alloc(scratch, MAX_FILE_SIZE + 1);
	size_t size = fread(data, 1, MAX_FILE_SIZE, file);
	data[size] = '\0';
	fclose(file);

	struct arena_mark mark = arena_mark(&cache.arena);
	struct time_zone *zone = ARENA_NEW(&cache.arena, struct time_zone);
	if (!read_zone(&cache.arena, data, size, zone)) {
		arena_rewind(&cache.arena, mark);
		return NULL;
	}
	zone->name = arena_strdup(&cache.arena, path + sizeof(ZONE_FOLDER));
	LIST_PUSH(&cache.arena, &cache.zones, zone);
	return zone;
}

const struct time_zone *zone_from_file(const char *name)
{
	const struct time_zone *zone = NULL;
	struct arena scratch = { 0 };
	pthread_mutex_lock(&cache.lock);
	for (int i = 0; i < cache.zones.count && !zone; i++)
		if (!strcasecmp(cache.zones.items[i]->name, name))
			zone = cache.zones.items[i];
	if (!zone)
		zone = load_zone(&scratch, name);
	pthread_mutex_unlock(&cache.lock);
	arena_release(&scratch);
	return zone;
}

/* tzdata's own source has a line "Z NAME ..." for each zone, and "L TARGET NAME" for each link. */
struct string_list zone_names(struct arena *arena)
{
	struct string_list names = { 0 };
	char line[256], name[sizeof(line)];
	FILE *file = fopen(ZONE_FOLDER "/tzdata.zi", "re");
	if (!file)
		return names;
	while (fgets(line, sizeof(line), file))
		if (sscanf(line, "Z %255s", name) == 1 || sscanf(line, "L %*s %255s", name) == 1)
			LIST_PUSH(arena, &names, arena_strdup(arena, name));
	fclose(file);
	return names;
}
