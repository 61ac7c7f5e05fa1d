/* storage/message.c: the three wire formats. */
#include "storage/message.h"

#include "storage/compact.h"
#include "storage/values.h"

#define MAX_DEPTH 32
#define MAX_ITEMS (1 << 24)

enum wire_type { WIRE_VARINT, WIRE_FIXED64, WIRE_SIZED, WIRE_FIXED32 = 5 };

static const struct message_field unknown_field;

static const struct message_field *field_of(const struct message_type *type, uint64_t id, void *out)
{
	if (!type || id > MESSAGE_MAX_ID)
		return &unknown_field;
	*(uint64_t *)out |= UINT64_C(1) << id;
	return &type->fields[id];
}

/* Where the field's next value goes if it is of this kind; else NULL. */
static void *place_of(struct arena *arena, const struct message_field *field, unsigned kind,
		      void *out)
{
	if ((field->kind & ~FIELD_LIST) != kind)
		return NULL;
	char *place = (char *)out + field->offset;
	if (!(field->kind & FIELD_LIST))
		return place;
	size_t size = kind == FIELD_STRUCT   ? field->type->size
		      : kind == FIELD_BYTES  ? sizeof(struct bytes)
		      : kind == FIELD_STRING ? sizeof(const char *)
					     : sizeof(int64_t);
	struct LIST(char) list;
	memcpy(&list, place, sizeof(list));
	if (list.count == MAX_ITEMS)
		return NULL;
	if (list.count >= list.capacity)
		list.items = list_grow(arena, list.items, list.count, &list.capacity, size);
	void *item = memset(list.items + size * (size_t)list.count++, 0, size);
	memcpy(place, &list, sizeof(list));
	return item;
}

static bool put_int(struct arena *arena, const struct message_field *field, int64_t value,
		    void *out)
{
	bool zigzag = field->kind == FIELD_SINT;
	int64_t *place = place_of(arena, field, zigzag ? FIELD_SINT : FIELD_INT, out);
	if (place)
		*place = zigzag ? zigzag_decode((uint64_t)value) : value;
	return true;
}

static bool put_bytes(struct arena *arena, const struct message_field *field, struct bytes value,
		      void *out)
{
	struct bytes *place = place_of(arena, field, FIELD_BYTES, out);
	const char **string = place_of(arena, field, FIELD_STRING, out);
	if (place)
		*place = value;
	if (string)
		*string = values_name(arena, value);
	return true;
}

struct thrift_reader {
	struct arena *arena;
	struct bytes *input;
	int depth;
};

static bool thrift_value(struct thrift_reader *reader, int type, const struct message_field *field,
			 void *out);

static bool thrift_struct(struct thrift_reader *reader, const struct message_type *type, void *out)
{
	for (uint64_t id = 0;;) {
		const uint8_t *header = bytes_take(reader->input, 1);
		if (!header || !*header)
			return header;
		if (*header >> 4)
			id += *header >> 4;
		else if (bytes_varint(reader->input, &id))
			id = (uint64_t)zigzag_decode(id);
		const struct message_field *field = field_of(type, id, out);
		int wire = *header & 15;
		if (wire == THRIFT_TRUE || wire == THRIFT_FALSE)
			put_int(reader->arena, field, wire == THRIFT_TRUE, out);
		else if (!thrift_value(reader, wire, field, out))
			return false;
	}
}

static bool thrift_list(struct thrift_reader *reader, const struct message_field *field, void *out)
{
	const uint8_t *header = bytes_take(reader->input, 1);
	uint64_t count = header ? *header >> 4 : 0;
	if (!header || (count == 15 && !bytes_varint(reader->input, &count)))
		return false;
	for (; count; count--)
		if (!thrift_value(reader, *header & 15, field, out))
			return false;
	return true;
}

static bool thrift_skip_map(struct thrift_reader *reader)
{
	uint64_t count;
	if (!bytes_varint(reader->input, &count))
		return false;
	const uint8_t *types = bytes_take(reader->input, !!count);
	for (; types && count; count--)
		if (!thrift_value(reader, *types >> 4, &unknown_field, NULL) ||
		    !thrift_value(reader, *types & 15, &unknown_field, NULL))
			return false;
	return types;
}

static bool thrift_container(struct thrift_reader *reader, int type,
			     const struct message_field *field, void *out)
{
	if (type == THRIFT_LIST || type == THRIFT_SET)
		return thrift_list(reader, field, out);
	if (type != THRIFT_STRUCT)
		return type == THRIFT_MAP && thrift_skip_map(reader);
	void *place = place_of(reader->arena, field, FIELD_STRUCT, out);
	return thrift_struct(reader, place ? field->type : NULL, place);
}

static bool thrift_value(struct thrift_reader *reader, int type, const struct message_field *field,
			 void *out)
{
	uint64_t number = sizeof(double);
	struct bytes part;
	if (type <= THRIFT_BYTE)
		return bytes_split(reader->input, 1, &part) &&
		       put_int(reader->arena, field,
			       type == THRIFT_BYTE ? *part.data : *part.data == THRIFT_TRUE, out);
	if (type <= THRIFT_I64)
		return bytes_varint(reader->input, &number) &&
		       put_int(reader->arena, field, zigzag_decode(number), out);
	if (type <= THRIFT_BINARY)
		return (type == THRIFT_DOUBLE || bytes_varint(reader->input, &number)) &&
		       bytes_split(reader->input, number, &part) &&
		       put_bytes(reader->arena, field, part, out);
	bool ok = ++reader->depth < MAX_DEPTH && thrift_container(reader, type, field, out);
	reader->depth--;
	return ok;
}

