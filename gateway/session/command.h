/* gateway/session/command.h: the kinds of statement, and the code that carries out each. */
#ifndef GATEWAY_SESSION_COMMAND_H
#define GATEWAY_SESSION_COMMAND_H

#include "gateway/session/portal.h"
#include "gateway/session/syntax.h"

typedef bool command_step(struct portal *portal, struct error *err);
/* The result lies in `arena`. */
typedef bool command_describer(struct session *session, struct arena *arena,
			       const PgQuery__Node *node, struct result_shape *out,
			       struct error *err);

struct command {
	PgQuery__Node__NodeCase node;
	const char *tag;
	command_step *run;
	command_describer *describe; /* NULL if it gives no rows, or is a query */
	command_step *bind;	     /* optional: plans it and describes it, with its arguments */
	bool counts;		     /* the number of rows follows the tag */
	bool keeps_writer; /* it flushes the transaction's open writer itself, if need be */
	int variant;	   /* what variant_of() gives for the statements that it is for */
};

/* Every statement has one, even if it is only to be refused. */
const struct command *command_of(const struct request *request);
/* Fails if the state of the transaction rules the statement out. */
bool command_check(const struct session *session, const struct request *request, struct error *err);
/* Fails in a read-only transaction. */
bool command_check_writable(const struct portal *portal, struct error *err);
/* After a failure: if `skips`, turns it into the notice of IF EXISTS or IF NOT EXISTS. */
bool command_skip_if(const struct portal *portal, bool skips, struct error *err);
/*
 * Fails, or with `may_exist` gives that notice.  If what has the name is not `shown` to the user,
 * the name is like one that the user may not take in `holder`.
 */
bool command_name_is_taken(const struct portal *portal, struct object_name holder, const char *name,
			   bool shown, bool may_exist, struct error *err);
/* True for a plain SELECT, VALUES or TABLE. */
bool command_is_query(const struct request *request);
/* The query whose parameters are the statement's; NULL if it takes none. */
const PgQuery__Node *command_query(const PgQuery__Node *node);
/* Refuses a statement that the gateway does not run. */
bool refuse_statement(const PgQuery__Node *node, struct error *err);

/* set.c */
command_step run_set, run_show;
command_describer describe_show;
/* Applies the modes of BEGIN or SET TRANSACTION; with the prefix "default_", to later ones. */
bool set_transaction_modes(struct portal *portal, PgQuery__Node *const *modes, size_t count,
			   const char *prefix, struct error *err);

/* transaction.c */
command_step run_transaction;
bool ends_failed_block(const PgQuery__Node *node);

/* explain.c */
command_step run_explain;
command_describer describe_explain;

/* prepare.c */
command_step run_prepare, bind_execute, run_deallocate;
command_describer describe_execute;
/* Plans a query within the statement, or the one that an EXECUTE there names. */
bool plan_subject(struct portal *portal, const PgQuery__Node *subject, struct error *err);
/* The statement that EXECUTE names, whose arguments are now the portal's. */
const struct prepared *execute_prepared(struct portal *portal, const PgQuery__ExecuteStmt *node,
					struct error *err);

/* cursor.c */
command_step run_declare, run_fetch, bind_fetch, run_close;
command_describer describe_fetch;

/* view.c */
command_step run_create_view;

/* ../materialized/statements.c */
command_step run_create_materialized, run_refresh, run_alter_materialized;

/* view_drop.c */
command_step run_drop_view;
/* Fails if views read the table, or with `cascade` drops them. */
bool views_drop_readers(struct portal *portal, const struct table *table, bool cascade,
			struct error *err);
/* The views that read the table and can be run. */
bool views_working_on(struct portal *portal, const struct table *table, struct table_list *out,
		      struct error *err);
/* As views_drop_readers, for those of that list which can no longer be run. */
bool views_drop_broken(struct portal *portal, const struct table *table,
		       const struct table_list *views, bool cascade, struct error *err);

/* write/ */
command_step run_create_table, run_table_as, run_rows, run_merge, run_truncate, run_copy_from;
command_step run_alter_table, run_rename, run_drop_table, run_vacuum;
command_step run_create_schema, run_drop_schema;
/* Finds the table of an INSERT, DELETE or UPDATE, sees that it may be written, and plans. */
bool write_plan_rows(struct portal *portal, const struct request *statement, struct error *err);
/* What run_rows, after that, and run_table_as do, for a statement within the portal's. */
bool write_rows(struct portal *portal, const struct request *statement, struct error *err);
bool write_table_as(struct portal *portal, const struct request *statement, struct error *err);

/* True for DEFAULT_DATABASE.DEFAULT_SCHEMA.  Either part may be empty. */
bool is_own_schema(const char *catalog, const char *schema);
/* Binds a query of the whole view.  False if that fails now. */
bool view_try_binding(struct portal *portal, const struct table *view, struct bound_query *out);
/* For CASCADE: drops these, which last as long as the transaction, and all that read them. */
bool views_drop_cascading(struct portal *portal, const struct table_list *views, struct error *err);

/* routine.c */
command_step run_create_function, run_drop_function;

/* index.c */
command_step run_create_index, run_drop_index, run_reindex;

/* copy.c */
command_step bind_copy;

#endif
