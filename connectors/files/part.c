/* connectors/files/part.c: hands rows to the Parquet writer, or writes them as COPY's CSV. */
#include "connectors/files/part.h"

#include "connectors/files/files.h"
#include "expr/codec.h"
#include "expr/copy_format.h"
#include "storage/output.h"
#include "storage/parquet/write.h"

struct part {
	struct parquet_writer *parquet; /* else the rest is used */
	struct copy_format format;
	struct copy_writer csv;
	struct output output;
	struct buffer lines;
};

const char *part_name(struct arena *arena, const struct part_format *format)
{
	const char *ending = !format->delimiter		 ? "parquet"
			     : format->delimiter == '\t' ? "tsv"
							 : "csv";
	return arena_printf(arena, "part-%s" OWN_MARK ".%s", unique_name(arena), ending);
}

static void close_part(void *resource)
{
	struct part *part = resource;
	parquet_writer_free(part->parquet);
	buffer_release(&part->lines);
}

static void start_csv(struct part *part, const struct part_format *format)
{
	part->format = plain_csv;
	part->format.delimiter = format->delimiter;
	part->csv = copy_writer_of(&part->format);
	struct copy_writer header = part->csv;
	for (const char *c = EXACT_DELIMITERS; *c; c++)
		header.special[(unsigned char)*c] = true;
	for (int i = 0; i < format->width; i++)
		copy_put_name(&part->lines, &header, format->columns[i].name,
			      i + 1 == format->width);
}

struct part *part_open(struct stage *stage, const char *name, const struct part_format *format,
		       struct error *err)
{
	struct arena *arena = stage->arena;
	struct part *part = ARENA_NEW(arena, struct part);
	if ((part->output.fd = stage_add(stage, name, err)) < 0)
		return NULL;
	arena_defer(arena, close_part, part);
	if (format->delimiter) {
		start_csv(part, format);
		return part;
	}
	struct parquet_column *columns = ARENA_ARRAY(arena, struct parquet_column, format->width);
	for (int i = 0; i < format->width; i++)
		columns[i] =
			(struct parquet_column){ format->columns[i].name, format->columns[i].type };
	part->parquet =
		parquet_writer_open(part->output.fd, columns, format->width, arena->budget, err);
	return part->parquet ? part : NULL;
}

bool part_add(struct part *part, struct arena *scratch, const struct batch *batch,
	      struct error *err)
{
	/* A session's settings have no say in what a file holds. */
	static const struct expr_env defaults;
	if (part->parquet)
		return parquet_writer_add(part->parquet, batch, err);
	struct batch texts = { ARENA_ARRAY(scratch, struct vector, batch->width), batch->width };
	for (int i = 0; i < batch->width; i++)
		if (!codec_encode_vector(scratch, &defaults, &batch->columns[i], batch->count,
					 false, &texts.columns[i], err))
			return false;
	for (size_t row = 0; row < batch->count; row++) {
		size_t start = part->lines.length;
		copy_put_row(&part->lines, &part->csv, &texts, row);
		if (part->lines.length - start > TEXT_MAX_ROW_SIZE) {
			error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
				  "a row of a CSV file cannot be longer than 64 MB");
			return error_hint(err, "Write the table as Parquet.");
		}
		if (part->lines.length >= OUTPUT_BLOCK &&
		    !output_flush(&part->output, &part->lines, err))
			return false;
	}
	return true;
}

bool part_finish(struct part *part, struct error *err)
{
	return part->parquet ? parquet_writer_finish(part->parquet, err)
			     : output_flush(&part->output, &part->lines, err);
}
