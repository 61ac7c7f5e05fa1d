/* storage/compact.h: writes Thrift's compact protocol, which storage/message.h reads. */
#ifndef STORAGE_COMPACT_H
#define STORAGE_COMPACT_H

#include "core/buffer.h"

enum thrift_type {
	THRIFT_TRUE = 1,
	THRIFT_FALSE,
	THRIFT_BYTE,
	THRIFT_I16,
	THRIFT_I32,
	THRIFT_I64,
	THRIFT_DOUBLE,
	THRIFT_BINARY,
	THRIFT_LIST,
	THRIFT_SET,
	THRIFT_MAP,
	THRIFT_STRUCT,
};

#define THRIFT_WRITE_DEPTH 8
/* In place of a field's id, for an item of a list. */
#define THRIFT_ITEM 0

/* Starts inside the outermost struct, which compact_end closes too.  A struct's ids ascend. */
struct compact_writer {
	struct buffer *out;
	int depth;
	int last_id[THRIFT_WRITE_DEPTH];
};

void varint_put(struct buffer *out, uint64_t value);
void zigzag_put(struct buffer *out, int64_t value);

/* `type` is THRIFT_BYTE or one of the integers. */
void compact_put_int(struct compact_writer *writer, int id, enum thrift_type type, int64_t value);
void compact_put_bool(struct compact_writer *writer, int id, bool value);
void compact_put_bytes(struct compact_writer *writer, int id, const void *data, size_t size);
void compact_put_string(struct compact_writer *writer, int id, const char *string);
/* The items follow, and nothing ends them. */
void compact_put_list(struct compact_writer *writer, int id, enum thrift_type items, size_t count);
void compact_begin(struct compact_writer *writer, int id);
void compact_end(struct compact_writer *writer);
/* A union whose member is an empty struct. */
void compact_put_choice(struct compact_writer *writer, int id, int member);

#endif
