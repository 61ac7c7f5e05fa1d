/* gateway/session/view.h: what a transaction must know to take back its changes to views. */
#ifndef GATEWAY_SESSION_VIEW_H
#define GATEWAY_SESSION_VIEW_H

#include "catalog/table.h"

struct session;

struct view_change {
	struct table_list dropped;
	struct table_list added;
};

/* Zeroed, it is empty. */
struct view_log {
	struct arena arena;
	struct LIST(struct view_change) changes;
};

/* Takes back all but the first `kept` changes.  A failure is a warning. */
void view_log_undo(struct session *session, int kept);

#endif
