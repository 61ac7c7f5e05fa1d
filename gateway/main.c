/* gateway/main.c: reads the command line, and runs the command that it names. */
#include <fnmatch.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>

#include "core/suggest.h"
#include "gateway/cli/cli.h"
#include "gateway/python/python.h"

static const char usage[] =
	"FerryQL answers one SQL query from many databases, as PostgreSQL would.\n"
	"\n"
	"Usage:\n"
	"  ferryql serve [--etc DIR] [--data DIR] [--listen ADDR] [--port N] [--http-port N]\n"
	"                [--trust] [--takeover]\n"
	"  ferryql reload [--etc DIR] [--data DIR]\n"
	"  ferryql query [--etc DIR] [--data DIR] [--format table|csv|json] [--database NAME] [SQL]\n"
	"  ferryql check [--etc DIR] [--data DIR]\n"
	"  ferryql user add NAME [--admin] [--etc DIR] [--data DIR]\n"
	"  ferryql user remove NAME [--etc DIR] [--data DIR]\n"
	"  ferryql user list [--etc DIR] [--data DIR]\n"
	"\n"
	"Commands:\n"
	"  serve    Serve PostgreSQL clients, the web console and the HTTP API until stopped.\n"
	"  reload   Have the running server read catalogs, users, rights and certificate again.\n"
	"  query    Run SQL, given as an argument or on standard input, without a server.\n"
	"  check    Read the configuration and try every source.\n"
	"  user     Manage logins. A new password is read from the terminal or standard input.\n"
	"\n"
	"Options:\n"
	"  --etc DIR        The folder with ferryql.properties and catalog/ (default: etc here,\n"
	"                   or else the installed one).\n"
	"  --data DIR       The folder for logins, views and stored tables (default: data).\n"
	"  --listen ADDR    The address to listen on (default: 127.0.0.1).\n"
	"  --port N         The port for PostgreSQL clients (default: 5433).\n"
	"  --http-port N    The port for the web console and the HTTP API (default: 8433).\n"
	"  --trust          Let any name in as an administrator; only on loopback.\n"
	"  --takeover       Take the ports from a running server, which finishes its work and ends.\n"
	"  --format FORMAT  How rows are printed (default: table).\n"
	"  --database NAME  A catalog to use as the database (default: ferryql, which shows all).\n"
	"  --admin          Give the new user every right.\n"
	"  -h, --help       Print this text.\n"
	"  -V, --version    Print the version.\n"
	"\n"
	"The exit status is 0 for success, 1 for failure, and 2 for a wrong command line.\n";

static const struct option long_options[] = {
	{ "etc", required_argument, NULL, 'e' },
	{ "data", required_argument, NULL, 'd' },
	{ "listen", required_argument, NULL, 'l' },
	{ "port", required_argument, NULL, 'p' },
	{ "http-port", required_argument, NULL, 'P' },
	{ "trust", no_argument, NULL, 't' },
	{ "format", required_argument, NULL, 'f' },
	{ "database", required_argument, NULL, 'D' },
	{ "admin", no_argument, NULL, 'a' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ "takeover", no_argument, NULL, 'T' },
	{ 0 },
};

static const struct cli_command {
	const char *name;
	enum exit_status (*run)(const struct cli_options *options);
	const char *options; /* their letters in long_options */
	int max_words;
} commands[] = {
	{ "serve", cli_serve, "edlpPtT", 0 }, { "reload", cli_reload, "ed", 0 },
	{ "query", cli_query, "edfD", 1 },    { "check", cli_check, "ed", 0 },
	{ "user", cli_user, "eda", 2 },
};

struct command_line {
	const char *values[128]; /* by an option's letter; "" for a switch */
	const char *words[4];
	int word_count;
};

