/* connectors/files/files.h: a folder of files as a catalog. */
#ifndef CONNECTORS_FILES_FILES_H
#define CONNECTORS_FILES_FILES_H

#include "catalog/write.h"
#include "storage/table.h"
#include "storage/text/text.h"

#define LOCATION_KEY "files.location"
#define TOP_SCHEMA "public"
/* What we write has this in its name, before the ending. */
#define OWN_MARK ".ferryql"
/* In the folder of a table that we made of CSV files: Parquet with its columns and no rows. */
#define COLUMNS_FILE "_columns" OWN_MARK

struct files_source {
	struct source base;
	struct arena arena;
	struct file_context files;
	const char *location;
	struct text_options delimited, tabbed, json, exact;
	struct LIST(struct declared_type {
		const char *column; /* as table.column or schema.table.column */
		struct type type;
	}) declared;
};

extern const struct connector files_connector;

static inline struct files_source *files_of(struct source *source)
{
	return CONTAINER_OF(source, struct files_source, base);
}

/* settings.c */
extern const struct property_key files_keys[];
bool files_configure(struct files_source *source, const struct properties *properties,
		     struct error *err);
/* TYPE_NONE if the catalog declares none. */
struct type files_declared_type(const struct files_source *source, struct arena *arena,
				const struct table *table, const char *column);

enum file_kind {
	KIND_NONE,
	KIND_PARQUET,
	KIND_ORC,
	KIND_DELIMITED,
	KIND_TABBED,
	KIND_JSON,
	KIND_EXACT
};

/* A file or folder that is a table. */
struct table_place {
	const char *schema, *name;
	struct file_entry entry;
};

struct table_places LIST(struct table_place);

/* With no columns yet. */
static inline struct table bare_table(const struct table_place *place)
{
	return (struct table){ .schema = place->schema,
			       .name = place->name,
			       .statistics.rows = -1 };
}

/* places.c.  A NULL schema or name means all. */
bool files_list_schemas(struct source *base, struct arena *arena, struct string_list *out,
			struct error *err);
bool files_find_tables(struct files_source *source, struct file_access *access, struct arena *arena,
		       const char *schema, const char *name, struct table_places *out,
		       struct error *err);
/* By the name's ending.  If it has a known one, `stem` is its length without that. */
enum file_kind files_kind_of(const char *name, size_t *stem);
/* With no files yet. */
struct partition files_partition_for(const struct files_source *source, enum file_kind kind);
/* The length of the key in a name such as "year=2024"; or 0. */
size_t partition_key_length(const char *name);

/* table.c.  Lists the table's files, and fills in the columns of `table`, which `out` points to. */
bool files_read_table(struct files_source *source, struct file_access *access, struct arena *arena,
		      const struct table_place *place, struct table *table, struct file_table *out,
		      struct error *err);

/* write.c */
extern const struct write_calls files_writes;

/* change.c: the path for a new table's folder, whose parent is there. */
const char *files_claim_name(struct files_source *source, struct arena *arena,
			     const struct table *table, struct error *err);
/* Fails unless the table is a local folder. */
bool files_find_folder(struct files_source *source, struct file_access *access, struct arena *arena,
		       const struct table *table, struct table_place *out, struct error *err);
bool files_change(struct source *base, const struct table_change *change, struct error *err);

#endif
