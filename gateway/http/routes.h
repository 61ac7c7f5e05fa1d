/* gateway/http/routes.h: the paths of openapi.yaml, and their handlers. */
#ifndef GATEWAY_HTTP_ROUTES_H
#define GATEWAY_HTTP_ROUTES_H

#include "gateway/http/exchange.h"

enum audience {
	FOR_PROBES, /* anyone, even without TLS */
	FOR_ANYONE,
	FOR_USERS,
	FOR_ADMINISTRATORS,
};

struct route {
	const char *method;
	const char *path; /* `*` stands for one segment */
	enum audience audience;
	http_handler *handle;
};

/* Sets the route and the login, if the request may have its answer. */
http_handler route_admit;

/* guard.c: refuses a request from another site, for another host, or without the TLS it needs. */
bool guard_origin(struct exchange *exchange, enum audience audience, struct error *err);

/* identity.c */
http_handler identify, handle_login, handle_logout, handle_me;
/* assets.c */
const struct console_asset *asset_find(const char *path);
http_handler handle_asset, handle_openapi;
/* query.c and downloads.c */
http_handler handle_query, handle_new_download, handle_download;
/* uploads.c */
http_handler handle_uploads, handle_upload, handle_remove_upload, handle_preview_upload;
/* library.c */
http_handler handle_history, handle_forget_history, handle_saved, handle_save, handle_forget_saved,
	handle_examples;
/* catalogs.c */
http_handler handle_catalogs, handle_health;
/* catalog_form.c */
http_handler handle_settings, handle_test_settings, handle_save_settings, handle_connectors;
/* monitor.c and metrics.c */
http_handler handle_healthz, handle_readyz, handle_status, handle_queries, handle_cancel,
	handle_metrics;

#endif
