/* gateway/cli/user.c: ferryql user, which adds, removes and lists logins. */
#include <stdio.h>
#include <unistd.h>

#include "gateway/cli/cli.h"
#include "gateway/login/users.h"

struct user_job {
	struct arena arena;
	const char *data;
	const char *name;
	bool admin;
};

static const char *read_line(struct arena *arena)
{
	char line[PASSWORD_MAX_BYTES + 3];
	if (!fgets(line, sizeof(line), stdin))
		return "";
	return arena_strndup(arena, line, strcspn(line, "\r\n"));
}

static const char *prompt(struct arena *arena, const char *question)
{
	const char *answer = getpass(question);
	return arena_strdup(arena, answer ? answer : "");
}

/* Empty if the user leaves the choice to us. */
static const char *read_password(struct arena *arena, struct error *err)
{
	if (!isatty(STDIN_FILENO))
		return read_line(arena);
	const char *password = prompt(arena, "Password (leave empty for a random one): ");
	if (!*password || strcmp(password, prompt(arena, "Again: ")) == 0)
		return password;
	error_set(err, SQLSTATE_INVALID_PASSWORD, "the passwords do not match");
	return NULL;
}

static bool add(struct user_job *job, struct error *err)
{
	const char *typed = read_password(&job->arena, err);
	const char *password = typed && !*typed ? users_random_password(&job->arena) : typed;
	if (!password || !users_add(job->data, job->name, password, job->admin, err))
		return false;
	printf("Added %s \"%s\".\n", job->admin ? "the administrator" : "the user", job->name);
	if (password != typed)
		printf("Password (shown only now): %s\n", password);
	if (!job->admin)
		puts("The user can read nothing until the access file grants it.");
	return true;
}

static bool remove_user(struct user_job *job, struct error *err)
{
	if (!users_remove(job->data, job->name, err))
		return false;
	printf("Removed \"%s\".\n", job->name);
	return true;
}

static bool list(struct user_job *job, struct error *err)
{
	struct user_file file;
	if (!users_read(&job->arena, job->data, &file, err))
		return false;
	LIST_EACH(user, &file.users)
		printf("%s%s\n", user->name, user->admin ? "\tadministrator" : "");
	return true;
}

static const struct action {
	const char *name;
	bool (*run)(struct user_job *job, struct error *err);
	bool takes_name;
} actions[] = { { "add", add, true }, { "remove", remove_user, true }, { "list", list, false } };

static enum exit_status run(const struct action *action, const struct cli_options *options)
{
	struct user_job job = { .name = options->words[1], .admin = options->admin };
	if (action->takes_name != (job.name != NULL))
		return cli_misuse("user %s takes %s name", action->name, job.name ? "no" : "a");
	struct config config;
	struct error err;
	bool ok = config_load(&job.arena, &options->config, &config, &err);
	if (ok) {
		job.data = config.data;
		ok = action->run(&job, &err);
	}
	arena_release(&job.arena);
	return ok ? EXIT_OK : cli_fail(&err);
}

enum exit_status cli_user(const struct cli_options *options)
{
	for (size_t i = 0; options->words[0] && i < ARRAY_SIZE(actions); i++)
		if (strcmp(actions[i].name, options->words[0]) == 0)
			return run(&actions[i], options);
	return cli_misuse("user must be followed by add, remove or list");
}
