/* storage/parquet/calendar.c: what a file's writer meant by its dates and timestamps. */
#include "storage/parquet/parquet.h"

/* Trino's and Presto's older writers name their schema as Hive does. */
static bool is_from_hive(const struct parquet_file *parquet)
{
	const char *writer = parquet->footer.created_by;
	return !strcmp(parquet->root->name, "hive_schema") && writer &&
	       !strncmp(writer, "parquet-mr version", strlen("parquet-mr version"));
}

static bool is_julian(const struct parquet_file *parquet, const struct leaf *leaf)
{
	const struct parquet_footer *footer = &parquet->footer;
	const char *spark = parquet_find_note(footer, "org.apache.spark.version");
	const char *proleptic = parquet_find_note(footer, "writer.date.proleptic");
	int type = leaf->form.type.id;
	/* Spark's first versions did not name themselves. */
	if (!spark && parquet_find_note(footer, "org.apache.spark.sql.parquet.row.metadata"))
		spark = "2";
	if (leaf->physical == PHYSICAL_INT96)
		return spark ? strverscmp(spark, "3.1") < 0 ||
				       parquet_find_note(footer, "org.apache.spark.legacyINT96")
			     : is_from_hive(parquet);
	if (type != TYPE_DATE && type != TYPE_TIMESTAMPTZ)
		return false;
	if (spark)
		return strverscmp(spark, "3") < 0 ||
		       parquet_find_note(footer, "org.apache.spark.legacyDateTime");
	return type == TYPE_DATE &&
	       (proleptic ? !strcmp(proleptic, "false") : is_from_hive(parquet));
}

bool parquet_note_writer(struct arena *arena, struct parquet_file *parquet,
			 const struct format_options *options, struct error *err)
{
	const char *zone = parquet_find_note(&parquet->footer, "writer.time.zone");
	if (!zone && options)
		zone = options->writer_zone;
	LIST_EACH(leaf, &parquet->leaves) {
		leaf->is_julian = is_julian(parquet, leaf);
		if (leaf->physical == PHYSICAL_INT96 &&
		    !values_find_zone(arena, zone, &leaf->zone, err))
			return false;
	}
	return true;
}
