/* expr/string/digest.c: MD5 and SHA-2. */
/* The interface of OpenSSL 3 allocates for each value, which costs half as much as a short hash. */
#define OPENSSL_API_COMPAT 10101
#include <openssl/md5.h>
#include <openssl/sha.h>

#include "expr/string/strings.h"

static bool give_digest(struct call *call, struct span digest, struct text *out, struct error *err)
{
	if (call->expr->type.id == TYPE_BYTEA)
		return GIVE(text_copy(call->arena, digest.data, digest.length));
	return hex_text(call, digest, out, err);
}

#define DIGEST_KERNEL(name, algorithm, context_type)                                         \
	static bool name##_of(struct call *call, struct span bytes, struct text *out,        \
			      struct error *err)                                             \
	{                                                                                    \
		context_type context;                                                        \
		char digest[algorithm##_DIGEST_LENGTH];                                      \
		algorithm##_Init(&context);                                                  \
		algorithm##_Update(&context, bytes.data, bytes.length);                      \
		algorithm##_Final((uint8_t *)digest, &context);                              \
		return give_digest(call, (struct span){ digest, sizeof(digest) }, out, err); \
	}                                                                                    \
	TEXT_KERNEL(name, struct text, name##_of(call, text, out, err))

DIGEST_KERNEL(md5, MD5, MD5_CTX)
DIGEST_KERNEL(sha224, SHA224, SHA256_CTX)
DIGEST_KERNEL(sha256, SHA256, SHA256_CTX)
DIGEST_KERNEL(sha384, SHA384, SHA512_CTX)
DIGEST_KERNEL(sha512, SHA512, SHA512_CTX)

static const struct function rows[] = {
	{ "md5", TYPE_TEXT, { TYPE_TEXT }, 0, md5 },
	{ "md5", TYPE_TEXT, { TYPE_BYTEA }, 0, md5 },
	{ "sha224", TYPE_BYTEA, { TYPE_BYTEA }, 0, sha224 },
	{ "sha256", TYPE_BYTEA, { TYPE_BYTEA }, 0, sha256 },
	{ "sha384", TYPE_BYTEA, { TYPE_BYTEA }, 0, sha384 },
	{ "sha512", TYPE_BYTEA, { TYPE_BYTEA }, 0, sha512 },
};

FUNCTION_TABLE(digest_functions, "Hashes", rows);
