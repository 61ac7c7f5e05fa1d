/* gateway/login/users.c: reads and rewrites the file of logins. */
#include "gateway/login/users.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/data_folder.h"
#include "core/text.h"

#define MAGIC "ferryql-users"
#define FORMAT "1"
#define RANDOM_PASSWORD_LENGTH 24

const char *users_random_password(struct arena *arena)
{
	static const char letters[] = "abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789";
	char *password = arena_zalloc(arena, RANDOM_PASSWORD_LENGTH + 1);
	for (int i = 0; i < RANDOM_PASSWORD_LENGTH; i++)
		password[i] = letters[arc4random_uniform(sizeof(letters) - 1)];
	return password;
}

static bool read_line(struct arena *arena, char *line, struct user_file *out, struct error *err)
{
	const char *words[3];
	for (int i = 0; i < 3; i++)
		words[i] = line ? strsep(&line, " \n") : "";
	if (out->secret) {
		struct user user = { arena_strdup(arena, words[0]),
				     strcmp(words[1], "admin") == 0 };
		if (!scram_verifier_parse(words[2], &user.verifier))
			return error_set(err, SQLSTATE_DATA_CORRUPTED, "this line is not a login");
		LIST_PUSH(arena, &out->users, user);
		return true;
	}
	if (strcmp(words[0], MAGIC) != 0 || !*words[2])
		return error_set(err, SQLSTATE_DATA_CORRUPTED, "this is not a file of logins");
	if (strcmp(words[1], FORMAT) != 0)
		return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
				 "format %s needs a later release of FerryQL", words[1]);
	out->secret = arena_strdup(arena, words[2]);
	return true;
}

bool users_read(struct arena *arena, const char *data, struct user_file *out, struct error *err)
{
	*out = (struct user_file){ 0 };
	const char *path = arena_printf(arena, "%s/" USERS_FILE, data);
	FILE *file = fopen(path, "re");
	if (!file && errno != ENOENT)
		return error_set(err, SQLSTATE_IO_ERROR, "could not read \"%s\": %m", path);
	bool ok = true;
	char line[1024];
	for (int number = 1; ok && file && fgets(line, sizeof(line), file); number++)
		ok = *line == '\n' || read_line(arena, line, out, err) ||
		     error_prefix(err, "%s:%d", path, number);
	if (ok && file && ferror(file))
		ok = error_set(err, SQLSTATE_IO_ERROR, "could not read \"%s\"", path);
	if (file)
		fclose(file);
	if (!out->secret)
		out->secret = users_random_password(arena);
	return ok;
}

struct user *users_find(const struct user_file *file, const char *name)
{
	LIST_EACH(user, &file->users)
		if (strcmp(user->name, name) == 0)
			return user;
	return NULL;
}

static bool write_users(int folder, const struct user_file *file, const struct user *left_out,
			struct error *err)
{
	struct buffer text = { 0 };
	buffer_printf(&text, MAGIC " " FORMAT " %s\n", file->secret);
	LIST_EACH(user, &file->users) {
		if (user == left_out)
			continue;
		buffer_printf(&text, "%s %s ", user->name, user->admin ? "admin" : "user");
		scram_verifier_print(&user->verifier, &text);
		buffer_putc(&text, '\n');
	}
	bool ok = data_folder_write(folder, USERS_FILE, &text, err);
	buffer_release(&text);
	return ok;
}

/* Adds the user, or with NULL removes the name. */
static bool change_locked(struct arena *arena, int folder, const char *data, const char *name,
			  const struct user *added, struct error *err)
{
	struct user_file file;
	if (!users_read(arena, data, &file, err))
		return false;
	const struct user *old = users_find(&file, name);
	if (!added && !old)
		return error_set(err, SQLSTATE_UNDEFINED_OBJECT, "user \"%s\" does not exist",
				 name);
	if (added && old) {
		error_set(err, SQLSTATE_DUPLICATE_OBJECT, "user \"%s\" already exists", name);
		return error_hint(err, "To change a password, remove the user and add it again.");
	}
	if (added)
		LIST_PUSH(arena, &file.users, *added);
	return write_users(folder, &file, old, err);
}

static bool change(const char *data, const char *name, const struct user *added, struct error *err)
{
	int folder = data_folder_lock(data, err);
	if (folder < 0)
		return false;
	struct arena arena = { 0 };
	bool ok = change_locked(&arena, folder, data, name, added, err);
	arena_release(&arena);
	close(folder);
	return ok;
}

static bool check_name(const char *name, struct error *err)
{
	size_t length = strlen(name);
	bool valid = length && length <= USER_NAME_MAX_BYTES && utf8_is_valid(name, length);
	for (const unsigned char *c = (const unsigned char *)name; *c; c++)
		valid &= isalnum(*c) || *c >= 0x80 || strchr("_-.@", *c);
	return valid || error_set(err, SQLSTATE_INVALID_NAME,
				  "a user's name is 1 to %d bytes of letters, digits and _ - . @",
				  USER_NAME_MAX_BYTES);
}

bool users_add(const char *data, const char *name, const char *password, bool admin,
	       struct error *err)
{
	struct user user = { name, admin };
	return check_name(name, err) && scram_verifier_new(password, &user.verifier, err) &&
	       change(data, name, &user, err);
}

bool users_remove(const char *data, const char *name, struct error *err)
{
	return change(data, name, NULL, err);
}
