/* gateway/http/lockers.c: finds a login's temporary tables.  None is closed under the lock. */
#include "gateway/http/lockers.h"

#include "gateway/session/write/temporary.h"

#define LOCKERS 256
#define LOCKERS_PER_USER 8

struct locker {
	struct catalog *tables; /* NULL if it is free */
	int64_t expires;
	const char *user, *key; /* in `arena` */
	struct arena arena;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct locker lockers[LOCKERS];
/* No locker expires before this, so most calls of lockers_expire need not look. */
static _Atomic int64_t soonest = INT64_MAX;

/* Under the lock.  The caller drops the result, which may be NULL. */
static struct catalog *vacate(struct locker *locker)
{
	struct catalog *tables = locker->tables;
	arena_release(&locker->arena);
	*locker = (struct locker){ 0 };
	return tables;
}

static struct locker *find(const struct exchange *exchange)
{
	for (struct locker *each = lockers; soonest < INT64_MAX && each < lockers + LOCKERS; each++)
		if (each->tables && !strcmp(each->user, exchange->login.user) &&
		    !strcmp(each->key, exchange->login_key))
			return each;
	return NULL;
}

/* The user's least recently used once that user has a full share, or else a free one, or NULL. */
static struct locker *place_for(const char *user)
{
	struct locker *oldest = NULL, *unused = NULL;
	int owned = 0;
	for (struct locker *each = lockers; each < lockers + LOCKERS; each++) {
		if (!each->tables) {
			unused = each;
		} else if (!strcmp(each->user, user)) {
			owned++;
			oldest = oldest && oldest->expires < each->expires ? oldest : each;
		}
	}
	return owned < LOCKERS_PER_USER ? unused : oldest;
}

/* Under the lock. */
static struct catalog *use(struct exchange *exchange, struct locker *locker)
{
	if (!locker)
		return NULL;
	locker->expires = clock_now() + exchange->gateway->config.upload_lifetime * MILLISECOND;
	soonest = MIN(soonest, locker->expires);
	return catalog_keep(locker->tables, &exchange->arena);
}

struct catalog *locker_find(struct exchange *exchange)
{
	pthread_mutex_lock(&lock);
	struct catalog *tables = use(exchange, find(exchange));
	pthread_mutex_unlock(&lock);
	return tables;
}

struct catalog *locker_claim(struct exchange *exchange, struct catalog *tables, struct error *err)
{
	struct catalog *found = locker_find(exchange);
	if (found)
		return found;
	struct catalog *offered =
		tables ? catalog_hold(tables) : temporary_open(exchange->gateway, err);
	if (!offered)
		return NULL;
	struct catalog *unwanted = offered;
	pthread_mutex_lock(&lock);
	struct locker *locker = find(exchange);
	if (!locker && (locker = place_for(exchange->login.user))) {
		unwanted = vacate(locker);
		locker->tables = offered;
		locker->user = arena_strdup(&locker->arena, exchange->login.user);
		locker->key = arena_strdup(&locker->arena, exchange->login_key);
	}
	found = use(exchange, locker);
	pthread_mutex_unlock(&lock);
	catalog_drop(unwanted);
	if (!found)
		error_set(err, SQLSTATE_TOO_MANY_CONNECTIONS,
			  "too many logins keep temporary tables; try again later");
	return found;
}

void locker_empty(struct exchange *exchange)
{
	pthread_mutex_lock(&lock);
	struct locker *locker = find(exchange);
	struct catalog *tables = locker ? vacate(locker) : NULL;
	pthread_mutex_unlock(&lock);
	catalog_drop(tables);
}

int64_t lockers_expire(int64_t time)
{
	if (time < soonest)
		return soonest;
	struct catalog *expired[LOCKERS];
	int count = 0;
	int64_t next = INT64_MAX;
	pthread_mutex_lock(&lock);
	for (struct locker *each = lockers; each < lockers + LOCKERS; each++) {
		if (each->tables && each->expires <= time)
			expired[count++] = vacate(each);
		else if (each->tables)
			next = MIN(next, each->expires);
	}
	soonest = next;
	pthread_mutex_unlock(&lock);
	while (count)
		catalog_drop(expired[--count]);
	return next;
}
