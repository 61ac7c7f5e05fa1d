/* connectors/hive/serde.h: how a partition's files are read, as its SerDe says. */
#ifndef CONNECTORS_HIVE_SERDE_H
#define CONNECTORS_HIVE_SERDE_H

#include "connectors/hive/hive.h"
#include "connectors/hive/types.h"

enum serde_kind { SERDE_PARQUET = 1, SERDE_ORC, SERDE_DELIMITED, SERDE_CSV, SERDE_JSON };

/* A partition's format options.  They end with the scan, so a layout copies what it needs. */
struct serde {
	struct format_options base;
	enum serde_kind kind;
	const struct format *stored; /* the format whose layouts are adapted */
	bool by_name;
	bool has_plain_binary;	      /* not base64, unless a parameter says so */
	struct hive_columns columns;  /* the table's names, with the partition's types */
	struct bytes_list parameters; /* of a text SerDe; the first of equal keys counts */
};

/* Refuses by name a table that reading its files would give wrong rows of. */
bool serde_check_table(struct arena *arena, const struct hive_table *table, struct error *err);
/* Sets the format and options of the table's files, or of a partition's. */
bool serde_choose(const struct hive_session *session, const struct hive_table *table,
		  const struct hive_storage *storage, struct partition *out, struct error *err);

#endif
