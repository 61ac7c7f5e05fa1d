/* expr/json/jsonb.c: reads and writes the packed form of jsonb. */
#include "expr/json/jsonb.h"

#include <stdlib.h>

#include "expr/json/scan.h"

#define SHORT_OBJECT 16

/* Offsets count from the container's start.  An array's table holds only each element's end. */
struct __attribute__((packed)) member {
	uint32_t key;
	uint32_t value;
	uint32_t end;
};

struct __attribute__((packed)) trailer {
	uint32_t count;
	uint16_t depth;
	uint8_t kind;
};

static const struct trailer *trailer_at(const char *end)
{
	return (const struct trailer *)end - 1;
}

static uint32_t offset_at(const char *table, size_t position)
{
	uint32_t offset;
	memcpy(&offset, table + position * sizeof(offset), sizeof(offset));
	return offset;
}

static struct json part_between(struct json container, uint32_t start, uint32_t end)
{
	return (struct json){ container.data + start, end - start, true };
}

uint32_t jsonb_count(struct json container)
{
	return trailer_at(container.data + container.length)->count;
}

struct json jsonb_part(struct json container, uint32_t position, struct json *key)
{
	const struct trailer *trailer = trailer_at(container.data + container.length);
	if (trailer->kind == JSON_ARRAY) {
		const char *ends = (const char *)trailer - trailer->count * sizeof(uint32_t);
		return part_between(container, position ? offset_at(ends, position - 1) : 0,
				    offset_at(ends, position));
	}
	const struct member *member = (const struct member *)trailer - trailer->count + position;
	if (key)
		*key = part_between(container, member->key, member->value);
	return part_between(container, member->value, member->end);
}

/* Shorter keys come first, as in PostgreSQL. */
static inline int compare_key(const char *base, const struct member *member, const char *key,
			      size_t length)
{
	size_t own_length = member->value - member->key - 1;
	if (own_length != length)
		return own_length < length ? -1 : 1;
	return memcmp(base + member->key, key, length);
}

struct json jsonb_member(struct json object, const char *key, size_t length)
{
	const struct trailer *trailer = trailer_at(object.data + object.length);
	const struct member *members = (const struct member *)trailer - trailer->count;
	for (uint32_t low = 0, high = trailer->count; low < high;) {
		const struct member *member = &members[(low + high) / 2];
		int order = compare_key(object.data, member, key, length);
		if (!order)
			return part_between(object, member->value, member->end);
		if (order > 0)
			high = (low + high) / 2;
		else
			low = (low + high) / 2 + 1;
	}
	return (struct json){ 0 };
}

struct numeric jsonb_number(struct arena *arena, struct json number)
{
	struct numeric value = { 0 };
	struct error impossible;
	numeric_parse(arena, number.data, number.length - 1, &value, &impossible);
	return value;
}

int jsonb_compare_scalars(struct arena *arena, struct json a, struct json b)
{
	struct text left = jsonb_scalar_text(a), right = jsonb_scalar_text(b);
	int order = text_compare(&left, &right);
	if (!order || jsonb_kind(a) != JSON_NUMBER)
		return order;
	struct numeric x = jsonb_number(arena, a), y = jsonb_number(arena, b);
	return numeric_compare(&x, &y);
}

struct json jsonb_make_scalar(struct arena *arena, enum json_kind kind, const char *data,
			      size_t length)
{
	char *bytes = arena_strndup(arena, data, length);
	bytes[length] = (char)kind;
	return (struct json){ bytes, (uint32_t)length + 1, true };
}

struct json jsonb_make_number(struct arena *arena, const struct numeric *number)
{
	struct buffer digits = { 0 };
	numeric_print(number, &digits);
	struct json json =
		jsonb_make_scalar(arena, JSON_NUMBER, buffer_string(&digits), digits.length);
	buffer_release(&digits);
	return json;
}

struct json jsonb_empty_object(void)
{
	static const struct trailer empty = { 0, 1, JSON_OBJECT };
	return (struct json){ (const char *)&empty, sizeof(empty), true };
}

static inline int compare_members(const char *base, const struct member *a, const struct member *b)
{
	return compare_key(base, a, base + b->key, b->value - b->key - 1);
}

static int compare_for_sort(const void *first, const void *second, void *base)
{
	const struct member *a = first, *b = second;
	int order = compare_members(base, a, b);
	return order ? order : a->key < b->key ? -1 : 1;
}

/* Sorts by key and keeps the last of equal keys; returns how many are left. */
static uint32_t sort_members(char *base, struct member *members, uint32_t count)
{
	if (count > SHORT_OBJECT)
		qsort_r(members, count, sizeof(*members), compare_for_sort, base);
	uint32_t kept = 0;
	for (uint32_t i = 0; i < count; i++) {
		struct member member = members[i];
		uint32_t place = kept;
		int order = -1;
		while (place && (order = compare_members(base, &members[place - 1], &member)) > 0)
			place--;
		if (!order) {
			members[place - 1] = member;
			continue;
		}
		for (uint32_t j = kept++; j > place; j--)
			members[j] = members[j - 1];
		members[place] = member;
	}
	return kept;
}

void jsonb_end(struct jsonb_writer *writer, struct jsonb_frame frame, enum json_kind kind)
{
	uint32_t count = (uint32_t)((writer->ends.length - frame.first_end) / sizeof(uint32_t));
	char *table = buffer_reserve(&writer->bytes,
				     count * sizeof(struct member) / 2 + sizeof(struct trailer));
	if (!table || writer->ends.failed || writer->bytes.failed)
		return;
	char *base = writer->bytes.data + frame.start;
	struct member *members = (struct member *)table;
	struct trailer trailer = { count, 0, (uint8_t)kind };
	for (uint32_t i = 0, start = 0, key = 0; i < count; i++) {
		uint32_t end = offset_at(writer->ends.data + frame.first_end, i) - frame.start;
		if (base[end - 1] >= JSON_ARRAY)
			trailer.depth = MAX(trailer.depth, trailer_at(base + end)->depth);
		if (kind == JSON_ARRAY)
			memcpy(table + i * sizeof(end), &end, sizeof(end));
		else if (i % 2)
			members[i / 2] = (struct member){ key, start, end };
		key = start;
		start = end;
	}
	writer->too_deep |= ++trailer.depth > JSON_MAX_DEPTH;
	if (kind == JSON_OBJECT)
		trailer.count = sort_members(base, members, count / 2);
	writer->bytes.length +=
		trailer.count * (kind == JSON_ARRAY ? sizeof(uint32_t) : sizeof(*members));
	writer->ends.length = frame.first_end;
	jsonb_put_scalar(writer, kind, (const char *)&trailer, offsetof(struct trailer, kind));
}

void jsonb_writer_release(struct jsonb_writer *writer)
{
	buffer_release(&writer->bytes);
	buffer_release(&writer->ends);
}

bool jsonb_finish(struct jsonb_writer *writer, struct arena *arena, struct text *out,
		  struct error *err)
{
	bool whole = buffer_check(&writer->bytes, err) && buffer_check(&writer->ends, err) &&
		     (!writer->too_deep || json_too_deep(err));
	if (whole)
		*out = text_copy(arena, writer->bytes.data, writer->bytes.length);
	jsonb_writer_release(writer);
	return whole;
}
