/* gateway/login/login.c: looks a user up, and slows down failed logins. */
#include "gateway/login/login.h"

#include <openssl/crypto.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "gateway/login/users.h"
#include "gateway/session/audit.h"
#include "gateway/sleep.h"

#define FAILURE_DELAY (500 * MILLISECOND)
#define LONGEST_WAIT (10 * SECOND)

/* What is known of one pair of an address and a name, or of the few that share a hash. */
struct caller {
	int64_t turn;				 /* when it may next have an answer */
	int guesses;				 /* unfamiliar passwords that are being checked */
	unsigned char familiar[SCRAM_KEY_BYTES]; /* the digest of its last right password */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the callers */
static struct caller callers[4096];

bool login_begin(struct gateway *gateway, struct login *login, struct scram *scram,
		 struct error *err)
{
	const struct user_file *file = access_users(&gateway->access, scram->arena);
	if (!file)
		return error_set(err, SQLSTATE_SYSTEM_ERROR,
				 "could not read the logins; the server's log says why");
	const struct user *user = users_find(file, login->user);
	struct scram_verifier mock = scram_verifier_mock(file->secret, login->user);
	scram->verifier = user ? user->verifier : mock;
	login->admin = user && user->admin;
	return true;
}

static struct caller *caller_of(const struct login *login)
{
	uint64_t hash = XXH3_64bits(login->address, strlen(login->address));
	hash = XXH3_64bits_withSeed(login->user, strlen(login->user), hash);
	return &callers[hash % ARRAY_SIZE(callers)];
}

/* Under the lock.  When the verdict is due; 0 if too many attempts are waiting. */
static int64_t take_turn(struct caller *caller, bool proved)
{
	int64_t now = clock_now();
	if (caller->turn > now + LONGEST_WAIT)
		return 0;
	return caller->turn = MAX(caller->turn, now) + (proved ? 0 : FAILURE_DELAY);
}

static bool await_verdict(struct gateway *gateway, const struct login *login, bool proved,
			  int64_t due, struct interrupt *interrupt, struct error *err)
{
	if (!due)
		error_set(err, SQLSTATE_INVALID_AUTHORIZATION,
			  "too many failed logins for user \"%s\"; try again shortly", login->user);
	else
		error_set(err, SQLSTATE_INVALID_PASSWORD,
			  "password authentication failed for user \"%s\"", login->user);
	if (due && !proved)
		error_hint(
			err,
			"Check the name and the password. To replace a lost one, an administrator "
			"runs ferryql user remove, and then ferryql user add.");
	if (!due || !proved)
		audit_login(gateway, login, err);
	return due && sleep_until(interrupt, due, err) && proved;
}

bool login_decide(struct gateway *gateway, const struct login *login, bool proved,
		  struct interrupt *interrupt, struct error *err)
{
	pthread_mutex_lock(&lock);
	int64_t due = take_turn(caller_of(login), proved);
	pthread_mutex_unlock(&lock);
	return await_verdict(gateway, login, proved, due, interrupt, err);
}

/*
 * A familiar password is spared the slow hash, but not while the caller is guessing: the time saved
 * would tell a right guess from the wrong ones before its turn.
 */
bool login_check_password(struct gateway *gateway, const struct login *login,
			  const struct scram_verifier *verifier, const char *password,
			  struct interrupt *interrupt, struct error *err)
{
	struct caller *caller = caller_of(login);
	unsigned char digest[SCRAM_KEY_BYTES];
	bool has_digest = scram_quick_digest(verifier, password, digest);
	pthread_mutex_lock(&lock);
	bool familiar = has_digest && !CRYPTO_memcmp(digest, caller->familiar, sizeof(digest));
	bool spared = familiar && !caller->guesses && caller->turn <= clock_now();
	caller->guesses += !familiar;
	pthread_mutex_unlock(&lock);
	bool proved = spared || scram_verifier_accepts(verifier, password);
	pthread_mutex_lock(&lock);
	caller->guesses -= !familiar;
	if (proved && has_digest)
		memcpy(caller->familiar, digest, sizeof(digest));
	int64_t due = take_turn(caller, proved);
	pthread_mutex_unlock(&lock);
	return await_verdict(gateway, login, proved, due, interrupt, err);
}
