/* connectors/system/definition.c: writes declarations as SQL. */
#include "connectors/system/definition.h"

#include "expr/string/identifier.h"

#define BTREE_OID 403

const struct access_method access_methods[] = {
	{ "heap", 2 },	 { "btree", BTREE_OID }, { "hash", 405 },    { "gist", 783 },
	{ "gin", 2742 }, { "brin", 3580 },	 { "spgist", 4000 }, { 0 },
};

uint32_t access_method_oid(const char *name)
{
	for (const struct access_method *method = access_methods; method->name; method++)
		if (!strcmp(method->name, name))
			return method->oid;
	return BTREE_OID;
}

void put_name(struct buffer *out, const char *name)
{
	put_identifier(out, name, strlen(name));
}

static void put_qualified(struct buffer *out, struct browser *browser,
			  const struct object *relation)
{
	struct arena scratch = { 0 };
	put_name(out,
		 browser_schema_name(browser, &scratch, object_holder(relation, OBJECT_SCHEMA)));
	buffer_putc(out, '.');
	put_name(out, relation->name);
	arena_release(&scratch);
}

void put_relation(struct buffer *out, struct browser *browser, const struct object *relation)
{
	if (browser_is_on_path(browser, relation))
		put_name(out, relation->name);
	else
		put_qualified(out, browser, relation);
}

const char *constraint_words(enum constraint_kind kind)
{
	static const char *const words[] = { [CONSTRAINT_PRIMARY] = "PRIMARY KEY",
					     [CONSTRAINT_UNIQUE] = "UNIQUE",
					     [CONSTRAINT_FOREIGN] = "FOREIGN KEY",
					     [CONSTRAINT_CHECK] = "CHECK" };
	return words[kind];
}

static const char *spell(struct spelling spelling, bool pretty)
{
	return pretty && spelling.pretty ? spelling.pretty : spelling.plain;
}

static void put_key(struct buffer *out, const struct table *table, const struct index_key *key)
{
	if (key->column >= 0)
		put_name(out, table->columns.items[key->column].name);
	else
		buffer_puts(out, key->expression ? key->expression : "expr");
}

/* The keys from `first` up to `end`, in parentheses. */
static void put_keys(struct buffer *out, const struct table *table,
		     const struct declared_index *index, int first, int end)
{
	for (int i = first; i < end; i++) {
		buffer_puts(out, i == first ? " (" : ", ");
		put_key(out, table, &index->keys.items[i]);
		buffer_puts(out, index->keys.items[i].descending ? " DESC" : "");
	}
	buffer_putc(out, ')');
}

const char *index_definition(const struct subject *subject, bool pretty)
{
	const struct declared_index *index = subject->index;
	struct buffer out = { 0 };
	buffer_puts(&out, index->unique ? "CREATE UNIQUE INDEX " : "CREATE INDEX ");
	put_name(&out, index->name);
	buffer_puts(&out, " ON ");
	(pretty ? put_relation : put_qualified)(&out, subject->browser, subject_table(subject));
	buffer_puts(&out, " USING ");
	if (index->definition.plain) {
		buffer_puts(&out, spell(index->definition, pretty));
	} else {
		buffer_puts(&out, index->method);
		put_keys(&out, subject->table, index, 0, index->keys.count);
		if (index->predicate)
			buffer_printf(&out, " WHERE %s", index->predicate);
	}
	return buffer_finish(&out, subject->arena);
}

const char *index_key_definition(const struct subject *subject, int position)
{
	struct buffer out = { 0 };
	if (position >= 0 && position < subject->index->keys.count)
		put_key(&out, subject->table, &subject->index->keys.items[position]);
	return buffer_finish(&out, subject->arena);
}

static void put_target(struct buffer *out, const struct subject *subject)
{
	const struct constraint *key = subject->constraint;
	buffer_puts(out, " REFERENCES ");
	put_relation(out, subject->browser,
		     object_of_table(subject->schema->parent->name, key->target.schema,
				     key->target.name));
	for (int i = 0; i < key->target_columns.count; i++) {
		buffer_puts(out, i ? ", " : "(");
		put_name(out, key->target_columns.items[i]);
	}
	buffer_puts(out, key->match == 'f' ? ") MATCH FULL" : ")");
	if (key->on_update != 'a')
		buffer_printf(out, " ON UPDATE %s", action_words(key->on_update));
	if (key->on_delete != 'a')
		buffer_printf(out, " ON DELETE %s", action_words(key->on_delete));
}

static void put_included(struct buffer *out, const struct subject *subject)
{
	const struct declared_index *index =
		browser_index(subject->browser, subject->table, subject->constraint->name);
	if (!index->included)
		return;
	buffer_puts(out, " INCLUDE");
	put_keys(out, subject->table, index, index->keys.count - index->included,
		 index->keys.count);
}

const char *constraint_definition(const struct subject *subject, bool pretty)
{
	const struct constraint *constraint = subject->constraint;
	if (constraint->kind == CONSTRAINT_CHECK)
		return spell(constraint->check, pretty);
	struct buffer out = { 0 };
	buffer_puts(&out, constraint_words(constraint->kind));
	for (int i = 0; i < constraint->columns.count; i++) {
		buffer_puts(&out, i ? ", " : " (");
		put_key(&out, subject->table, &(struct index_key){ constraint->columns.items[i] });
	}
	buffer_putc(&out, ')');
	(constraint->kind == CONSTRAINT_FOREIGN ? put_target : put_included)(&out, subject);
	buffer_puts(&out, constraint->deferrable ? " DEFERRABLE" : "");
	buffer_puts(&out, constraint->deferred ? " INITIALLY DEFERRED" : "");
	return buffer_finish(&out, subject->arena);
}

const char *view_definition(const struct browser *browser, const struct table *table, bool pretty)
{
	/* The query of one of our own views names what its readers may have no right to. */
	bool shown = table->view ? rights_own(browser->rights, table)
				 : rights_cover_table(browser->rights, table, NULL);
	return shown ? spell(table->declarations->query, pretty) : NULL;
}
