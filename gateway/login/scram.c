/* gateway/login/scram.c: makes verifiers, and checks a client's proof against one. */
#include "gateway/login/scram.h"

#include <limits.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <unicode/usprep.h>
#include <unicode/ustring.h>

#define ITERATIONS 4096
#define NONCE_BYTES 18
#define PREPARED_MAX (4 * PASSWORD_MAX_BYTES)
#define BINDING_HEADER "p=tls-server-end-point,,"

static void put_base64(struct buffer *out, const void *data, size_t length)
{
	char *room = buffer_reserve(out, length / 3 * 4 + 5);
	if (room)
		out->length += (size_t)EVP_EncodeBlock((unsigned char *)room, data, (int)length);
}

/* Reads exactly `size` bytes, at most a key's, and then the character `end`; or gives NULL. */
static const char *take_base64(const char *text, unsigned char *out, size_t size, char end)
{
	unsigned char bytes[SCRAM_KEY_BYTES + 2];
	size_t length = (size + 2) / 3 * 4;
	if (!text || strnlen(text, length) < length || text[length] != end ||
	    EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)length) < (int)size)
		return NULL;
	memcpy(out, bytes, size);
	return text + length + 1;
}

static bool sign(const void *key, size_t key_length, const char *text, unsigned char *out)
{
	return HMAC(EVP_sha256(), key, (int)key_length, (const unsigned char *)text, strlen(text),
		    out, NULL);
}

/* SASLprep.  Clients use a password as it is if that fails, so we must too. */
static const char *normalize(const char *password, char *out)
{
	UChar typed[PREPARED_MAX], prepared[PREPARED_MAX];
	int32_t length = 0;
	UErrorCode status = U_ZERO_ERROR;
	UStringPrepProfile *profile = usprep_openByType(USPREP_RFC4013_SASLPREP, &status);
	u_strFromUTF8(typed, PREPARED_MAX, &length, password, -1, &status);
	length = usprep_prepare(profile, typed, length, prepared, PREPARED_MAX, USPREP_DEFAULT,
				NULL, &status);
	u_strToUTF8(out, PREPARED_MAX - 1, &length, prepared, length, &status);
	usprep_close(profile);
	return U_SUCCESS(status) && length ? out : password;
}

/* Makes the keys from the salt and the iterations. */
static bool derive_keys(const char *password, struct scram_verifier *out, struct error *err)
{
	if (strlen(password) > PASSWORD_MAX_BYTES)
		return error_set(err, SQLSTATE_INVALID_PASSWORD,
				 "a password cannot be longer than %d bytes", PASSWORD_MAX_BYTES);
	char prepared[PREPARED_MAX] = { 0 };
	unsigned char salted[SCRAM_KEY_BYTES], client_key[SCRAM_KEY_BYTES];
	password = normalize(password, prepared);
	if (!PKCS5_PBKDF2_HMAC(password, (int)strlen(password), out->salt, sizeof(out->salt),
			       out->iterations, EVP_sha256(), sizeof(salted), salted))
		return error_set(err, SQLSTATE_INTERNAL_ERROR, "could not hash the password");
	sign(salted, sizeof(salted), "Client Key", client_key);
	SHA256(client_key, sizeof(client_key), out->stored_key);
	sign(salted, sizeof(salted), "Server Key", out->server_key);
	return true;
}

bool scram_verifier_new(const char *password, struct scram_verifier *out, struct error *err)
{
	out->iterations = ITERATIONS;
	arc4random_buf(out->salt, sizeof(out->salt));
	return derive_keys(password, out, err);
}

bool scram_verifier_accepts(const struct scram_verifier *verifier, const char *password)
{
	struct scram_verifier typed = *verifier;
	struct error ignored;
	return derive_keys(password, &typed, &ignored) &&
	       !CRYPTO_memcmp(typed.stored_key, verifier->stored_key, sizeof(typed.stored_key));
}

bool scram_quick_digest(const struct scram_verifier *verifier, const char *password,
			unsigned char out[SCRAM_KEY_BYTES])
{
	return sign(verifier->stored_key, sizeof(verifier->stored_key), password, out);
}

struct scram_verifier scram_verifier_mock(const char *secret, const char *name)
{
	struct scram_verifier verifier = { .iterations = ITERATIONS };
	unsigned char hash[SCRAM_KEY_BYTES];
	sign(secret, strlen(secret), name, hash);
	memcpy(verifier.salt, hash, sizeof(verifier.salt));
	arc4random_buf(verifier.stored_key, sizeof(verifier.stored_key));
	return verifier;
}

void scram_verifier_print(const struct scram_verifier *verifier, struct buffer *out)
{
	buffer_printf(out, SCRAM_MECHANISM "$%d:", verifier->iterations);
	put_base64(out, verifier->salt, sizeof(verifier->salt));
	buffer_putc(out, '$');
	put_base64(out, verifier->stored_key, sizeof(verifier->stored_key));
	buffer_putc(out, ':');
	put_base64(out, verifier->server_key, sizeof(verifier->server_key));
}

