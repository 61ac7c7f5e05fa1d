/*
 * gateway/http/guard.c: keeps other sites' pages from using a browser against the gateway, either
 * directly (Origin) or through a name of theirs that they point at it (Host).
 */
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <strings.h>
#include <unistd.h>

#include "core/split.h"
#include "gateway/http/routes.h"
#include "gateway/tls.h"

#define MAPPED_PREFIX "::ffff:"

/* Without the port, which a tunnel may change, or an IPv6 address's brackets. */
static const char *name_in(struct arena *arena, const char *host)
{
	bool bracketed = *host == '[';
	if (!bracketed && strchr(host, ':') != strrchr(host, ':'))
		return host;
	host += bracketed;
	return arena_strndup(arena, host, strcspn(host, bracketed ? "]" : ":"));
}

/* An entry may have a port or brackets, as a Host header does. */
static bool is_listed(struct arena *arena, const char *list, const char *name)
{
	struct string_list hosts = split_at_commas(arena, list);
	LIST_EACH(host, &hosts)
		if (*name && !strcasecmp(name_in(arena, *host), name))
			return true;
	return false;
}

static bool is_certified(const struct tls *tls, const char *name)
{
	X509 *certificate = tls ? SSL_CTX_get0_certificate(tls->context) : NULL;
	return certificate && *name != '.' &&
	       (X509_check_host(certificate, name, 0, 0, NULL) == 1 ||
		X509_check_ip_asc(certificate, name, 0) == 1);
}

static bool is_own_name(struct exchange *exchange, const char *name)
{
	const struct config *config = &exchange->gateway->config;
	const char *address = exchange->local_address;
	char machine[256] = "";
	gethostname(machine, sizeof(machine) - 1);
	if (!strncmp(address, MAPPED_PREFIX, strlen(MAPPED_PREFIX)))
		address += strlen(MAPPED_PREFIX);
	const char *lists[] = { "localhost,127.0.0.1,::1", address, config->listen, machine,
				config->http_hosts };
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		if (is_listed(&exchange->arena, lists[i], name))
			return true;
	return is_certified(exchange->gateway->tls, name);
}

/* The scheme is left open, since a proxy in front may have taken TLS off. */
static bool is_same_origin(const char *origin, const char *host)
{
	const char *authority = strstr(origin, "://");
	return authority && !strcasecmp(authority + 3, host);
}

bool guard_origin(struct exchange *exchange, enum audience audience, struct error *err)
{
	const char *host = http_field(&exchange->headers, "Host");
	const char *origin = http_field(&exchange->headers, "Origin");
	if (origin && !(host && is_same_origin(origin, host)))
		return error_set(err, SQLSTATE_INSUFFICIENT_PRIVILEGE,
				 "requests from another site's page are refused");
	if (host && !is_own_name(exchange, name_in(&exchange->arena, host))) {
		error_set(err, SQLSTATE_INSUFFICIENT_PRIVILEGE,
			  "the Host header does not name this server");
		return error_hint(err, "If the name is right, add it to http.hosts in "
				       "ferryql.properties.");
	}
	if (audience == FOR_PROBES || exchange->login.encrypted ||
	    (exchange->is_local && !exchange->gateway->config.tls_on_loopback))
		return true;
	exchange_refuse(exchange, MHD_HTTP_FORBIDDEN, SQLSTATE_INVALID_AUTHORIZATION, err,
			"this connection must use TLS");
	return error_hint(err, "Use https:// with the same port.");
}
