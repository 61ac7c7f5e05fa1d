/* gateway/http/catalog_form.c: lets an administrator read, test and save a catalog's settings. */
#include <unistd.h>

#include "catalog/metadata.h"
#include "core/data_folder.h"
#include "core/log.h"
#include "gateway/http/catalog_file.h"
#include "gateway/http/catalogs.h"
#include "gateway/http/routes.h"
#include "gateway/reload.h"
#include "gateway/session/audit.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_-"
#define MAX_FILE_BYTES ((size_t)512 << 10)

/* Where the catalog's file is, or would be. */
static const char *path_of(struct exchange *exchange, const struct catalog *catalog)
{
	if (catalog && catalog->properties)
		return catalog->properties->path;
	return arena_printf(&exchange->arena, "%s/catalog/%s" CATALOG_SUFFIX,
			    exchange->gateway->config.etc, exchange->subject);
}

bool handle_settings(struct exchange *exchange, struct error *err)
{
	struct arena *arena = &exchange->arena;
	const char *path = path_of(exchange, catalogs_find(exchange));
	if (access(path, F_OK) != 0)
		return catalogs_refuse_unknown(exchange, err);
	const struct properties *file = properties_read(arena, path, err);
	if (!file)
		return false;
	json_t *settings = catalog_file_show(&exchange->gateway->loader, arena, file);
	return exchange_reply(exchange, json_pack("{so}", "properties", settings), err);
}

/* The catalog that the request's settings would give, which may be broken. */
static struct catalog *draft_catalog(struct exchange *exchange, struct error *err)
{
	struct arena *arena = &exchange->arena;
	const struct catalog_loader *loader = &exchange->gateway->loader;
	const struct catalog *old = catalogs_find(exchange);
	const char *name = exchange->subject, *path = path_of(exchange, old);
	json_t *settings;
	if (!old && name[strspn(name, NAME_CHARACTERS)]) {
		error_set(err, SQLSTATE_INVALID_NAME,
			  "a catalog's name has only small letters, digits, \"_\" and \"-\"");
		return NULL;
	}
	if (!exchange_unpack(exchange, err, "{so}", "properties", &settings))
		return NULL;
	const struct properties *file = properties_read(arena, path, &(struct error){ 0 });
	const char *text = catalog_file_edit(loader, arena, file, settings, err);
	if (!text || (strlen(text) > MAX_FILE_BYTES &&
		      !error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
				 "a catalog's settings have at most %zu kB", MAX_FILE_BYTES >> 10)))
		return NULL;
	struct catalog *draft = catalog_from_text(loader, name, path, text);
	catalog_drop(catalog_keep(draft, arena));
	return draft;
}

bool handle_test_settings(struct exchange *exchange, struct error *err)
{
	int64_t now = clock_now();
	struct error fault;
	struct catalog *draft = draft_catalog(exchange, err);
	if (!draft)
		return false;
	audit_catalog(exchange->gateway, &exchange->login, "catalog tested", draft->name);
	const struct string_list *schemas = metadata_schemas(draft, &exchange->arena, &fault);
	json_t *health = catalogs_health(exchange, schemas, &fault, now);
	if (draft->properties)
		json_object_set_new(health, "warnings", http_strings(&draft->properties->warnings));
	return exchange_reply(exchange, health, err);
}

static bool write_file(struct exchange *exchange, const struct properties *file, struct error *err)
{
	const char *name = strrchr(file->path, '/') + 1;
	struct buffer text = { (char *)file->text, strlen(file->text) };
	int folder = data_folder_lock(
		arena_strndup(&exchange->arena, file->path, (size_t)(name - file->path)), err);
	bool ok = folder >= 0 && data_folder_write(folder, name, &text, err);
	if (!ok) {
		error_set(err, SQLSTATE_IO_ERROR, "could not write \"%s\": %m", file->path);
		error_hint(err, "Let the server's user write to that folder, or edit the file "
				"and run \"ferryql reload\".");
	}
	if (folder >= 0)
		close(folder);
	return ok;
}

bool handle_save_settings(struct exchange *exchange, struct error *err)
{
	if (http_field(&exchange->headers, "If-None-Match") && catalogs_find(exchange))
		return exchange_refuse(exchange, MHD_HTTP_PRECONDITION_FAILED,
				       SQLSTATE_DUPLICATE_OBJECT, err,
				       "catalog \"%s\" already exists", exchange->subject);
	struct catalog *draft = draft_catalog(exchange, err);
	if (!draft)
		return false;
	if (!catalog_usable(draft, err)) {
		exchange->status = MHD_HTTP_BAD_REQUEST;
		return false;
	}
	if (!write_file(exchange, draft->properties, err))
		return false;
	audit_catalog(exchange->gateway, &exchange->login, "catalog saved", draft->name);
	log_write(LOG_LEVEL_INFO, "user \"%s\" saved %s", exchange->login.user,
		  draft->properties->path);
	struct buffer faults_of_others = { 0 };
	reload_catalogs(exchange->gateway, &faults_of_others);
	buffer_release(&faults_of_others);
	exchange->status = MHD_HTTP_NO_CONTENT;
	return true;
}

static void add_keys(json_t *list, const struct property_key *key)
{
	static const char *const kinds[] = {
		[PROPERTY_TEXT] = "text",	  [PROPERTY_SECRET] = "secret",
		[PROPERTY_BOOL] = "bool",	  [PROPERTY_INTEGER] = "integer",
		[PROPERTY_DURATION] = "duration", [PROPERTY_SIZE] = "size",
	};
	for (; key && key->name; key++) {
		enum property_kind kind =
			catalog_key_is_address(key->name) ? PROPERTY_TEXT : key->kind;
		if (key->kind < PROPERTY_IGNORED && strcmp(key->name, CONNECTOR_KEY) != 0)
			json_array_append_new(list,
					      json_pack("{ssssss?}", "name", key->name, "kind",
							kinds[kind], "default", key->fallback));
	}
}

bool handle_connectors(struct exchange *exchange, struct error *err)
{
	json_t *list = json_array();
	for (const struct connector *const *each = exchange->gateway->loader.connectors; *each;
	     each++) {
		json_t *keys = json_array();
		add_keys(keys, (*each)->keys);
		add_keys(keys, (*each)->more_keys);
		add_keys(keys, catalog_keys);
		json_array_append_new(list,
				      json_pack("{ssso}", "name", (*each)->names[0], "keys", keys));
	}
	return exchange_reply(exchange, list, err);
}
