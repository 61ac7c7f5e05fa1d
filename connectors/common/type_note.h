/*
 * connectors/common/type_note.h: names a type that a source has no equal of, such as
 * PG_VARCHAR(20), so that a column which FerryQL made there reads back at its own type.
 */
#ifndef CONNECTORS_COMMON_TYPE_NOTE_H
#define CONNECTORS_COMMON_TYPE_NOTE_H

#include "core/arena.h"
#include "core/type.h"

/* Not for arrays. */
const char *type_note(struct arena *arena, struct type type);
/* TYPE_NONE unless `type_note` gives just this text, which may be NULL. */
struct type type_from_note(const char *note);

#endif
