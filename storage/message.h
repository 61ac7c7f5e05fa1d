/*
 * storage/message.h: reads Thrift's compact protocol and Protocol Buffers into structs, as a table
 * of their fields says.  Each struct starts with `uint64_t present`.  Unknown fields are skipped.
 */
#ifndef STORAGE_MESSAGE_H
#define STORAGE_MESSAGE_H

#include "core/list.h"
#include "storage/bytes.h"

enum field_kind {
	FIELD_INT = 1, /* int64_t, for booleans and enums too */
	FIELD_SINT,    /* the same, for Protocol Buffers' zigzag form */
	FIELD_BYTES,   /* struct bytes, which borrow; also a double or a list of fixed64 */
	FIELD_STRUCT,
	FIELD_LIST = 8, /* added to one of those: a LIST of them */
};

struct message_field {
	unsigned kind;
	size_t offset;
	const struct message_type *type; /* of a struct */
};

#define MESSAGE_MAX_ID 19

struct message_type {
	size_t size;
	struct message_field fields[MESSAGE_MAX_ID + 1]; /* by id */
};

struct int64_list LIST(int64_t);
struct bytes_list LIST(struct bytes);

#define MESSAGE_HAS(message, id) ((message)->present >> (id)&1)

/* These fill a zeroed struct, and are false for damaged input.  The first steps past it. */
bool thrift_read(struct arena *arena, struct bytes *input, const struct message_type *type,
		 void *out);
bool protobuf_read(struct arena *arena, struct bytes input, const struct message_type *type,
		   void *out);

#endif
