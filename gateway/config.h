/* gateway/config.h: the settings from ETC/ferryql.properties and the command line. */
#ifndef GATEWAY_CONFIG_H
#define GATEWAY_CONFIG_H

#include "core/arena.h"
#include "gateway/session/admission.h"

/* What the command line says, which wins over the file.  NULL where it is silent. */
struct config_options {
	const char *etc;
	const char *data;
	const char *listen;
	const char *port;
	const char *http_port;
	bool trust;
};

struct python_config {
	bool enabled;
	const char *interpreter;
	int workers;
	size_t memory;	 /* of one worker */
	int64_t timeout; /* milliseconds for one call */
};

struct config {
	const char *etc;
	const char *data;
	const char *listen;
	int port;
	int http_port;
	bool http_port_chosen; /* it is not just the default */
	bool trust;
	const char *socket_folder;   /* NULL: no Unix socket */
	const char *tls_certificate; /* NULL: make one if it is needed */
	const char *tls_key;
	bool tls_on_loopback;
	const char *audit_log; /* NULL: none */
	int max_connections;
	int64_t login_timeout; /* milliseconds */
	int64_t statement_timeout;
	int64_t idle_timeout;
	int64_t stall_timeout;
	int64_t max_staleness;
	size_t result_cache;
	struct admission_limits admission;
	size_t server_memory;
	size_t statement_memory;
	const char *spill_folder; /* NULL: the system's for large temporary files */
	size_t spill_space;	  /* 0: half of what is free there */
	size_t temporary_space;	  /* for one session's temporary tables */
	int workers;
	int64_t drain_timeout; /* milliseconds, as is the next */
	int64_t slow_time;     /* a statement that takes as long is logged; 0 for none */
	bool json_log;
	const char *http_hosts;	 /* further names of this server, with commas between them */
	int64_t upload_lifetime; /* milliseconds for which an HTTP login's tables may lie unused */
	const char *offload_catalog; /* NULL: all statements run here */
	size_t offload_threshold;
	struct python_config python;
};

/* The file may be missing, and so may ETC unless the options name it.  Warnings go to the log. */
bool config_load(struct arena *arena, const struct config_options *options, struct config *out,
		 struct error *err);
/* Reads a number from 0 to 65535; -1 if the text is anything else. */
int config_parse_port(const char *text);

#endif
