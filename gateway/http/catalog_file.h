/* gateway/http/catalog_file.h: a catalog's file as a form shows and changes it, less secrets. */
#ifndef GATEWAY_HTTP_CATALOG_FILE_H
#define GATEWAY_HTTP_CATALOG_FILE_H

#include <jansson.h>

#include "catalog/catalog.h"

/* Such a key's value is a secret only if it holds a login. */
bool catalog_key_is_address(const char *key);
/* An object with each key's value, or null for a secret.  ${ENV:NAME} stays as it is written. */
json_t *catalog_file_show(const struct catalog_loader *loader, struct arena *arena,
			  const struct properties *file);
/*
 * The text of a file with the settings of such an object.  Comments and unchanged lines of `file`,
 * which may be NULL, stay as they are.  Settings that would show a secret of the server's, or send
 * it to another place, are refused.
 */
const char *catalog_file_edit(const struct catalog_loader *loader, struct arena *arena,
			      const struct properties *file, json_t *settings, struct error *err);

#endif
