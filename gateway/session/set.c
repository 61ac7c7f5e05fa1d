/* gateway/session/set.c: SET, RESET and SHOW. */
#include <stdlib.h>
#include <strings.h>

#include "connectors/system/system.h"
#include "core/buffer.h"
#include "gateway/session/command.h"
#include "planner/parse/presto.h"
#include "planner/rule.h"

#define KIND(name) PG_QUERY__VARIABLE_SET_KIND__VAR_##name

static bool set_value(struct portal *portal, const char *name, const char *text, bool local,
		      struct error *err)
{
	struct session *session = portal->session;
	const char *isolation = settings_value(portal->settings, SETTING_ISOLATION)->text;
	if (setting_find(name) == &setting_table[SETTING_ISOLATION] &&
	    session->transaction.has_queried && (!text || strcasecmp(text, isolation) != 0))
		return error_set(err, SQLSTATE_ACTIVE_TRANSACTION,
				 "SET TRANSACTION ISOLATION LEVEL must be called before any query");
	return session_set(session, name, text, local, err);
}

bool set_transaction_modes(struct portal *portal, PgQuery__Node *const *modes, size_t count,
			   const char *prefix, struct error *err)
{
	struct arena *arena = &portal->arena;
	for (size_t i = 0; i < count; i++) {
		const PgQuery__DefElem *mode = modes[i]->def_elem;
		if (!set_value(portal, arena_printf(arena, "%s%s", prefix, mode->defname),
			       node_text(arena, mode->arg), !*prefix, err))
			return false;
	}
	return true;
}

static void put_argument(struct arena *arena, struct buffer *out, const PgQuery__Node *node,
			 bool is_name)
{
	/* The grammar has a cast only in SET TIME ZONE INTERVAL '...'. */
	if (NODE_IS(node, TYPE_CAST)) {
		buffer_printf(out, "INTERVAL '%s'", node_text(arena, node->type_cast->arg));
		return;
	}
	const char *text = node_text(arena, node);
	if (!text)
		return;
	if (is_name && (!*text || text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_")]))
		buffer_put_quoted(out, '"', text, strlen(text));
	else
		buffer_puts(out, text);
}

static bool set_to_arguments(struct portal *portal, const PgQuery__VariableSetStmt *node,
			     struct error *err)
{
	const struct setting *setting = setting_find(node->name);
	unsigned flags = setting ? setting->flags : 0;
	if (node->n_args > 1 && !(flags & SETTING_LIST))
		return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
				 "SET %s takes only one argument", node->name);
	struct buffer text = { 0 };
	for (size_t i = 0; i < node->n_args; i++) {
		buffer_puts(&text, i ? ", " : "");
		put_argument(&portal->arena, &text, node->args[i], flags & SETTING_NAMES);
	}
	return set_value(portal, node->name, buffer_finish(&text, &portal->arena), node->is_local,
			 err);
}

static bool use_schema(struct portal *portal, const PgQuery__VariableSetStmt *node,
		       struct error *err)
{
	struct arena *arena = &portal->arena;
	struct expr_env env = session_env(portal->session, portal->settings);
	struct buffer text = { 0 };
	for (size_t i = 0; i < node->n_args; i++) {
		buffer_puts(&text, i ? "." : "");
		put_argument(arena, &text, node->args[i], false);
	}
	const char *schema = system_find_schema(arena, &env, buffer_finish(&text, arena), err);
	if (!schema)
		return false;
	buffer_put_quoted(&text, '"', schema, strlen(schema));
	portal->tag = "USE";
	return set_value(portal, "search_path", buffer_finish(&text, arena), false, err);
}

static bool set_modes(struct portal *portal, const PgQuery__VariableSetStmt *node,
		      struct error *err)
{
	if (strcmp(node->name, "TRANSACTION SNAPSHOT") == 0)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "SET TRANSACTION SNAPSHOT is not supported");
	const char *prefix = strcmp(node->name, "TRANSACTION") == 0 ? "" : "default_";
	return set_transaction_modes(portal, node->args, node->n_args, prefix, err);
}

/* SET SESSION AUTHORIZATION and RESET of it, which pools send, may name only the same user. */
static bool keeps_user(struct portal *portal, const PgQuery__VariableSetStmt *node)
{
	if (setting_find(node->name) != &setting_table[SETTING_SESSION_AUTHORIZATION])
		return false;
	const char *user = node->n_args ? node_text(&portal->arena, node->args[0]) : NULL;
	return !user || strcmp(user, portal->session->login.user) == 0;
}

