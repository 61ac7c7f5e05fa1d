/* gateway/login/access.h: keeps the policy in step with the logins and with ETC/access.sql. */
#ifndef GATEWAY_LOGIN_ACCESS_H
#define GATEWAY_LOGIN_ACCESS_H

#include <pthread.h>

#include "catalog/rights.h"
#include "gateway/config.h"
#include "gateway/login/users.h"

#define ACCESS_FILE "access.sql"

/* Tells one state of a file from another. */
struct file_stamp {
	int64_t changed;
	int64_t size;
	uint64_t inode;
};

struct access {
	const char *data;
	const char *users_path;
	const char *grants_path;
	pthread_mutex_t lock;
	struct shared_policy *current; /* read when it is first needed */
	struct buffer grants;	       /* the access file's last text that had no mistake */
	struct file_stamp stamps[2];
	bool settled; /* the stamps were old enough that a further change must alter them */
	uint64_t versions;
};

void access_init(struct access *access, struct arena *arena, const struct config *config);
void access_release(struct access *access);
/*
 * The policy as the files stand now.  Unless it is `known`, it is held until `holder` is released.
 * While a file has a mistake, what it last said without one holds, and the log says why.
 */
const struct policy *access_policy(struct access *access, const struct policy *known,
				   struct arena *holder);
/* Likewise; NULL if the file has never been sound. */
const struct user_file *access_users(struct access *access, struct arena *holder);
/* Reads both files, only to find mistakes. */
bool access_check(const struct access *access, struct error *err);

/* Adds the grants of that text, which outlives them, to the policy's users: all, or none. */
bool access_file_apply(struct arena *arena, const char *path, const char *text,
		       struct policy *policy, struct error *err);

#endif
