/* expr/string/digest.c: MD5 and SHA-2. */
#include <openssl/evp.h>

#include "expr/string/strings.h"

struct digester {
	EVP_MD *algorithm;
	EVP_MD_CTX *context;
};

static void release_digester(void *resource)
{
	struct digester *digester = resource;
	EVP_MD_CTX_free(digester->context);
	EVP_MD_free(digester->algorithm);
}

/* OpenSSL knows each algorithm by the name of its function. */
static bool digest_one(struct call *call, struct span bytes, struct text *out, struct error *err)
{
	const char *name = call->expr->function->name;
	struct digester *digester = *call->state;
	if (!digester) {
		digester = *call->state = ARENA_NEW(call->state_arena, struct digester);
		*digester = (struct digester){ EVP_MD_fetch(NULL, name, NULL), EVP_MD_CTX_new() };
		arena_defer(call->state_arena, release_digester, digester);
	}
	uint8_t digest[EVP_MAX_MD_SIZE];
	unsigned size;
	if (!digester->algorithm || !digester->context ||
	    !EVP_DigestInit_ex2(digester->context, digester->algorithm, NULL) ||
	    !EVP_DigestUpdate(digester->context, bytes.data, bytes.length) ||
	    !EVP_DigestFinal_ex(digester->context, digest, &size))
		return error_set(err, SQLSTATE_INTERNAL_ERROR, "could not compute %s hash", name);
	if (call->expr->type.id == TYPE_BYTEA)
		return GIVE(text_copy(call->arena, (char *)digest, size));
	return hex_text(call, (struct span){ (char *)digest, size }, out, err);
}

TEXT_KERNEL(digest, struct text, digest_one(call, text, out, err))

static const struct function rows[] = {
	{ "md5", TYPE_TEXT, { TYPE_TEXT }, 0, digest },
	{ "md5", TYPE_TEXT, { TYPE_BYTEA }, 0, digest },
	{ "sha224", TYPE_BYTEA, { TYPE_BYTEA }, 0, digest },
	{ "sha256", TYPE_BYTEA, { TYPE_BYTEA }, 0, digest },
	{ "sha384", TYPE_BYTEA, { TYPE_BYTEA }, 0, digest },
	{ "sha512", TYPE_BYTEA, { TYPE_BYTEA }, 0, digest },
};

FUNCTION_TABLE(digest_functions, "Hashes", rows);
