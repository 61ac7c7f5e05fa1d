/*
 * t/decoders/config.c: a libFuzzer target that reads its input as ferryql.properties, as access.sql
 * and as a catalog's file.  None of them reaches a source.
 */
#include "t/decoders/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct gateway *gateway = harness_gateway();
	struct arena arena = { 0 };
	struct error err;
	struct config config;
	const char *etc = gateway->config.etc;
	const char *path = arena_printf(&arena, "%s/ferryql.properties", etc);
	write_file(path, data, size);
	config_load(&arena, &(struct config_options){ etc }, &config, &err);
	const char *text = arena_strndup(&arena, (const char *)data, size);
	access_file_apply(&arena, path, text, ARENA_NEW(&arena, struct policy), &err);
	catalog_drop(catalog_from_text(&gateway->loader, "fuzzed", path, text));
	arena_release(&arena);
	return 0;
}
