/*
 * expr/string/collation.h: COLLATE.  The internal function collation_key(text, name) gives a
 * bytea that orders as the text does in that collation, and is equal only for equal texts;
 * collation_text(key) gives the text back.
 */
#ifndef EXPR_STRING_COLLATION_H
#define EXPR_STRING_COLLATION_H

#include "core/error.h"

/* Fails with 42704 for an unknown name.  `bytewise`: it orders as "C" does, and needs no key. */
bool collation_check(const char *name, bool *bytewise, struct error *err);

#endif
