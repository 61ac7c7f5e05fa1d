/* core/data_folder.h: the folder in which the gateway keeps what must outlive it. */
#ifndef CORE_DATA_FOLDER_H
#define CORE_DATA_FOLDER_H

#include "core/buffer.h"

/* Makes the folder if need be, and keeps other writers out until the result is closed; or -1. */
int data_folder_lock(const char *path, struct error *err);
/* Replaces a file in the locked folder, wholly or not at all.  Only its owner can read it. */
bool data_folder_write(int folder, const char *name, const struct buffer *contents,
		       struct error *err);

#endif
