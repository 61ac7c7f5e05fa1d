/* storage/compact.c: writes Thrift's compact protocol. */
#include "storage/compact.h"

/* A difference of ids, or a list's size, below this shares its byte with a type. */
#define SHORT_FORM 15

void varint_put(struct buffer *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		buffer_putc(out, (char)(value | 0x80));
	buffer_putc(out, (char)value);
}

void zigzag_put(struct buffer *out, int64_t value)
{
	varint_put(out, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

static void put_field(struct compact_writer *writer, int id, enum thrift_type type)
{
	if (id == THRIFT_ITEM)
		return;
	int step = id - writer->last_id[writer->depth];
	writer->last_id[writer->depth] = id;
	buffer_putc(writer->out, (char)((step < SHORT_FORM ? step << 4 : 0) | (int)type));
	if (step >= SHORT_FORM)
		zigzag_put(writer->out, id);
}

void compact_put_int(struct compact_writer *writer, int id, enum thrift_type type, int64_t value)
{
	put_field(writer, id, type);
	if (type == THRIFT_BYTE)
		buffer_putc(writer->out, (char)value);
	else
		zigzag_put(writer->out, value);
}

void compact_put_bool(struct compact_writer *writer, int id, bool value)
{
	put_field(writer, id, value ? THRIFT_TRUE : THRIFT_FALSE);
}

void compact_put_bytes(struct compact_writer *writer, int id, const void *data, size_t size)
{
	put_field(writer, id, THRIFT_BINARY);
	varint_put(writer->out, size);
	buffer_append(writer->out, data, size);
}

void compact_put_string(struct compact_writer *writer, int id, const char *string)
{
	compact_put_bytes(writer, id, string, strlen(string));
}

void compact_put_list(struct compact_writer *writer, int id, enum thrift_type items, size_t count)
{
	put_field(writer, id, THRIFT_LIST);
	buffer_putc(writer->out, (char)(MIN(count, SHORT_FORM) << 4 | items));
	if (count >= SHORT_FORM)
		varint_put(writer->out, count);
}

void compact_begin(struct compact_writer *writer, int id)
{
	put_field(writer, id, THRIFT_STRUCT);
	writer->last_id[++writer->depth] = 0;
}

void compact_end(struct compact_writer *writer)
{
	buffer_putc(writer->out, 0);
	writer->depth--;
}

void compact_put_choice(struct compact_writer *writer, int id, int member)
{
	compact_begin(writer, id);
	compact_begin(writer, member);
	compact_end(writer);
	compact_end(writer);
}