/* The rest of the text; NULL if it begins otherwise. */
static const char *after(const char *text, const char *prefix)
{
	return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool scram_verifier_parse(const char *text, struct scram_verifier *out)
{
	text = after(text, SCRAM_MECHANISM "$");
	if (!text)
		return false;
	char *end;
	long iterations = strtol(text, &end, 10);
	out->iterations = (int)iterations;
	text = take_base64(after(end, ":"), out->salt, sizeof(out->salt), '$');
	text = take_base64(text, out->stored_key, sizeof(out->stored_key), ':');
	text = take_base64(text, out->server_key, sizeof(out->server_key), '\0');
	return text && iterations > 0 && iterations <= INT_MAX;
}

static const char *malformed(const char *what, struct error *err)
{
	error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "malformed SCRAM message: %s", what);
	return NULL;
}

/*
 * The message after its header, which says whether the client binds the login to the TLS
 * channel.  "y" means that it could, but saw no offer: under TLS, someone has removed ours.
 */
static const char *skip_header(const struct scram *scram, const char *mechanism,
			       const char *message, struct error *err)
{
	const char *rest = NULL;
	if (scram->binding && strcmp(mechanism, SCRAM_MECHANISM_PLUS) == 0)
		rest = after(message, BINDING_HEADER);
	else if (strcmp(mechanism, SCRAM_MECHANISM) == 0)
		rest = after(message, *message == 'y' && !scram->binding ? "y,," : "n,,");
	return rest ? rest : malformed("the mechanism or its channel binding was not offered", err);
}

static const char *binding_attribute(const struct scram *scram, const char *header, size_t length)
{
	struct buffer data = { 0 }, text = { 0 };
	buffer_append(&data, header, length);
	if (*header == 'p')
		buffer_append(&data, scram->binding, scram->binding_length);
	put_base64(&text, data.data, data.length);
	buffer_release(&data);
	return buffer_finish(&text, scram->arena);
}

const char *scram_challenge(struct scram *scram, const char *mechanism, const char *message,
			    struct error *err)
{
	const char *bare = skip_header(scram, mechanism, message, err);
	if (!bare)
		return NULL;
	const char *client_nonce = after(bare, "n=") ? after(strchr(bare, ','), ",r=") : NULL;
	if (!client_nonce)
		return malformed("there is no nonce", err);

	unsigned char random[NONCE_BYTES];
	arc4random_buf(random, sizeof(random));
	struct buffer text = { 0 };
	buffer_printf(&text, "r=%.*s", (int)strcspn(client_nonce, ","), client_nonce);
	put_base64(&text, random, sizeof(random));
	scram->proof_prefix = arena_printf(
		scram->arena, "c=%s,%s,",
		binding_attribute(scram, message, (size_t)(bare - message)), buffer_string(&text));
	buffer_puts(&text, ",s=");
	put_base64(&text, scram->verifier.salt, sizeof(scram->verifier.salt));
	buffer_printf(&text, ",i=%d", scram->verifier.iterations);
	const char *challenge = buffer_finish(&text, scram->arena);
	scram->transcript = arena_printf(scram->arena, "%s,%s", bare, challenge);
	return challenge;
}

const char *scram_verify(struct scram *scram, const char *message, struct error *err)
{
	const struct scram_verifier *verifier = &scram->verifier;
	if (!after(message, scram->proof_prefix))
		return malformed("the nonce or the channel binding does not match", err);
	const char *last = strrchr(message, ',');
	unsigned char key[SCRAM_KEY_BYTES], signature[SCRAM_KEY_BYTES], hash[SCRAM_KEY_BYTES];
	if (!take_base64(after(last, ",p="), key, sizeof(key), '\0'))
		return malformed("there is no proof", err);

	const char *transcript = arena_printf(scram->arena, "%s,%.*s", scram->transcript,
					      (int)(last - message), message);
	sign(verifier->stored_key, SCRAM_KEY_BYTES, transcript, signature);
	for (size_t i = 0; i < sizeof(key); i++)
		key[i] ^= signature[i];
	if (!SHA256(key, sizeof(key), hash) ||
	    CRYPTO_memcmp(hash, verifier->stored_key, sizeof(hash)) != 0) {
		error_set(err, SQLSTATE_INVALID_PASSWORD, "password authentication failed");
		return NULL;
	}
	sign(verifier->server_key, SCRAM_KEY_BYTES, transcript, signature);
	struct buffer text = { 0 };
	buffer_puts(&text, "v=");
	put_base64(&text, signature, sizeof(signature));
	return buffer_finish(&text, scram->arena);
}
