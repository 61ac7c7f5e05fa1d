/*
 * storage/parquet/declared.c: the SQL types of a file that we wrote.  Its note has "OID:MODIFIER"
 * for each column, with spaces between.  Other programs copy notes into files with other columns,
 * so only the file's creator is believed.
 */
#include <stdlib.h>

#include "storage/parquet/parquet.h"

const char *parquet_find_note(const struct parquet_footer *footer, const char *key)
{
	LIST_EACH(note, &footer->notes)
		if (note->key && !strcmp(note->key, key))
			return note->value ? note->value : "";
	return NULL;
}

void parquet_note_type(struct buffer *note, struct type type)
{
	buffer_printf(note, "%s%u:%d", note->length ? " " : "", type_oid(type), type.modifier);
}

static struct type next_type(const char **note)
{
	char *end;
	struct type type = type_from_oid((uint32_t)strtoul(*note, &end, 10));
	if (*end != ':')
		return type_of(TYPE_NONE);
	type.modifier = (int32_t)strtol(end + 1, &end, 10);
	*note = end;
	return type;
}

/* False if the leaf cannot hold such values. */
static bool declare_leaf(struct leaf *leaf, struct type type)
{
	int stored = leaf->form.type.id;
	bool is_string = stored == TYPE_TEXT || stored == TYPE_JSONB;
	bool is_identifier = type.id >= TYPE_OID && type.id <= TYPE_REGROLE;
	leaf->is_spelled = is_string && !type_is_string(type);
	leaf->form.type = type;
	if (leaf->is_spelled)
		leaf->form.layout = type.id == TYPE_NUMERIC ? LAYOUT_NUMERIC : type_layout(type);
	if (is_string)
		return type.id && type_element(type).id < TYPE_ANY &&
		       type_element(type).id != TYPE_RECORD;
	return type.id == stored || (is_identifier && stored == TYPE_INT8);
}

bool parquet_read_types(struct parquet_file *parquet, struct file_columns *columns,
			struct error *err)
{
	const char *creator = parquet->footer.created_by;
	const char *note = parquet_find_note(&parquet->footer, TYPES_NOTE);
	if (!note || !creator || strncmp(creator, PARQUET_CREATOR, strlen(PARQUET_CREATOR)) != 0)
		return true;
	for (int i = 0; i < columns->count; i++) {
		const struct node *node = parquet->root->children.items[i];
		struct type type = next_type(&note);
		bool is_list = type_is_array(columns->items[i].type) && type_is_array(type);
		if ((!is_list && !node_is_flat(node)) ||
		    !declare_leaf(&parquet->leaves.items[node->first_leaf],
				  is_list ? type_element(type) : type))
			return file_damaged(err, "list of types");
		columns->items[i].type = type;
	}
	return true;
}
