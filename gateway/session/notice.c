/* gateway/session/notice.c: carries notices from any thread to the one that serves the client. */
#include <stdio.h>

#include "gateway/session/session.h"

#define MAX_WAITING_NOTICES 100

struct notice {
	enum notice_level level;
	struct error report;
};

void session_notice(struct session *session, enum notice_level level, const char *sqlstate,
		    const char *fmt, ...)
{
	struct notice notice = { level };
	error_set(&notice.report, sqlstate, "%s", "");
	va_list args;
	va_start(args, fmt);
	vsnprintf(notice.report.message, sizeof(notice.report.message), fmt, args);
	va_end(args);
	pthread_mutex_lock(&session->lock);
	if (level >= settings_number(session->settings.current, SETTING_CLIENT_MIN_MESSAGES) &&
	    session->notices.length < MAX_WAITING_NOTICES * sizeof(notice)) {
		buffer_append(&session->notices, &notice, sizeof(notice));
		session->has_notices = true;
	}
	pthread_mutex_unlock(&session->lock);
}

void session_pass_notices(struct session *session)
{
	if (!session->has_notices)
		return;
	pthread_mutex_lock(&session->lock);
	struct buffer waiting = session->notices;
	session->notices = (struct buffer){ 0 };
	session->has_notices = false;
	pthread_mutex_unlock(&session->lock);
	const struct notice *notices = (const struct notice *)waiting.data;
	for (size_t i = 0; i < waiting.length / sizeof(*notices); i++) {
		bool warns = notices[i].level == NOTICE_LEVEL_WARNING;
		session->client->notice(session->client, warns ? "WARNING" : "NOTICE",
					&notices[i].report);
	}
	buffer_release(&waiting);
}
