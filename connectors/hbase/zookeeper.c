/* connectors/hbase/zookeeper.c: a session for each question, since they are few. */
#include "connectors/hbase/zookeeper.h"

#define THREADED
#include <zookeeper/zookeeper.h>

static void ignore_log(const char *message)
{
}

/* Each try goes to another member of the quorum. */
bool quorum_read(const struct quorum *quorum, const char *path, char *data, int *size,
		 struct error *err)
{
	zhandle_t *session = zookeeper_init2(quorum->hosts, NULL, quorum->timeout_millis, NULL,
					     NULL, 0, ignore_log);
	int status = ZCONNECTIONLOSS;
	for (int i = 0; session && i < quorum->size &&
			(status == ZCONNECTIONLOSS || status == ZOPERATIONTIMEOUT);
	     i++)
		status = zoo_get(session, path, false, data, size, NULL);
	if (session)
		zookeeper_close(session);
	if (status == ZOK)
		return true;
	error_set(err, SQLSTATE_UNABLE_TO_CONNECT, "could not read %s from ZooKeeper at %s: %s",
		  path, quorum->hosts, zerror(status));
	return error_hint(err, "Check that HBase is running, and the hbase.zookeeper keys.");
}
