/* connectors/common/connection.c: what the drivers' connections have in common. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "connectors/common/driver.h"

void *sql_connection_new(size_t size, struct error *err)
{
	void *connection = calloc(1, size);
	if (!connection)
		error_set(err, SQLSTATE_OUT_OF_MEMORY, "out of memory");
	return connection;
}

bool sql_await_socket(struct connection *connection, int socket, short events, int wake_fd,
		      int64_t deadline, struct error *err)
{
	struct pollfd waits[] = { { socket, events }, { wake_fd, POLLIN } };
	while (!connection->woken) {
		int64_t left = deadline == NO_DEADLINE ? NO_DEADLINE : deadline - clock_now();
		if (left <= 0)
			return sql_timed_out(err);
		struct timespec time = timespec_of(left);
		if (ppoll(waits, 2, deadline == NO_DEADLINE ? NULL : &time, NULL) < 0 &&
		    errno != EINTR)
			return sql_connection_lost(connection, strerror(errno), err);
		if (waits[0].revents)
			return true;
		if (waits[1].revents)
			eventfd_read(wake_fd, &(eventfd_t){ 0 });
	}
	return sql_canceled(err);
}
