/* gateway/http/routes.c: finds a request's handler, and checks who is asking. */
#include "gateway/http/routes.h"

#include "gateway/console/assets.h"

static const struct route routes[] = {
	{ "GET", "/healthz", FOR_PROBES, handle_healthz },
	{ "GET", "/readyz", FOR_PROBES, handle_readyz },
	{ "GET", "/metrics", FOR_USERS, handle_metrics },
	{ "POST", "/v1/login", FOR_ANYONE, handle_login },
	{ "POST", "/v1/logout", FOR_USERS, handle_logout },
	{ "GET", "/v1/me", FOR_USERS, handle_me },
	{ "POST", "/v1/query", FOR_USERS, handle_query },
	{ "POST", "/v1/downloads", FOR_USERS, handle_new_download },
	{ "GET", "/v1/downloads/*", FOR_USERS, handle_download },
	{ "GET", "/v1/uploads", FOR_USERS, handle_uploads },
	{ "PUT", "/v1/uploads/*", FOR_USERS, handle_upload },
	{ "DELETE", "/v1/uploads/*", FOR_USERS, handle_remove_upload },
	{ "POST", "/v1/uploads/*/preview", FOR_USERS, handle_preview_upload },
	{ "GET", "/v1/queries", FOR_USERS, handle_queries },
	{ "DELETE", "/v1/queries/*", FOR_USERS, handle_cancel },
	{ "GET", "/v1/history", FOR_USERS, handle_history },
	{ "DELETE", "/v1/history", FOR_USERS, handle_forget_history },
	{ "GET", "/v1/saved", FOR_USERS, handle_saved },
	{ "POST", "/v1/saved", FOR_USERS, handle_save },
	{ "DELETE", "/v1/saved/*", FOR_USERS, handle_forget_saved },
	{ "GET", "/v1/examples", FOR_USERS, handle_examples },
	{ "GET", "/v1/catalogs", FOR_USERS, handle_catalogs },
	{ "GET", "/v1/catalogs/*/health", FOR_USERS, handle_health },
	{ "GET", "/v1/catalogs/*", FOR_ADMINISTRATORS, handle_settings },
	{ "PUT", "/v1/catalogs/*", FOR_ADMINISTRATORS, handle_save_settings },
	{ "POST", "/v1/catalogs/*/test", FOR_ADMINISTRATORS, handle_test_settings },
	{ "GET", "/v1/connectors", FOR_ADMINISTRATORS, handle_connectors },
	{ "GET", "/v1/status", FOR_ADMINISTRATORS, handle_status },
	{ "GET", "/v1/openapi.yaml", FOR_USERS, handle_openapi },
};

static bool path_matches(struct exchange *exchange, const char *pattern)
{
	const char *star = strchr(pattern, '*'), *path = exchange->path;
	if (!star)
		return !strcmp(pattern, path);
	size_t before = (size_t)(star - pattern);
	if (strncmp(pattern, path, before) != 0)
		return false;
	size_t length = strcspn(path + before, "/");
	if (!length || strcmp(star + 1, path + before + length) != 0)
		return false;
	exchange->subject = arena_strndup(&exchange->arena, path + before, length);
	return true;
}

static bool handle_unknown(struct exchange *exchange, struct error *err)
{
	struct buffer allowed = { 0 };
	for (const struct route *route = routes; route < routes + ARRAY_SIZE(routes); route++)
		if (path_matches(exchange, route->path))
			buffer_printf(&allowed, "%s%s", allowed.length ? ", " : "", route->method);
	if (!allowed.length)
		return exchange_refuse(exchange, MHD_HTTP_NOT_FOUND, SQLSTATE_UNDEFINED_OBJECT, err,
				       "there is nothing at this path; /v1/openapi.yaml lists all");
	const char *methods = buffer_finish(&allowed, &exchange->arena);
	exchange_set_header(exchange, "Allow", methods);
	return exchange_refuse(exchange, MHD_HTTP_METHOD_NOT_ALLOWED,
			       SQLSTATE_FEATURE_NOT_SUPPORTED, err, "this path takes only %s",
			       methods);
}

static const struct route *find_route(struct exchange *exchange)
{
	static const struct route public_asset = { .audience = FOR_ANYONE, handle_asset };
	static const struct route private_asset = { .audience = FOR_USERS, handle_asset };
	static const struct route unknown = { .audience = FOR_USERS, handle_unknown };
	const char *method = strcmp(exchange->method, "HEAD") ? exchange->method : "GET";
	if (!utf8_is_valid(exchange->path, strlen(exchange->path)))
		return &unknown;
	for (const struct route *route = routes; route < routes + ARRAY_SIZE(routes); route++)
		if (!strcmp(route->method, method) && path_matches(exchange, route->path))
			return route;
	const struct console_asset *asset =
		strcmp(method, "GET") ? NULL : asset_find(exchange->path);
	if (!asset)
		return &unknown;
	return asset->is_public ? &public_asset : &private_asset;
}

static bool handle_stranger(struct exchange *exchange, struct error *err)
{
	exchange->status = MHD_HTTP_SEE_OTHER;
	exchange_set_header(exchange, "Location", "/login");
	return true;
}

bool route_admit(struct exchange *exchange, struct error *err)
{
	static const struct route to_login = { .handle = handle_stranger };
	const struct route *route = exchange->route = find_route(exchange);
	if (!guard_origin(exchange, route->audience, err))
		return false;
	if (route->audience < FOR_USERS)
		return true;
	if (identify(exchange, err))
		return route->audience == FOR_USERS || exchange->login.admin ||
		       error_set(err, SQLSTATE_INSUFFICIENT_PRIVILEGE,
				 "permission denied: this is for administrators");
	if (exchange->status != MHD_HTTP_UNAUTHORIZED)
		return false;
	if (!strcmp(exchange->path, "/")) {
		exchange->route = &to_login;
		return true;
	}
	/* A browser would put a dialog of its own over the console. */
	if (!http_field(&exchange->headers, "X-Requested-With") && route->handle != handle_asset)
		exchange_set_header(exchange, "WWW-Authenticate",
				    "Basic realm=\"FerryQL\", charset=\"UTF-8\"");
	return false;
}
