/* gateway/http/visits.c: ends connections whose request takes too long to come. */
#include "gateway/http/visits.h"

#include <stdlib.h>

#include "core/alarm.h"

struct visit {
	int socket;
	int64_t deadline;
	TAILQ_ENTRY(visit) link;
};

static struct visit *begin(struct visits *visits, int socket)
{
	struct visit *visit = malloc(sizeof(*visit));
	if (!visit) {
		shutdown(socket, SHUT_RDWR);
		return NULL;
	}
	*visit = (struct visit){ socket, clock_now() + visits->patience };
	TAILQ_INSERT_HEAD(&visits->all, visit, link);
	return visit;
}

void visits_notify(void *context, struct MHD_Connection *connection, void **state,
		   enum MHD_ConnectionNotificationCode code)
{
	struct visits *visits = context;
	struct visit *visit = *state;
	if (code == MHD_CONNECTION_NOTIFY_STARTED) {
		*state = begin(visits, MHD_get_connection_info(connection,
							       MHD_CONNECTION_INFO_CONNECTION_FD)
					       ->connect_fd);
	} else if (visit) {
		TAILQ_REMOVE(&visits->all, visit, link);
		free(visit);
		*state = NULL;
	}
}

static void set_deadline(struct MHD_Connection *connection, int64_t deadline)
{
	struct visit *visit =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			->socket_context;
	if (visit)
		visit->deadline = deadline;
}

void visits_await(const struct visits *visits, struct MHD_Connection *connection)
{
	set_deadline(connection, clock_now() + visits->patience);
}

void visits_excuse(struct MHD_Connection *connection)
{
	set_deadline(connection, INT64_MAX);
}

void visits_end_overdue(struct visits *visits)
{
	int64_t now = clock_now();
	const struct visit *visit;
	TAILQ_FOREACH(visit, &visits->all, link)
		if (visit->deadline < now)
			shutdown(visit->socket, SHUT_RDWR);
}