bool run_set(struct portal *portal, struct error *err)
{
	const PgQuery__VariableSetStmt *node = portal->request.node->variable_set_stmt;
	if (node->kind == KIND(RESET) || node->kind == KIND(RESET_ALL))
		portal->tag = "RESET";
	if ((node->is_local || strcmp(node->name, "TRANSACTION") == 0) &&
	    !transaction_is_block(portal))
		session_notice(portal->session, NOTICE_LEVEL_WARNING,
			       SQLSTATE_NO_ACTIVE_TRANSACTION,
			       "SET %s can only be used in transaction blocks",
			       node->is_local ? "LOCAL" : "TRANSACTION");
	if (keeps_user(portal, node))
		return true;
	switch (node->kind) {
	case KIND(SET_VALUE):
		return (strcmp(node->name, USE_SETTING) ? set_to_arguments : use_schema)(portal,
											 node, err);
	case KIND(SET_MULTI):
		return set_modes(portal, node, err);
	case KIND(SET_CURRENT): {
		const char *text = settings_show(portal->settings, node->name, err);
		return text && set_value(portal, node->name, text, node->is_local, err);
	}
	case KIND(RESET_ALL):
		session_reset_all(portal->session);
		return true;
	default:
		return set_value(portal, node->name, NULL, node->is_local, err);
	}
}

static int compare_names(const void *a, const void *b)
{
	return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static void list_settings(struct portal *portal, struct string_list *cells)
{
	for (int i = 0; i < setting_count; i++) {
		LIST_PUSH(&portal->arena, cells, setting_table[i].name);
		LIST_PUSH(&portal->arena, cells, settings_value(portal->settings, i)->text);
		LIST_PUSH(&portal->arena, cells, setting_table[i].summary);
	}
	qsort(cells->items, (size_t)setting_count, 3 * sizeof(*cells->items), compare_names);
}

static const char *blacklisted_by(struct portal *portal, uint64_t rule)
{
	const struct rights *rights = session_rights(portal->session);
	struct buffer names = { 0 };
	LIST_EACH(catalog, &session_catalogs(portal->session)->catalogs)
		if ((*catalog)->blacklist & rule &&
		    rights_show(rights, (struct object_name){ (*catalog)->name }))
			buffer_printf(&names, "%s%s", names.length ? ", " : "", (*catalog)->name);
	return buffer_finish(&names, &portal->arena);
}

static void list_rules(struct portal *portal, struct string_list *cells)
{
	uint64_t disabled = (uint64_t)settings_number(portal->settings, SETTING_DISABLED_RULES);
	for (int i = 0; i < rule_count(); i++) {
		uint64_t rule = UINT64_C(1) << i;
		LIST_PUSH(&portal->arena, cells, rule_name(i));
		LIST_PUSH(&portal->arena, cells, rule_summary(i));
		LIST_PUSH(&portal->arena, cells, disabled & rule ? "off" : "on");
		LIST_PUSH(&portal->arena, cells, blacklisted_by(portal, rule));
	}
}

static const struct show_listing {
	const char *name;
	void (*fill)(struct portal *portal, struct string_list *cells);
	const char *columns[5];
} listings[] = {
	{ "all", list_settings, { "name", "setting", "description" } },
	{ "rules", list_rules, { "name", "description", "enabled", "blacklisted_by" } },
};

static const struct show_listing *find_listing(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(listings); i++)
		if (strcasecmp(listings[i].name, name) == 0)
			return &listings[i];
	return NULL;
}

bool describe_show(struct session *session, struct arena *arena, const PgQuery__Node *node,
		   struct result_shape *out, struct error *err)
{
	const char *name = node->variable_show_stmt->name;
	const struct show_listing *listing = find_listing(name);
	const struct setting *setting = setting_find(name);
	if (!listing)
		shape_add_text(arena, out, setting ? setting->name : name);
	for (int i = 0; listing && listing->columns[i]; i++)
		shape_add_text(arena, out, listing->columns[i]);
	return true;
}

bool run_show(struct portal *portal, struct error *err)
{
	const char *name = portal->request.node->variable_show_stmt->name;
	const struct show_listing *listing = find_listing(name);
	struct string_list cells = { 0 };
	if (listing) {
		listing->fill(portal, &cells);
	} else {
		const char *text = settings_show(portal->settings, name, err);
		if (!text)
			return false;
		LIST_PUSH(&portal->arena, &cells, text);
	}
	portal_store_texts(portal, &cells);
	return true;
}
