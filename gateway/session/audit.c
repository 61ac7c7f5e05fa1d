/* gateway/session/audit.c: records who ran what on which tables. */
#include "gateway/session/audit.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "core/log.h"
#include "planner/token.h"

bool audit_open(struct gateway *gateway, struct error *err)
{
	const char *path = gateway->config.audit_log;
	if (!path)
		return true;
	int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	if (file < 0)
		return error_set(err, SQLSTATE_IO_ERROR, "could not open the audit log \"%s\": %m",
				 path);
	if (gateway->audit_log < 0) {
		gateway->audit_log = file;
	} else {
		dup3(file, gateway->audit_log, O_CLOEXEC);
		close(file);
	}
	return true;
}

static void put_member(struct buffer *line, const char *name, const char *value)
{
	buffer_printf(line, ",\"%s\":", name);
	buffer_put_json(line, value, strlen(value));
}

static struct buffer begin_line(const char *event, const struct login *login)
{
	struct buffer line = { 0 };
	struct timespec now;
	struct tm utc;
	char seconds[32];
	clock_gettime(CLOCK_REALTIME, &now);
	strftime(seconds, sizeof(seconds), "%FT%T", gmtime_r(&now.tv_sec, &utc));
	buffer_printf(&line, "{\"time\":\"%s.%03ldZ\"", seconds, now.tv_nsec / 1000000);
	put_member(&line, "event", event);
	put_member(&line, "user", login->user);
	put_member(&line, "address", login->address);
	put_member(&line, "database", login->database);
	return line;
}

/* One write, so that the lines of different threads do not mix. */
static bool end_line(struct gateway *gateway, struct buffer *line)
{
	buffer_puts(line, "}\n");
	bool ok = !line->failed &&
		  write(gateway->audit_log, line->data, line->length) == (ssize_t)line->length;
	if (!ok)
		log_write(LOG_LEVEL_ERROR, "could not write the audit log: %s", strerror(errno));
	buffer_release(line);
	return ok;
}

static struct buffer without_passwords(const char *text, int length)
{
	struct buffer sql = { 0 };
	struct token token = token_next(text, length, 0), previous = { TOKEN_END };
	for (int from = 0; token.kind != TOKEN_END; token = token_next(text, length, from)) {
		int end = token.kind == TOKEN_INVALID ? length : token.start + token.length;
		if (token_is(text, previous, "password") &&
		    (token.kind == TOKEN_STRING || token.kind == TOKEN_OTHER_STRING ||
		     token.kind == TOKEN_INVALID))
			buffer_puts(&sql, " '...'");
		else
			buffer_append(&sql, text + from, (size_t)(end - from));
		previous = token;
		from = end;
	}
	return sql;
}

const char *audit_without_passwords(struct arena *arena, const char *text)
{
	if (!strcasestr(text, "password"))
		return text;
	struct buffer sql = without_passwords(text, (int)strlen(text));
	return buffer_finish(&sql, arena);
}

static void put_sql(struct buffer *line, const char *name, const char *text, int length)
{
	struct buffer sql = without_passwords(text, length);
	const char *string = buffer_string(&sql);
	put_member(line, name, string + strspn(string, " \t\r\n"));
	buffer_release(&sql);
}

static void put_request(struct buffer *line, const char *name, const struct request *request)
{
	const struct statement *statement = request->statement;
	if (statement)
		put_sql(line, name, statement->text + statement->start, statement->length);
	else
		put_sql(line, name, request->script->text, (int)request->script->length);
}

static bool reads_table(const struct plan_list *reads, int count, const struct table *table)
{
	for (int i = 0; i < count; i++)
		if (reads->items[i]->table.table == table)
			return true;
	return false;
}

static void put_tables(struct buffer *line, struct portal *portal)
{
	struct plan_list reads = portal_table_reads(portal);
	buffer_puts(line, ",\"tables\":[");
	for (int i = 0; i < reads.count; i++) {
		const struct table *table = reads.items[i]->table.table;
		if (reads_table(&reads, i, table))
			continue;
		const char *name = arena_printf(&portal->arena, "%s.%s.%s", table->catalog->name,
						table->schema, table->name);
		buffer_puts(line, i ? "," : "");
		buffer_put_json(line, name, strlen(name));
	}
	buffer_putc(line, ']');
}

static struct buffer begin_session_line(const char *event, const struct session *session)
{
	struct buffer line = begin_line(event, &session->login);
	buffer_printf(&line, ",\"session\":%d", session->id);
	return line;
}

void audit_login(struct gateway *gateway, const struct login *login, const struct error *failure)
{
	if (gateway->audit_log < 0)
		return;
	struct buffer line = begin_line(failure ? "login failed" : "login", login);
	if (failure)
		put_member(&line, "sqlstate", failure->sqlstate);
	end_line(gateway, &line);
}

void audit_catalog(struct gateway *gateway, const struct login *login, const char *event,
		   const char *catalog)
{
	if (gateway->audit_log < 0)
		return;
	struct buffer line = begin_line(event, login);
	put_member(&line, "catalog", catalog);
	end_line(gateway, &line);
}

bool audit_statement(struct portal *portal, struct error *err)
{
	struct gateway *gateway = portal->session->gateway;
	if (gateway->audit_log < 0)
		return true;
	struct buffer line = begin_session_line("statement", portal->session);
	put_request(&line, "statement", &portal->request);
	if (portal->query && portal->planned.script != portal->request.script)
		put_request(&line, "query", &portal->planned);
	put_tables(&line, portal);
	return end_line(gateway, &line) ||
	       error_set(err, SQLSTATE_IO_ERROR, "could not write the audit log");
}

void audit_failure(struct session *session, const char *text, const struct error *failure)
{
	if (session->gateway->audit_log < 0)
		return;
	struct buffer line = begin_session_line("error", session);
	size_t length = text ? strlen(text) : 0;
	if (length && length <= STATEMENT_MAX_BYTES && utf8_is_valid(text, length))
		put_sql(&line, "statement", text, (int)length);
	put_member(&line, "sqlstate", failure->sqlstate);
	end_line(session->gateway, &line);
}

void audit_slow_statement(const struct session *session, const struct journal_entry *entry)
{
	int64_t slow_time = session->gateway->config.slow_time;
	if (!slow_time || entry->elapsed / 1000 < slow_time)
		return;
	struct buffer sql = without_passwords(entry->text, (int)strlen(entry->text));
	struct buffer sources = { 0 };
	LIST_EACH(source, &entry->sources)
		buffer_printf(&sources, "%s%s: %" PRIu64 " rows, %" PRIu64 " bytes",
			      sources.length ? "; " : "", source->catalog, source->rows,
			      source->bytes);
	const struct log_field fields[] = {
		{ "id", .number = entry->id },
		{ "user", entry->user },
		{ "address", entry->address },
		{ "state", statement_state_names[entry->state] },
		{ "elapsed_ms", .number = entry->elapsed / 1000 },
		{ "rows", .number = (int64_t)entry->rows },
		{ "peak_memory", .number = (int64_t)entry->peak_memory },
		{ "sources", buffer_string(&sources) },
		{ "statement", buffer_string(&sql) },
		{ 0 },
	};
	log_event(LOG_LEVEL_INFO, "slow statement", fields);
	buffer_release(&sources);
	buffer_release(&sql);
}
