/* gateway/login/access.c: reads the policy again whenever one of its two files changes. */
#include "gateway/login/access.h"

#include <sys/stat.h>

#include "core/log.h"
#include "gateway/login/users.h"
#include "gateway/sleep.h"

/* A file's time moves in ticks, so a second change this soon after the first may not show. */
#define TICK (20 * MILLISECOND)

struct shared_policy {
	struct policy policy;
	atomic_int references;
	struct arena arena;
};

static void drop(void *resource)
{
	struct shared_policy *shared = resource;
	if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
		return;
	struct arena arena = shared->arena;
	arena_release(&arena);
}

void access_init(struct access *access, struct arena *arena, const struct config *config)
{
	*access = (struct access){
		.data = config->data,
		.users_path = arena_printf(arena, "%s/" USERS_FILE, config->data),
		.grants_path = arena_printf(arena, "%s/" ACCESS_FILE, config->etc),
	};
	pthread_mutex_init(&access->lock, NULL);
}

void access_release(struct access *access)
{
	drop(access->current);
	pthread_mutex_destroy(&access->lock);
}

static bool read_policy(const struct access *access, struct arena *arena, struct policy *policy,
			struct error *err)
{
	struct user_file file;
	if (!users_read(arena, access->data, &file, err))
		return false;
	LIST_EACH(user, &file.users)
		LIST_PUSH(arena, &policy->users, (struct rights){ user->name, user->admin });
	return access_file_read(arena, access->grants_path, policy, err);
}

bool access_check(const struct access *access, struct error *err)
{
	struct arena arena = { 0 };
	bool ok = read_policy(access, &arena, &(struct policy){ 0 }, err);
	arena_release(&arena);
	return ok;
}

static void reload(struct access *access, bool quietly)
{
	struct arena arena = { 0 };
	struct shared_policy *shared = ARENA_NEW(&arena, struct shared_policy);
	struct error err;
	if (!read_policy(access, &arena, &shared->policy, &err) && !quietly)
		log_write(LOG_LEVEL_ERROR, "%s; nothing is granted until this is mended",
			  err.message);
	shared->policy.version = ++access->versions;
	shared->references = 1;
	shared->arena = arena;
	drop(access->current);
	access->current = shared;
}

static struct file_stamp stamp_of(const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0)
		return (struct file_stamp){ 0 };
	return (struct file_stamp){ status.st_ctim.tv_sec * SECOND + status.st_ctim.tv_nsec,
				    status.st_size, status.st_ino };
}

static bool is_recent(const struct file_stamp *stamp)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	int64_t age = now.tv_sec * SECOND + now.tv_nsec - stamp->changed;
	return age > -TICK && age < TICK;
}

const struct policy *access_policy(struct access *access, const struct policy *known,
				   struct arena *holder)
{
	struct file_stamp stamps[] = { stamp_of(access->users_path),
				       stamp_of(access->grants_path) };
	pthread_mutex_lock(&access->lock);
	bool same = access->current && memcmp(stamps, access->stamps, sizeof(stamps)) == 0;
	if (!same || !access->settled) {
		memcpy(access->stamps, stamps, sizeof(stamps));
		access->settled = !is_recent(&stamps[0]) && !is_recent(&stamps[1]);
		reload(access, same);
	}
	struct shared_policy *shared = access->current;
	if (&shared->policy != known) {
		shared->references++;
		arena_defer(holder, drop, shared);
	}
	pthread_mutex_unlock(&access->lock);
	return &shared->policy;
}
