/*
 * connectors/hbase/zookeeper.h: reads a node of ZooKeeper.  It stands apart because the library's
 * headers have a struct buffer of their own.
 */
#ifndef CONNECTORS_HBASE_ZOOKEEPER_H
#define CONNECTORS_HBASE_ZOOKEEPER_H

#include "core/error.h"

struct quorum {
	const char *hosts; /* HOST:PORT, with commas between */
	int size;
	int timeout_millis;
};

/* `size` is the room in `data`, and then the length of the node.  Fails with 08001. */
bool quorum_read(const struct quorum *quorum, const char *path, char *data, int *size,
		 struct error *err);

#endif
