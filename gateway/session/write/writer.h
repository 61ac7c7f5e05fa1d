/*
 * gateway/session/write/writer.h: a connector's writer, behind the checks that PostgreSQL makes of
 * each row.  It has its own memory, so that it can outlive its statement.
 */
#ifndef GATEWAY_SESSION_WRITE_WRITER_H
#define GATEWAY_SESSION_WRITE_WRITER_H

#include "catalog/write.h"
#include "gateway/session/portal.h"

/* Copies the request, and fills in `env` and `work`.  Its table names its catalog. */
struct table_writer *table_writer_open(struct session *session, const struct write_request *request,
				       struct error *err);
/* One that takes no rows, and makes the change if it is committed.  It may name no column. */
struct table_writer *table_writer_postpone(struct session *session, struct catalog *catalog,
					   const struct table_change *change);
struct catalog *table_writer_catalog(const struct table_writer *writer);
/* True if the request's rows could go to this writer as well. */
bool table_writer_takes(const struct table_writer *writer, const struct write_request *request);
/* True if the writer may stay open, with its few rows, while the request's go to another table. */
bool table_writer_can_wait(const struct table_writer *writer, const struct write_request *request);
/* Values have their columns' types, but need not fit the modifiers yet. */
bool table_writer_add(struct table_writer *writer, const struct batch *batch, struct error *err);
bool table_writer_close(struct table_writer *writer, bool commit, struct error *err);

/* True for two descriptions of one name in one catalog. */
bool table_is_same(const struct table *a, const struct table *b);
/* Rounds or pads the values as assigning them to the column does, or fails as that would. */
bool column_assign(struct arena *arena, const struct expr_env *env, const struct table *table,
		   int position, struct vector *values, size_t count, struct error *err);
/* Fails if text, or an array of it, is too long for a type that has a modifier. */
bool column_check_length(struct arena *arena, struct type type, const struct text *text,
			 struct error *err);

#endif
