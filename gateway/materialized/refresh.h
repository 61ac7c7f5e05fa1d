/* gateway/materialized/refresh.h: runs a materialized view's query into its store. */
#ifndef GATEWAY_MATERIALIZED_REFRESH_H
#define GATEWAY_MATERIALIZED_REFRESH_H

#include "catalog/materialized.h"
#include "gateway/session/write/write.h"

/*
 * Keeps other transactions, of any process with this data folder, from refreshing the view until
 * this one ends.  Unless it `waits`, fails with 55P03 if one is doing so.
 */
bool refresh_lock(struct session *session, const struct table *view, bool waits, struct error *err);
/*
 * Makes the write, which creates the view or replaces its rows, and notes the refresh in the same
 * transaction.  Without data the view becomes unpopulated.
 */
bool refresh_write(struct portal *portal, struct write_request *request, bool with_data,
		   struct error *err);
/* At once, outside any transaction, unless the view has changed since `view` was read. */
void refresh_note_failure(struct gateway *gateway, const struct table *view, int64_t began,
			  const struct error *cause);

#endif
