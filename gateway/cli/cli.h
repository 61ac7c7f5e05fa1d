/* gateway/cli/cli.h: the commands of the ferryql program. */
#ifndef GATEWAY_CLI_CLI_H
#define GATEWAY_CLI_CLI_H

#include <signal.h>

#include "gateway/gateway.h"

enum exit_status { EXIT_OK, EXIT_FAILED, EXIT_MISUSE };

struct cli_options {
	struct config_options config;
	const char *format;
	const char *database;
	bool admin;
	bool takeover;
	const char *const *words; /* after the command's name; ends in NULL */
};

enum exit_status cli_serve(const struct cli_options *options);
enum exit_status cli_query(const struct cli_options *options);
enum exit_status cli_check(const struct cli_options *options);
enum exit_status cli_reload(const struct cli_options *options);
enum exit_status cli_user(const struct cli_options *options);

/* For a command without --etc.  It may change the process's user, as the service's is. */
enum exit_status cli_use_installation(struct config_options *options);

/* These two print on standard error, and return the status to exit with. */
enum exit_status cli_misuse(const char *fmt, ...) PRINTF_LIKE(1, 2);
enum exit_status cli_fail(const struct error *err);
/* Prints an error or a notice as psql does, with the place in `text` that it points at. */
void cli_report(const char *severity, const struct error *err, const char *text, size_t length);

/* Blocks SIGINT and SIGTERM, here and in threads started later, so that they can be waited for. */
sigset_t cli_block_signals(void);

#endif
