/*
 * gateway/http/identity.c: who is asking, by a Basic login or a cookie.  Only a cookie's hash is
 * kept, with the salt of the password that earned it, so that a new password ends it.
 */
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <strings.h>

#include "expr/string/strings.h"
#include "expr/time/calendar.h"
#include "gateway/http/library.h"
#include "gateway/http/lockers.h"
#include "gateway/http/routes.h"
#include "gateway/login/login.h"
#include "gateway/login/users.h"
#include "gateway/session/audit.h"

#define COOKIE "ferryql"
#define COOKIE_SECONDS (12 * 3600)
#define TOKEN_BYTES 32
#define BASIC "Basic "

static const char *in_hex(struct arena *arena, const unsigned char *bytes, size_t count)
{
	char *text = arena_zalloc(arena, 2 * count + 1);
	hex_encode((struct span){ (const char *)bytes, count }, text);
	return text;
}

static const char *hash_of(struct arena *arena, const char *token)
{
	unsigned char hash[SHA256_DIGEST_LENGTH];
	SHA256((const unsigned char *)token, strlen(token), hash);
	return in_hex(arena, hash, sizeof(hash));
}

static const char *salt_of(const struct scram *scram)
{
	return in_hex(scram->arena, scram->verifier.salt, sizeof(scram->verifier.salt));
}

static bool unknown(struct exchange *exchange, const char *why, struct error *err)
{
	return exchange_refuse(exchange, MHD_HTTP_UNAUTHORIZED, SQLSTATE_INVALID_AUTHORIZATION, err,
			       "%s", why);
}

static bool check_password(struct exchange *exchange, const char *user, const char *password,
			   struct scram *scram, struct error *err)
{
	struct gateway *gateway = exchange->gateway;
	struct login login = exchange->login;
	login.user = user;
	if (!*user || strlen(user) > USER_NAME_MAX_BYTES || !utf8_is_valid(user, strlen(user)))
		return unknown(exchange, "that cannot be a user's name", err);
	login.admin = login.trusted = gateway->config.trust;
	if (!login.trusted && !login_begin(gateway, &login, scram, err))
		return false;
	if (!login.trusted && !login_check_password(gateway, &login, &scram->verifier, password,
						    &exchange->lost, err)) {
		bool wrong = error_is(err, SQLSTATE_INVALID_PASSWORD);
		exchange->status = wrong ? MHD_HTTP_UNAUTHORIZED : MHD_HTTP_TOO_MANY_REQUESTS;
		return false;
	}
	audit_login(gateway, &login, NULL);
	exchange->login_key = login.trusted ? "" : salt_of(scram);
	exchange->login = login;
	return true;
}

static bool check_basic(struct exchange *exchange, const char *header, struct error *err)
{
	if (strncasecmp(header, BASIC, strlen(BASIC)) != 0)
		return unknown(exchange, "the only kind of Authorization is Basic", err);
	const char *encoded = header + strlen(BASIC);
	char *user = arena_zalloc(&exchange->arena, strlen(encoded) + 1);
	int size = EVP_DecodeBlock((unsigned char *)user, (const unsigned char *)encoded,
				   (int)strlen(encoded));
	char *colon = size < 0 ? NULL : strchr(user, ':');
	if (!colon)
		return unknown(exchange, "a Basic login is user:password in base64", err);
	*colon = '\0';
	return check_password(exchange, user, colon + 1, &(struct scram){ &exchange->arena }, err);
}

static bool check_cookie(struct exchange *exchange, const char *token, struct error *err)
{
	struct login login = exchange->login;
	struct scram scram = { &exchange->arena };
	const char *salt = NULL;
	struct state_file file = library_begin(exchange, false, err);
	sqlite3_stmt *row =
		state_query(&file, "SELECT user, salt FROM cookies WHERE hash = ? AND expires > ?",
			    "ti", hash_of(&exchange->arena, token), timestamp_now());
	while (state_next(&file, row)) {
		login.user = state_text(&file, row, 0);
		salt = state_text(&file, row, 1);
	}
	if (!state_end(&file) || (salt && !login_begin(exchange->gateway, &login, &scram, err)))
		return false;
	if (!salt || strcmp(salt, salt_of(&scram)) != 0)
		return unknown(exchange, "the login has ended", err);
	exchange->login_key = hash_of(&exchange->arena, token);
	exchange->login = login;
	return true;
}

bool identify(struct exchange *exchange, struct error *err)
{
	const char *header = http_field(&exchange->headers, "Authorization");
	const char *token = http_field(&exchange->cookies, COOKIE);
	if (header && check_basic(exchange, header, err))
		return true;
	if (exchange->gateway->config.trust) {
		exchange->status = 0;
		exchange->login_key = "";
		exchange->login.user = FIRST_ADMINISTRATOR;
		exchange->login.admin = exchange->login.trusted = true;
		return true;
	}
	if (header)
		return false;
	if (token)
		return check_cookie(exchange, token, err);
	unknown(exchange, "a login is needed", err);
	return error_hint(err, "Send a Basic login, as curl -u NAME does.");
}

static void set_cookie(struct exchange *exchange, const char *token, int seconds)
{
	exchange_set_header(
		exchange, "Set-Cookie",
		arena_printf(&exchange->arena,
			     COOKIE "=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Strict%s", token,
			     seconds, exchange->login.encrypted ? "; Secure" : ""));
}

static bool give_cookie(struct exchange *exchange, const struct scram *scram, struct error *err)
{
	unsigned char bytes[TOKEN_BYTES];
	arc4random_buf(bytes, sizeof(bytes));
	const char *token = in_hex(&exchange->arena, bytes, sizeof(bytes));
	int64_t now = timestamp_now();
	struct state_file file = library_begin(exchange, true, err);
	state_run(&file, "DELETE FROM cookies WHERE expires <= ?", "i", now);
	state_run(&file, "INSERT INTO cookies VALUES (?, ?, ?, ?)", "ttti",
		  hash_of(&exchange->arena, token), exchange->login.user, salt_of(scram),
		  now + (int64_t)COOKIE_SECONDS * 1000000);
	set_cookie(exchange, token, COOKIE_SECONDS);
	return state_end(&file);
}

bool handle_login(struct exchange *exchange, struct error *err)
{
	const char *user, *password;
	struct scram scram = { &exchange->arena };
	return exchange_unpack(exchange, err, "{ssss}", "user", &user, "password", &password) &&
	       check_password(exchange, user, password, &scram, err) &&
	       (exchange->login.trusted || give_cookie(exchange, &scram, err)) &&
	       handle_me(exchange, err);
}

bool handle_logout(struct exchange *exchange, struct error *err)
{
	const char *token = http_field(&exchange->cookies, COOKIE);
	exchange->status = MHD_HTTP_NO_CONTENT;
	locker_empty(exchange);
	if (!token)
		return true;
	set_cookie(exchange, "", 0);
	struct state_file file = library_begin(exchange, true, err);
	state_run(&file, "DELETE FROM cookies WHERE hash = ?", "t",
		  hash_of(&exchange->arena, token));
	return state_end(&file);
}

bool handle_me(struct exchange *exchange, struct error *err)
{
	const struct login *login = &exchange->login;
	return exchange_reply(exchange,
			      json_pack("{sssbsbss}", "user", login->user, "admin", login->admin,
					"trust", login->trusted, "version", PACKAGE_VERSION),
			      err);
}
