/* connectors/hive/thrift.h: calls in Thrift's binary protocol, to whichever metastore answers. */
#ifndef CONNECTORS_HIVE_THRIFT_H
#define CONNECTORS_HIVE_THRIFT_H

#include "connectors/hive/hive.h"

/* A call starts with this, and its arguments follow as the fields of a struct. */
struct buffer thrift_begin_call(const char *method);
void thrift_put_field(struct buffer *call, enum binary_type type, int id);
void thrift_put_string(struct buffer *call, int id, const char *string);
void thrift_put_strings(struct buffer *call, int id, const struct string_list *strings);

/*
 * Sends the call, which it releases, and reads the reply into a zeroed struct.  A method that the
 * metastore does not have is SQLSTATE_UNDEFINED_FUNCTION.
 */
bool thrift_call(const struct hive_session *session, struct buffer *call,
		 const struct message_type *type, void *reply, struct error *err);
void thrift_disconnect(struct nosql_link *base);

#endif
