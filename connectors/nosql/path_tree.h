/* connectors/nosql/path_tree.h: follows many paths into JSON text, and walks each object once. */
#ifndef CONNECTORS_NOSQL_PATH_TREE_H
#define CONNECTORS_NOSQL_PATH_TREE_H

#include "connectors/nosql/name_index.h"
#include "expr/json/json.h"

/* Zeroed, it is a root without paths. */
struct path_tree {
	struct json found; /* in the text that was last read */
	struct name_index steps;
	struct LIST(struct path_tree *) branches; /* for each step */
};

/* The node at the end of a path, whose steps have slashes between them. */
const struct path_tree *path_tree_add(struct arena *arena, struct path_tree *root,
				      const char *path);
/* Sets each node's `found`, which means nothing if the text is not JSON. */
bool path_tree_read(struct path_tree *root, const char *data, size_t length, struct error *err);

#endif
