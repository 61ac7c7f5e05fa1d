/* connectors/hive/hive.h: tables of files whose definitions a Hive metastore keeps. */
#ifndef CONNECTORS_HIVE_HIVE_H
#define CONNECTORS_HIVE_HIVE_H

#include "connectors/hive/metastore.h"
#include "connectors/nosql/socket.h"
#include "core/net/sasl.h"
#include "storage/connector.h"

#define AUTHENTICATION_KEY "hive.metastore.authentication.type"
#define RECURSIVE_KEY "hive.recursive-directories"
#define ABSENT_KEY "hive.ignore-absent-partitions"

enum subfolder_use { SUBFOLDERS_REFUSED, SUBFOLDERS_READ, SUBFOLDERS_SKIPPED };
enum own_folder { OWN_ETC, OWN_CATALOG_FILES, OWN_DATA, OWN_INDEXES, OWN_FOLDER_COUNT };

struct hive_source {
	struct nosql_source base;
	struct file_context files;

	struct nosql_hosts hosts;
	atomic_int preferred_host; /* the last that answered */
	struct tls_settings tls;
	const char *user;	  /* or NULL */
	const char *catalog_name; /* one of Hive 3's catalogs; or NULL */
	const char *service;	  /* the metastore's principal; NULL without Kerberos */
	struct kerberos_login login;
	int batch_size;		/* of partitions or tables in one call */
	int64_t reply_lifetime; /* nanoseconds; 0 if no reply is used twice */
	int64_t opened;
	struct memory_cache replies;

	enum subfolder_use subfolders;
	bool ignores_absent;
	bool parquet_by_name, orc_by_name;
	const char *parquet_zone; /* or NULL */
	const char *own_folders[OWN_FOLDER_COUNT];
};

struct hive_link {
	struct nosql_link base;
	struct nosql_socket socket;
	int host;
	struct sasl sasl; /* with no context unless the link uses Kerberos */
	struct arena arena;
};

extern const struct connector hive_connector;

static inline struct hive_source *hive_of(struct source *source)
{
	return CONTAINER_OF(nosql_of(source), struct hive_source, base);
}

/* metadata.c: the connector's calls, ... */
bool hive_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
		       struct error *err);
bool hive_list_tables(struct source *source, struct arena *arena, const char *schema,
		      struct table_list *out, struct error *err);
bool hive_describe_tables(struct source *source, struct arena *arena, const char *schema,
			  const char *name, struct table_list *out, struct error *err);
bool hive_browse_tables(struct source *source, struct arena *arena, const char *schema,
			const char *name, struct table_list *out, struct error *err);
/* ... and a table's definition as it is now, which must still give it the same columns. */
const struct hive_table *hive_current_table(const struct hive_session *session,
					    const struct table *table, struct error *err);

/* spark.c.  Gives a table that only Spark can read the columns and format in Spark's own notes. */
bool spark_adopt_table(struct arena *arena, struct hive_table *table, struct error *err);
/* The name of the format in which Spark wrote it, in lower case; NULL for a table of Hive's. */
const char *spark_provider(struct arena *arena, const struct hive_table *table);

/* partitions.c.  Lists the files of at most `most` of the partitions that may match. */
bool hive_list_files(const struct hive_session *session, const struct hive_table *table,
		     const struct file_query *query, int most, struct file_table *out,
		     struct error *err);
file_finder hive_find_files;

/* own_files.c.  One file's answer holds for its neighbours. */
void hive_note_own_folders(struct hive_source *source, const struct properties *properties);
bool hive_check_not_own(const struct hive_session *session, const char *table, const char *file,
			struct error *err);

/* statistics.c */
bool hive_read_statistics(struct source *source, struct arena *arena, struct table *table,
			  struct error *err);

#endif