static enum exit_status unknown_option(const char *argument)
{
	/* Those of psql, mysql and Trino's client. */
	static const char *const habits[][2] = {
		{ "-@(c|e|-command|-execute)",
		  "give the SQL itself, as in: ferryql query 'SELECT 1'" },
		{ "-@(f|-file)", "send the file to standard input, as in: ferryql query < FILE" },
		{ "-@(d|-dbname|-catalog)", "did you mean --database?" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(habits); i++)
		if (!fnmatch(habits[i][0], argument, FNM_EXTMATCH))
			return cli_misuse("unknown option \"%s\"; %s", argument, habits[i][1]);
	struct suggestion suggestion = { .typed = argument + strspn(argument, "-") };
	for (const struct option *option = long_options; option->name; option++)
		suggestion_offer(&suggestion, option->name);
	if (suggestion.best)
		return cli_misuse("unknown option \"%s\"; did you mean --%s?", argument,
				  suggestion.best);
	return cli_misuse("unknown option \"%s\"", argument);
}

static void add_word(struct command_line *line, const char *word)
{
	if (line->word_count < (int)ARRAY_SIZE(line->words))
		line->words[line->word_count++] = word;
}

static enum exit_status read_line(int argc, char **argv, struct command_line *line)
{
	for (;;) {
		const char *argument = argv[optind];
		int letter = getopt_long(argc, argv, "-:hV", long_options, NULL);
		if (letter == -1)
			break;
		if (letter == ':')
			return cli_misuse("%s needs a value", argument);
		/* SQL that opens with a comment looks like an option, but has a second line. */
		if (letter == 1 || (letter == '?' && !optopt && strchr(argument, '\n')))
			add_word(line, argument);
		else if (letter == '?')
			return unknown_option(argument);
		else
			line->values[letter] = optarg ? optarg : "";
	}
	while (optind < argc)
		add_word(line, argv[optind++]);
	return EXIT_OK;
}

static enum exit_status check_line(const struct cli_command *command,
				   const struct command_line *line)
{
	for (const struct option *option = long_options; option->name; option++) {
		const char *value = line->values[option->val];
		if (value && !strchr(command->options, option->val))
			return cli_misuse("%s does not take --%s", command->name, option->name);
		if (value && strchr("pP", option->val) && config_parse_port(value) < 0)
			return cli_misuse("--%s needs a number from 0 to 65535, not \"%s\"",
					  option->name, value);
	}
	if (line->word_count - 1 > command->max_words)
		return cli_misuse("unexpected argument \"%s\"%s",
				  line->words[command->max_words + 1],
				  command->run == cli_query ? "; put the SQL in quotes" : "");
	return EXIT_OK;
}

static enum exit_status run(const struct cli_command *command, const struct command_line *line)
{
	const char *const *values = line->values;
	struct cli_options options = {
		.config = { .etc = values['e'],
			    .data = values['d'],
			    .listen = values['l'],
			    .port = values['p'],
			    .http_port = values['P'],
			    .trust = values['t'] },
		.format = values['f'],
		.database = values['D'],
		.admin = values['a'],
		.takeover = values['T'],
		.words = line->words + 1,
	};
	enum exit_status status = check_line(command, line);
	if (status == EXIT_OK && !options.config.etc)
		status = cli_use_installation(&options.config);
	return status == EXIT_OK ? command->run(&options) : status;
}

static enum exit_status dispatch(const struct command_line *line)
{
	const char *name = line->words[0];
	if (line->values['h'] || (name && strcmp(name, "help") == 0)) {
		fputs(usage, stdout);
		return EXIT_OK;
	}
	if (line->values['V']) {
		puts("ferryql " PACKAGE_VERSION);
		return EXIT_OK;
	}
	if (!name) {
		fputs(usage, stderr);
		return EXIT_MISUSE;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (strcmp(commands[i].name, name) == 0)
			return run(&commands[i], line);
	return cli_misuse(
		"unknown command \"%s\"; the commands are serve, reload, query, check and user",
		name);
}

int main(int argc, char **argv)
{
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN); /* a spill file past the size limit fails only its statement */
	if (argc == 3 && !strcmp(argv[1], HELPER_OPTION))
		gateway_run_helper(argv[2]);
	if (argc > 3 && !strcmp(argv[1], PYTHON_WORKER_OPTION))
		python_become_worker(argv + 2);
	struct command_line line = { 0 };
	enum exit_status status = read_line(argc, argv, &line);
	return (int)(status == EXIT_OK ? dispatch(&line) : status);
}
