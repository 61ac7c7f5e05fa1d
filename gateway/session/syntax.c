/* gateway/session/syntax.c: reads constants, names and options out of syntax trees. */
#include "gateway/session/syntax.h"

#include "gateway/session/settings.h"
#include "planner/token.h"

static const char *constant_text(struct arena *arena, const PgQuery__AConst *constant)
{
	switch (constant->val_case) {
	case PG_QUERY__A__CONST__VAL_IVAL:
		return arena_printf(arena, "%d", constant->ival->ival);
	case PG_QUERY__A__CONST__VAL_FVAL:
		return constant->fval->fval;
	case PG_QUERY__A__CONST__VAL_SVAL:
		return constant->sval->sval;
	default:
		return NULL;
	}
}

const char *node_text(struct arena *arena, const PgQuery__Node *node)
{
	switch (node ? node->node_case : PG_QUERY__NODE__NODE__NOT_SET) {
	case NODE_KIND(A_CONST):
		return constant_text(arena, node->a_const);
	case NODE_KIND(STRING):
		return node->string->sval;
	case NODE_KIND(INTEGER):
		return arena_printf(arena, "%d", node->integer->ival);
	case NODE_KIND(FLOAT):
		return node->float_->fval;
	case NODE_KIND(BOOLEAN):
		return node->boolean->boolval ? "true" : "false";
	default:
		return NULL;
	}
}

bool node_name_parts(const PgQuery__List *parts, const char *out[3], struct error *err)
{
	for (size_t i = 0; i < 3; i++)
		out[2 - i] = i < parts->n_items ? parts->items[parts->n_items - 1 - i]->string->sval
						: "";
	return parts->n_items <= 3 || error_set(err, SQLSTATE_SYNTAX_ERROR,
						"improper relation name (too many dotted names)");
}

/* The tree keeps no quotes for such a name, so they are looked for in the text. */
static struct identifier spelling_of(const struct statement *statement, const char *name)
{
	struct identifier part = { *name ? name : NULL };
	int end = statement->start + statement->length;
	for (struct token token = token_next(statement->text, end, statement->start);
	     token.kind != TOKEN_END;
	     token = token_next(statement->text, end, token.start + token.length))
		part.quoted |= token.kind == TOKEN_QUOTED_NAME &&
			       (size_t)token.length == strlen(name) + 2 &&
			       !strncmp(statement->text + token.start + 1, name, strlen(name));
	return part;
}

bool node_table_name(const struct statement *statement, const PgQuery__List *parts,
		     struct table_name *out, struct error *err)
{
	const char *texts[3];
	if (!node_name_parts(parts, texts, err))
		return false;
	*out = (struct table_name){ spelling_of(statement, texts[0]),
				    spelling_of(statement, texts[1]),
				    spelling_of(statement, texts[2]) };
	return true;
}

bool option_boolean(struct arena *arena, const PgQuery__DefElem *option, bool *out,
		    struct error *err)
{
	const char *text = option->arg ? node_text(arena, option->arg) : "true";
	return (text && parse_boolean(text, out)) ||
	       error_at(err, SQLSTATE_SYNTAX_ERROR, option->location, "%s requires a Boolean value",
			option->defname);
}
