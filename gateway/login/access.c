/* gateway/login/access.c: reads the policy again whenever one of its two files changes. */
#include "gateway/login/access.h"

#include <sys/stat.h>

#include "core/alarm.h"
#include "core/log.h"
#include "gateway/session/script.h"

/* A file's time moves in ticks, so a second change this soon after the first may not show. */
#define TICK (20 * MILLISECOND)

struct shared_policy {
	struct policy policy;
	struct user_file *users; /* NULL if they could not be read */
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
	buffer_release(&access->grants);
	pthread_mutex_destroy(&access->lock);
}

bool access_check(const struct access *access, struct error *err)
{
	struct arena arena = { 0 };
	const char *path = access->grants_path, *text = NULL;
	if (users_read(&arena, access->data, &(struct user_file){ 0 }, err))
		text = script_read_path(&arena, path, err);
	bool ok = text && access_file_apply(&arena, path, text, &(struct policy){ 0 }, err);
	arena_release(&arena);
	return ok;
}

static struct user_file *copy_users(struct arena *arena, const struct user_file *old)
{
	struct user_file *file = ARENA_NEW(arena, struct user_file);
	file->secret = arena_strdup(arena, old->secret);
	LIST_EACH(user, &old->users)
		LIST_PUSH(arena, &file->users,
			  (struct user){ arena_strdup(arena, user->name), user->admin,
					 user->verifier });
	return file;
}

static bool read_users(struct access *access, struct arena *arena, struct shared_policy *shared,
		       struct error *err)
{
	const struct user_file *old = access->current ? access->current->users : NULL;
	shared->users = ARENA_NEW(arena, struct user_file);
	bool ok = users_read(arena, access->data, shared->users, err);
	if (!ok)
		shared->users = old ? copy_users(arena, old) : NULL;
	if (shared->users)
		LIST_EACH(user, &shared->users->users)
			LIST_PUSH(arena, &shared->policy.users,
				  (struct rights){ user->name, user->admin });
	return ok;
}

static bool read_grants(struct access *access, struct arena *arena, struct policy *policy,
			struct error *err)
{
	const char *path = access->grants_path, *text = script_read_path(arena, path, err);
	if (text && access_file_apply(arena, path, text, policy, err)) {
		access->grants.length = 0;
		buffer_puts(&access->grants, text);
		return true;
	}
	text = arena_strdup(arena, buffer_string(&access->grants));
	access_file_apply(arena, path, text, policy, &(struct error){ 0 });
	return false;
}

static void complain(const struct error *mistake, bool quietly)
{
	if (!quietly)
		log_write(LOG_LEVEL_ERROR, "%s; the file's changes wait until this is mended",
			  mistake->message);
}

static void reload(struct access *access, bool quietly)
{
	struct arena arena = { 0 };
	struct shared_policy *shared = ARENA_NEW(&arena, struct shared_policy);
	struct error err;
	if (!read_users(access, &arena, shared, &err))
		complain(&err, quietly);
	if (!read_grants(access, &arena, &shared->policy, &err))
		complain(&err, quietly);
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

const struct user_file *access_users(struct access *access, struct arena *holder)
{
	return CONTAINER_OF(access_policy(access, NULL, holder), struct shared_policy, policy)
		->users;
}
