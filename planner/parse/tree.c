/* planner/parse/tree.c: walks the fields of libpg_query's messages. */
#include "planner/parse/tree.h"

#include <pg_query/pg_query.pb-c.h>
#include <string.h>

/* The values that a message holds in one field: none, one or many. */
struct values {
	size_t count;
	union {
		void *address;
		const ProtobufCMessage **messages;
		const char **strings;
		int32_t *numbers; /* the parser sets no wider number */
	};
};

static struct values values_of(const ProtobufCMessage *message,
			       const ProtobufCFieldDescriptor *field)
{
	char *base = (char *)message;
	const void *quantifier = base + field->quantifier_offset;
	struct values values = { .count = 1, .address = base + field->offset };
	if (field->label == PROTOBUF_C_LABEL_REPEATED) {
		values.count = *(const size_t *)quantifier;
		values.address = *(void **)values.address;
	} else if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
		values.count = *(const uint32_t *)quantifier == field->id;
	}
	return values;
}

static bool is_location(const ProtobufCFieldDescriptor *field)
{
	return !strcmp(field->name, "location");
}

void tree_each_message(const ProtobufCMessage *tree, message_visitor *visit, void *context)
{
	if (!tree)
		return;
	visit(tree, context);
	const ProtobufCFieldDescriptor *field = tree->descriptor->fields;
	unsigned count = tree->descriptor->n_fields;
	/* A node has hundreds of fields, of which one is set. */
	if (tree->descriptor == &pg_query__node__descriptor) {
		field = protobuf_c_message_descriptor_get_field(
			tree->descriptor, ((const PgQuery__Node *)tree)->node_case);
		count = field != NULL;
	}
	for (; count; count--, field++) {
		struct values values = values_of(tree, field);
		for (size_t k = 0; field->type == PROTOBUF_C_TYPE_MESSAGE && k < values.count; k++)
			tree_each_message(values.messages[k], visit, context);
	}
}

struct location_visit {
	location_visitor *visit;
	void *context;
};

static void visit_location(const ProtobufCMessage *message, void *context)
{
	const struct location_visit *visit = context;
	const ProtobufCFieldDescriptor *field =
		protobuf_c_message_descriptor_get_field_by_name(message->descriptor, "location");
	if (field && field->type == PROTOBUF_C_TYPE_INT32)
		visit->visit(values_of(message, field).numbers, visit->context);
}

void tree_each_location(const ProtobufCMessage *tree, location_visitor *visit, void *context)
{
	tree_each_message(tree, visit_location, &(struct location_visit){ visit, context });
}

static bool values_equal(const ProtobufCFieldDescriptor *field, struct values a, struct values b)
{
	bool equal = a.count == b.count;
	for (size_t i = 0; equal && i < a.count; i++) {
		if (field->type == PROTOBUF_C_TYPE_MESSAGE)
			equal = tree_equal(a.messages[i], b.messages[i]);
		else if (field->type == PROTOBUF_C_TYPE_STRING)
			equal = !strcmp(a.strings[i], b.strings[i]);
		else
			equal = a.numbers[i] == b.numbers[i] || is_location(field);
	}
	return equal;
}

bool tree_equal(const ProtobufCMessage *a, const ProtobufCMessage *b)
{
	if (!a || !b || a->descriptor != b->descriptor)
		return a == b;
	for (unsigned i = 0; i < a->descriptor->n_fields; i++) {
		const ProtobufCFieldDescriptor *field = &a->descriptor->fields[i];
		if (!values_equal(field, values_of(a, field), values_of(b, field)))
			return false;
	}
	return true;
}
