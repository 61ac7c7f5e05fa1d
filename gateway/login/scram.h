/* gateway/login/scram.h: the server's side of SCRAM-SHA-256 (RFC 5802 and RFC 7677). */
#ifndef GATEWAY_LOGIN_SCRAM_H
#define GATEWAY_LOGIN_SCRAM_H

#include "core/buffer.h"

#define SCRAM_MECHANISM "SCRAM-SHA-256"
#define SCRAM_MECHANISM_PLUS "SCRAM-SHA-256-PLUS"
#define SCRAM_KEY_BYTES 32
#define SCRAM_SALT_BYTES 16
#define PASSWORD_MAX_BYTES 1024

/* Enough to check a password, but not to log in with. */
struct scram_verifier {
	int iterations;
	unsigned char salt[SCRAM_SALT_BYTES];
	unsigned char stored_key[SCRAM_KEY_BYTES];
	unsigned char server_key[SCRAM_KEY_BYTES];
};

bool scram_verifier_new(const char *password, struct scram_verifier *out, struct error *err);
/* For a client that sends the password itself. */
bool scram_verifier_accepts(const struct scram_verifier *verifier, const char *password);
/* Quick to make, so never to be stored.  It differs for each verifier. */
bool scram_quick_digest(const struct scram_verifier *verifier, const char *password,
			unsigned char out[SCRAM_KEY_BYTES]);
/* For a name that has no login: no password fits it, and it looks the same each time. */
struct scram_verifier scram_verifier_mock(const char *secret, const char *name);
/* In the form of PostgreSQL's pg_authid. */
void scram_verifier_print(const struct scram_verifier *verifier, struct buffer *out);
bool scram_verifier_parse(const char *text, struct scram_verifier *out);

/* One login.  Fill in the first four members; the texts that it gives lie in the arena. */
struct scram {
	struct arena *arena;
	struct scram_verifier verifier;
	const unsigned char *binding; /* the TLS certificate's hash; NULL without TLS */
	size_t binding_length;
	const char *proof_prefix; /* how the client's last message must begin */
	const char *transcript;
};

/* Answers the client's first message. */
const char *scram_challenge(struct scram *scram, const char *mechanism, const char *message,
			    struct error *err);
/* Answers its last.  A wrong password fails with 28P01. */
const char *scram_verify(struct scram *scram, const char *message, struct error *err);

#endif
