/* planner/parse/tree.h: work on syntax trees of any kind, through protobuf's descriptors. */
#ifndef PLANNER_PARSE_TREE_H
#define PLANNER_PARSE_TREE_H

#include <protobuf-c/protobuf-c.h>

#include "core/base.h"

typedef void location_visitor(int32_t *location, void *context);

typedef void message_visitor(const ProtobufCMessage *message, void *context);

/* Visits a message before those in it. */
void tree_each_message(const ProtobufCMessage *tree, message_visitor *visit, void *context);
void tree_each_location(const ProtobufCMessage *tree, location_visitor *visit, void *context);
/* True if the two differ at most in their locations.  Either may be NULL. */
bool tree_equal(const ProtobufCMessage *a, const ProtobufCMessage *b);

#endif