bool thrift_read(struct arena *arena, struct bytes *input, const struct message_type *type,
		 void *out)
{
	return thrift_struct(&(struct thrift_reader){ arena, input }, type, out);
}

static bool binary_split(struct binary_input *input, size_t size, struct bytes *part)
{
	return (size <= input->left.size || (input->extend && input->extend(input, size))) &&
	       bytes_split(&input->left, size, part);
}

bool thrift_binary_integer(struct binary_input *input, size_t size, int64_t *out)
{
	struct bytes part;
	if (!binary_split(input, size, &part))
		return false;
	uint64_t bits = *part.data & 0x80 ? UINT64_MAX : 0;
	for (size_t i = 0; i < size; i++)
		bits = bits << 8 | part.data[i];
	*out = (int64_t)bits;
	return true;
}

bool thrift_binary_string(struct binary_input *input, struct bytes *out)
{
	int64_t size;
	return thrift_binary_integer(input, sizeof(int32_t), &size) && size >= 0 &&
	       binary_split(input, (size_t)size, out);
}

struct binary_reader {
	struct arena *arena;
	struct binary_input *input;
	int depth;
};

static bool binary_value(struct binary_reader *reader, int64_t type,
			 const struct message_field *field, void *out);

static bool binary_struct(struct binary_reader *reader, const struct message_type *type, void *out)
{
	for (int64_t wire, id; thrift_binary_integer(reader->input, 1, &wire);) {
		if (wire == BINARY_STOP)
			return true;
		if (!thrift_binary_integer(reader->input, sizeof(int16_t), &id) ||
		    !binary_value(reader, wire, field_of(type, (uint64_t)id, out), out))
			break;
	}
	return false;
}

static bool binary_items(struct binary_reader *reader, int kinds, const struct message_field *field,
			 void *out)
{
	int64_t types[2], count;
	for (int i = 0; i < kinds; i++)
		if (!thrift_binary_integer(reader->input, 1, &types[i]))
			return false;
	if (!thrift_binary_integer(reader->input, sizeof(int32_t), &count) ||
	    (uint64_t)count > MAX_ITEMS / 2)
		return false;
	for (int64_t i = 0; i < count * kinds; i++)
		if (!binary_value(reader, types[i % kinds], field, out))
			return false;
	return true;
}

static bool binary_container(struct binary_reader *reader, int64_t type,
			     const struct message_field *field, void *out)
{
	if (type != BINARY_STRUCT)
		return binary_items(reader, type == BINARY_MAP ? 2 : 1, field, out);
	void *place = place_of(reader->arena, field, FIELD_STRUCT, out);
	return binary_struct(reader, place ? field->type : NULL, place);
}

static bool binary_value(struct binary_reader *reader, int64_t type,
			 const struct message_field *field, void *out)
{
	static const size_t sizes[BINARY_LIST + 1] = {
		[BINARY_BOOL] = 1, [BINARY_BYTE] = 1, [BINARY_I16] = 2,
		[BINARY_I32] = 4,  [BINARY_I64] = 8,
	};
	struct bytes part;
	int64_t number;
	if ((uint64_t)type >= ARRAY_SIZE(sizes))
		return false;
	if (sizes[type])
		return thrift_binary_integer(reader->input, sizes[type], &number) &&
		       put_int(reader->arena, field, number, out);
	if (type == BINARY_DOUBLE || type == BINARY_STRING)
		return (type == BINARY_STRING
				? thrift_binary_string(reader->input, &part)
				: binary_split(reader->input, sizeof(double), &part)) &&
		       put_bytes(reader->arena, field, part, out);
	bool ok = ++reader->depth < MAX_DEPTH && type >= BINARY_STRUCT &&
		  binary_container(reader, type, field, out);
	reader->depth--;
	return ok;
}

bool thrift_binary_read(struct arena *arena, struct binary_input *input,
			const struct message_type *type, void *out)
{
	return binary_struct(&(struct binary_reader){ arena, input }, type, out);
}

/* The tables of fields do not refer to themselves, which bounds the depth. */
static bool protobuf_sized(struct arena *arena, struct bytes part,
			   const struct message_field *field, void *out)
{
	void *place = place_of(arena, field, FIELD_STRUCT, out);
	if (place)
		return protobuf_read(arena, part, field->type, place);
	if (field->kind != (FIELD_LIST | FIELD_INT))
		return put_bytes(arena, field, part, out);
	for (uint64_t number; part.size; put_int(arena, field, (int64_t)number, out))
		if (!bytes_varint(&part, &number))
			return false;
	return true;
}

bool protobuf_read(struct arena *arena, struct bytes input, const struct message_type *type,
		   void *out)
{
	while (input.size) {
		uint64_t tag;
		if (!bytes_varint(&input, &tag))
			return false;
		const struct message_field *field = field_of(type, tag >> 3, out);
		enum wire_type wire = tag & 7;
		uint64_t number = wire == WIRE_FIXED64 ? 8 : 4;
		struct bytes part;
		if (wire != WIRE_FIXED64 && wire != WIRE_FIXED32 && !bytes_varint(&input, &number))
			return false;
		if (wire == WIRE_VARINT)
			put_int(arena, field, (int64_t)number, out);
		else if (!bytes_split(&input, number, &part) ||
			 !protobuf_sized(arena, part, field, out))
			return false;
	}
	return true;
}
