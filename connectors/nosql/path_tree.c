/* connectors/nosql/path_tree.c: the members of the outermost object are found while it is checked.
 */
#include "connectors/nosql/path_tree.h"

#include "connectors/common/rows.h"
#include "expr/json/scan.h"

const struct path_tree *path_tree_add(struct arena *arena, struct path_tree *root, const char *path)
{
	path += strspn(path, "/");
	if (!*path)
		return root;
	size_t length = strcspn(path, "/");
	int position = name_index_add(arena, &root->steps, path, length);
	if (position == root->branches.count)
		LIST_PUSH(arena, &root->branches, ARENA_NEW(arena, struct path_tree));
	return path_tree_add(arena, root->branches.items[position], path + length);
}

static void forget_branches(struct path_tree *node)
{
	LIST_EACH(branch, &node->branches)
		(*branch)->found.data = NULL;
}

static int find_key(const struct name_index *index, struct json key)
{
	const char *inside = key.data + 1;
	size_t length = key.length - 2;
	if (LIKELY(!memchr(inside, '\\', length)))
		return name_index_find(index, inside, length);
	struct buffer plain = { 0 };
	struct error ignored;
	int position = json_unescape(inside, length, &plain, &ignored)
			       ? name_index_find(index, buffer_string(&plain), plain.length)
			       : -1;
	buffer_release(&plain);
	return position;
}

static void note_member(void *context, struct json key, struct json value)
{
	struct path_tree *node = context;
	int position = find_key(&node->steps, key);
	if (position >= 0)
		node->branches.items[position]->found = value;
}

/* Goes on from a node whose members, if it is an object, have been noted. */
static void descend(struct path_tree *node)
{
	bool is_array = node->found.data && *node->found.data == '[';
	for (int i = 0; i < node->branches.count; i++) {
		struct path_tree *branch = node->branches.items[i];
		if (is_array)
			branch->found = json_step(node->found, &node->steps.names.items[i]);
		if (!branch->branches.count)
			continue;
		struct json key, value;
		forget_branches(branch);
		if (branch->found.data && *branch->found.data == '{')
			for (struct json_cursor members = { branch->found };
			     json_next(&members, &key, &value);)
				note_member(branch, key, value);
		descend(branch);
	}
}

bool path_tree_read(struct path_tree *root, const char *data, size_t length, struct error *err)
{
	if (!utf8_is_valid(data, length))
		return rows_invalid_text(err);
	forget_branches(root);
	if (!json_validate_members(data, length, note_member, root, err))
		return false;
	root->found = json_trim(data, data + length);
	descend(root);
	return true;
}
