/* gateway/tls.c: sets OpenSSL up, and makes a certificate where none is configured. */
#include "gateway/tls.h"

#include <ifaddrs.h>
#include <netdb.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/data_folder.h"
#include "core/log.h"

#define OWN_CERTIFICATE "server.crt"
#define OWN_KEY "server.key"
#define LIFETIME_DAYS 3650

static bool tls_error(const char *what, const char *path, struct error *err)
{
	unsigned long code = ERR_get_error();
	const char *reason = ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code))
						    : ERR_reason_error_string(code);
	ERR_clear_error();
	return error_set(err, SQLSTATE_CONFIG_FILE_ERROR, "could not %s \"%s\": %s", what, path,
			 reason ? reason : "unknown reason");
}

/* The names and addresses by which a client may reach this machine, in OpenSSL's notation. */
static const char *own_names(struct arena *arena, const char *host)
{
	struct buffer names = { 0 };
	struct ifaddrs *interfaces = NULL;
	buffer_printf(&names, "DNS:%s,DNS:localhost", host);
	getifaddrs(&interfaces);
	for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next) {
		char address[NI_MAXHOST];
		if (each->ifa_addr &&
		    !getnameinfo(each->ifa_addr, sizeof(struct sockaddr_in6), address,
				 sizeof(address), NULL, 0, NI_NUMERICHOST) &&
		    !strchr(address, '%'))
			buffer_printf(&names, ",IP:%s", address);
	}
	freeifaddrs(interfaces);
	return buffer_finish(&names, arena);
}

static bool add_names(struct arena *arena, X509 *certificate)
{
	char host[64] = "localhost";
	gethostname(host, sizeof(host) - 1);
	X509_NAME *name = X509_get_subject_name(certificate);
	X509_EXTENSION *names =
		X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, own_names(arena, host));
	bool ok = names && X509_add_ext(certificate, names, -1) &&
		  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_UTF8, (unsigned char *)host, -1,
					     -1, 0) &&
		  X509_set_issuer_name(certificate, name);
	X509_EXTENSION_free(names);
	return ok;
}

static bool self_sign(struct arena *arena, X509 *certificate, EVP_PKEY *key)
{
	return X509_set_version(certificate, X509_VERSION_3) &&
	       ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), arc4random() + 1ULL) &&
	       X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, NULL) &&
	       X509_time_adj_ex(X509_getm_notAfter(certificate), LIFETIME_DAYS, 0, NULL) &&
	       add_names(arena, certificate) && X509_set_pubkey(certificate, key) &&
	       X509_sign(certificate, key, EVP_sha256());
}

static bool save(int folder, const char *name, BIO *pem, struct error *err)
{
	struct buffer contents = { 0 };
	contents.length = (size_t)BIO_get_mem_data(pem, &contents.data);
	return data_folder_write(folder, name, &contents, err) && BIO_reset(pem) > 0;
}

static bool make_certificate(struct arena *arena, int folder, const char *path, struct error *err)
{
	EVP_PKEY *key = EVP_EC_gen("P-256");
	X509 *certificate = X509_new();
	BIO *pem = BIO_new(BIO_s_mem());
	error_set(err, SQLSTATE_INTERNAL_ERROR, "could not make the certificate \"%s\"", path);
	bool ok = key && certificate && pem && self_sign(arena, certificate, key) &&
		  PEM_write_bio_PrivateKey(pem, key, NULL, NULL, 0, NULL, NULL) &&
		  save(folder, OWN_KEY, pem, err) && PEM_write_bio_X509(pem, certificate) &&
		  save(folder, OWN_CERTIFICATE, pem, err);
	BIO_free(pem);
	X509_free(certificate);
	EVP_PKEY_free(key);
	if (ok)
		log_write(LOG_LEVEL_INFO, "made the self-signed certificate %s", path);
	return ok;
}

static bool ensure_certificate(struct arena *arena, const char *data, const char *path,
			       struct error *err)
{
	int folder = data_folder_lock(data, err);
	if (folder < 0)
		return false;
	bool ok = access(path, F_OK) == 0 || make_certificate(arena, folder, path, err);
	close(folder);
	return ok;
}

/* RFC 5929: the hash that signed the certificate, but no weaker than SHA-256. */
static void hash_certificate(struct tls *tls)
{
	X509 *certificate = SSL_CTX_get0_certificate(tls->context);
	int nid = NID_undef;
	X509_get_signature_info(certificate, &nid, NULL, NULL, NULL);
	const EVP_MD *digest =
		nid == NID_md5 || nid == NID_sha1 ? EVP_sha256() : EVP_get_digestbynid(nid);
	if (!digest || !X509_digest(certificate, digest, tls->hash, &tls->hash_length))
		tls->hash_length = 0;
}

static bool load(SSL_CTX *context, const char *certificate, const char *key, struct error *err)
{
	SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
	SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
	SSL_CTX_set_num_tickets(context, 0);
	SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
	SSL_CTX_set_read_ahead(context, 1);
	SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS |
					  SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
	/* An empty pass phrase, so that an encrypted key fails rather than prompts. */
	SSL_CTX_set_default_passwd_cb_userdata(context, "");
	if (SSL_CTX_use_certificate_chain_file(context, certificate) != 1)
		return tls_error("load the certificate", certificate, err);
	if (SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) != 1 ||
	    SSL_CTX_check_private_key(context) != 1)
		return tls_error("load the certificate's key", key, err);
	return true;
}

static const char *take_text(struct arena *arena, BIO *pem)
{
	char *data;
	size_t length = (size_t)BIO_get_mem_data(pem, &data);
	const char *text = arena_strndup(arena, data, length);
	return BIO_reset(pem) > 0 ? text : NULL;
}

/* From what was loaded, since the files may have changed again. */
static bool export_pem(struct arena *arena, struct tls *tls)
{
	STACK_OF(X509) *chain = NULL;
	BIO *pem = BIO_new(BIO_s_mem());
	bool ok = pem && PEM_write_bio_X509(pem, SSL_CTX_get0_certificate(tls->context)) &&
		  SSL_CTX_get0_chain_certs(tls->context, &chain);
	for (int i = 0; ok && i < sk_X509_num(chain); i++)
		ok = PEM_write_bio_X509(pem, sk_X509_value(chain, i));
	tls->certificate_pem = ok ? take_text(arena, pem) : NULL;
	if (tls->certificate_pem &&
	    PEM_write_bio_PrivateKey(pem, SSL_CTX_get0_privatekey(tls->context), NULL, NULL, 0,
				     NULL, NULL))
		tls->key_pem = take_text(arena, pem);
	BIO_free(pem);
	return tls->key_pem;
}

static void free_context(void *context)
{
	SSL_CTX_free(context);
}

struct tls *tls_open(struct arena *arena, const struct config *config, struct error *err)
{
	const char *certificate = config->tls_certificate, *key = config->tls_key;
	if (!certificate) {
		certificate = arena_printf(arena, "%s/" OWN_CERTIFICATE, config->data);
		key = arena_printf(arena, "%s/" OWN_KEY, config->data);
		if (!ensure_certificate(arena, config->data, certificate, err))
			return NULL;
	}
	struct tls *tls = ARENA_NEW(arena, struct tls);
	tls->context = SSL_CTX_new(TLS_server_method());
	if (!tls->context) {
		tls_error("set up TLS for", certificate, err);
		return NULL;
	}
	arena_defer(arena, free_context, tls->context);
	if (!load(tls->context, certificate, key, err))
		return NULL;
	hash_certificate(tls);
	return export_pem(arena, tls) || tls_error("copy", certificate, err) ? tls : NULL;
}
