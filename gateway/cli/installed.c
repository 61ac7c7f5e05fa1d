/* gateway/cli/installed.c: lets a command that names no folder work on the installed service. */
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "gateway/cli/cli.h"

#define SERVICE_USER "ferryql"

static bool has_local_etc(void)
{
	return !access("etc/catalog", F_OK) || !access("etc/ferryql.properties", F_OK) ||
	       !access("etc/access.sql", F_OK);
}

/* Files that root made in the data folder would be closed to the service. */
static enum exit_status become_service(void)
{
	const struct passwd *user = geteuid() ? NULL : getpwnam(SERVICE_USER);
	if (!user || (!initgroups(user->pw_name, user->pw_gid) && !setgid(user->pw_gid) &&
		      !setuid(user->pw_uid)))
		return EXIT_OK;
	struct error err;
	error_set(&err, SQLSTATE_INSUFFICIENT_PRIVILEGE, "could not become user \"%s\": %m",
		  SERVICE_USER);
	return cli_fail(&err);
}

enum exit_status cli_use_installation(struct config_options *options)
{
	if (options->data || has_local_etc() || access(INSTALLED_ETC, R_OK | X_OK))
		return EXIT_OK;
	options->etc = INSTALLED_ETC;
	return become_service();
}
