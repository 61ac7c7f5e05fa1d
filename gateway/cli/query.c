/* gateway/cli/query.c: ferryql query, which runs SQL in a session of its own. */
#include <stdio.h>
#include <unistd.h>

#include "core/alarm.h"
#include "core/log.h"
#include "gateway/cli/cli.h"
#include "gateway/cli/print.h"
#include "gateway/cli/progress.h"
#include "gateway/login/users.h"

#define PROGRESS_INTERVAL (200 * MILLISECOND)

struct query_job {
	struct client client;
	print_function *print;
	struct buffer text;
	struct session *session;
	pthread_t waiter;
	atomic_bool done;
	bool ok;
	struct error err;
};

static void print_notice(struct client *client, const char *severity, const struct error *notice)
{
	progress_hide();
	cli_report(severity, notice, NULL, 0);
	progress_allow();
}

static bool deliver(struct client *client, struct portal *portal, struct error *err)
{
	return print_result(CONTAINER_OF(client, struct query_job, client)->print, portal, err);
}

static void begin_copy(struct client *client, int width, bool binary)
{
}

static bool read_copy(struct client *client, const char **data, size_t *length, struct error *err)
{
	static char block[65536];
	*data = block;
	*length = fread(block, 1, sizeof(block), stdin);
	return !ferror(stdin) || error_set(err, SQLSTATE_IO_ERROR, "could not read the data: %m");
}

static const struct copy_in standard_input = { begin_copy, read_copy };

static void *work(void *argument)
{
	struct query_job *job = argument;
	job->ok = session_run(job->session, buffer_string(&job->text), job->text.length, &job->err);
	atomic_store(&job->done, true);
	pthread_kill(job->waiter, SIGINT);
	return NULL;
}

/* The first signal cancels the statement, at the sources too; a second ends the program. */
static bool run_until_signal(struct query_job *job, const sigset_t *signals)
{
	pthread_t thread;
	job->waiter = pthread_self();
	if (!gateway_start_thread(&thread, work, job, &job->err))
		return false;
	int caught;
	struct timespec interval = timespec_of(PROGRESS_INTERVAL);
	while (sigtimedwait(signals, NULL, &interval) < 0)
		progress_draw(job->session->gateway);
	progress_erase();
	if (!atomic_load(&job->done)) {
		struct error reason;
		session_cancel_reason(&reason);
		session_terminate(job->session, &reason);
		sigwait(signals, &caught);
	}
	if (!atomic_load(&job->done))
		_exit(EXIT_FAILED);
	pthread_join(thread, NULL);
	return job->ok;
}

static enum exit_status run_session(struct query_job *job, struct gateway *gateway,
				    const char *database, const sigset_t *signals)
{
	struct login login = {
		.user = FIRST_ADMINISTRATOR,
		.admin = true,
		.trusted = true,
		.database = database ? database : DEFAULT_DATABASE,
		.address = "command line",
	};
	job->session = session_open(gateway, &job->client, &login, &job->err);
	if (!job->session)
		return cli_fail(&job->err);
	bool ok = run_until_signal(job, signals);
	session_close(job->session);
	/* A reader that has seen enough, such as head, is not worth a message. */
	if (!ok && !(ferror(stdout) && error_is(&job->err, SQLSTATE_CONNECTION_FAILURE)))
		cli_report("ERROR", &job->err, job->text.data, job->text.length);
	return ok ? EXIT_OK : EXIT_FAILED;
}

static enum exit_status run_job(struct query_job *job, const struct cli_options *options)
{
	const char *sql = options->words[0];
	if (!sql && isatty(STDIN_FILENO))
		fputs("Type SQL, then press Ctrl-D.\n", stderr);
	if (sql && strcmp(sql, "-") != 0) {
		buffer_puts(&job->text, sql);
		job->client.copy_in = &standard_input;
	} else if (!script_read_file(stdin, &job->text, &job->err)) {
		return cli_fail(&job->err);
	}
	sigset_t signals = cli_block_signals();
	struct gateway gateway;
	if (!gateway_open(&gateway, &options->config, &job->err))
		return cli_fail(&job->err);
	enum exit_status status = run_session(job, &gateway, options->database, &signals);
	gateway_close(&gateway);
	return status;
}

enum exit_status cli_query(const struct cli_options *options)
{
	struct query_job job = {
		.client = { print_notice, deliver },
		.print = print_find_format(options->format ? options->format : "table"),
	};
	if (!job.print)
		return cli_misuse("--format is table, csv or json, not \"%s\"", options->format);
	log_set_level(LOG_LEVEL_WARNING);
	enum exit_status status = run_job(&job, options);
	buffer_release(&job.text);
	return status;
}
