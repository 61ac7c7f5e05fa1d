/* gateway/tls.h: the server's certificate. */
#ifndef GATEWAY_TLS_H
#define GATEWAY_TLS_H

#include <openssl/evp.h>

#include "gateway/config.h"

struct tls {
	SSL_CTX *context;
	const char *certificate_pem; /* with its chain; these two are for the HTTP library */
	const char *key_pem;
	unsigned char hash[EVP_MAX_MD_SIZE]; /* of the certificate, for channel binding, ... */
	unsigned hash_length;		     /* ... or 0 if its kind has none */
};

/* Uses the configured certificate, or else a self-signed one that it keeps in the data folder. */
struct tls *tls_open(struct arena *arena, const struct config *config, struct error *err);

#endif
