/*
 * connectors/files/stage.h: a hidden folder in which files are made, until one rename shows them.
 * Its maker holds a lock on it, so whoever finds one unlocked knows that it was left by a crash.
 */
#ifndef CONNECTORS_FILES_STAGE_H
#define CONNECTORS_FILES_STAGE_H

#include "core/list.h"

struct stage {
	struct arena *arena; /* the stage and its files end with it */
	const char *parent, *path;
	int fd;
	struct int_list files;
};

/* In a folder that exists.  Removes the stages that crashes have left there. */
struct stage *stage_open(struct arena *arena, const char *parent, struct error *err);
/* A new file in it, open for reading and writing; or -1.  The name has OWN_MARK. */
int stage_add(struct stage *stage, const char *name, struct error *err);
/* These two last once they return.  The stage becomes a folder; 42P07 if the path is taken. */
bool stage_publish(struct stage *stage, const char *path, struct error *err);
/* Moves a file to a folder below the stage's parent, or with "" to that, made if need be. */
bool stage_publish_file(struct stage *stage, const char *name, const char *folder,
			struct error *err);

/* Removes a folder at one stroke.  Fails with 55000 unless all of its files are ours. */
bool folder_discard(struct arena *arena, const char *path, struct error *err);
/* Makes it if it is not there, so that it lasts. */
bool folder_make(struct arena *arena, const char *path, struct error *err);
/* Sorts by the time of its making. */
const char *unique_name(struct arena *arena);

#endif
