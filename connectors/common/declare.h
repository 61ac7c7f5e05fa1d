/*
 * connectors/common/declare.h: the rows in which an SQL source tells the declarations
 * (catalog/declarations.h) of the tables of schema $1, or only of its table $2.
 *
 * A row has the table, a kind, a name, a position, a column, a string of flags, and five texts.
 * Rows come in order of position.  What a kind does not use is NULL, but flags never are.
 */
#ifndef CONNECTORS_COMMON_DECLARE_H
#define CONNECTORS_COMMON_DECLARE_H

/* Flags: identity (a)lways or by (d)efault, (s)tored.  Texts: the expression. */
#define DECLARES_DEFAULT "0"
/*
 * One key.  Flags: (u)nique, (p)rimary, a (c)onstraint; (d)escending, (n)ulls first, (i)ncluded.
 * Texts: the method, the key's expression, the predicate, the plain and the pretty definition.
 */
#define DECLARES_INDEX "1"
/*
 * One column.  Flags: match (f)ull, (D)eferrable, (I)nitially deferred.  Texts: the target's
 * schema, table and column, and the actions on update and on delete, in SQL's words or PostgreSQL's
 * letters.
 */
#define DECLARES_FOREIGN_KEY "2"
/* One column.  Texts: the plain and the pretty definition, from the word CHECK on. */
#define DECLARES_CHECK "3"
/* Texts: the plain and the pretty query. */
#define DECLARES_VIEW "4"

#endif
