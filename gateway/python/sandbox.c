/*
 * gateway/python/sandbox.c: Landlock limits which files can be opened, and seccomp which system
 * calls can be made.  Neither needs a privilege, both last across exec, and neither can be undone.
 */
#include "gateway/python/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/arena.h"

#define MAX_DESCRIPTORS 256
/* Those of Landlock's first version.  Later ones guard what the system call filter refuses. */
#define ALL_ACCESS ((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1)
#define READ_ACCESS (LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE)

/* Patterns for what any installation of Python reads. */
static const char *const system_paths[] = {
	"/lib",
	"/lib64",
	"/usr/lib",
	"/usr/lib64",
	"/usr/local/lib",
	"/etc/python3*",
	"/etc/ld.so.cache",
	"/etc/mime.types",
	"/dev/urandom",
	"/usr/share/zoneinfo",
};

/* What only computes, reads, or uses descriptors that are open.  The rest fails with EPERM. */
static const char harmless_calls[] =
	"read readv pread64 write writev lseek close dup dup2 dup3 poll ppoll select pselect6 "
	"stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat "
	"getdents64 getcwd brk mmap munmap mremap mprotect madvise futex rt_sigaction "
	"rt_sigprocmask rt_sigreturn sigaltstack restart_syscall setitimer clock_gettime "
	"clock_getres gettimeofday time times getrusage nanosleep clock_nanosleep sched_yield "
	"sched_getaffinity getrandom getpid gettid getuid geteuid getgid getegid uname sysinfo "
	"arch_prctl set_tid_address set_robust_list rseq exit exit_group";

static bool fail(const char *step, struct error *err)
{
	return error_set(err, SQLSTATE_SYSTEM_ERROR, "%s: %m", step);
}

/* NULL if there is no such file. */
static char *resolve(struct arena *arena, const char *path)
{
	char *real = realpath(path, NULL);
	arena_defer(arena, free, real);
	return real;
}

struct file_rules {
	const struct sandbox *sandbox;
	struct arena arena;
	int ruleset;
	struct error *err;
};

static bool check_exposes_nothing(struct file_rules *rules, const char *readable)
{
	size_t length = strlen(readable);
	for (char *const *folder = rules->sandbox->private_folders; *folder; folder++) {
		const char *own = resolve(&rules->arena, *folder);
		if (own && !strncmp(own, readable, length) && (!own[length] || own[length] == '/'))
			return error_set(rules->err, SQLSTATE_SYSTEM_ERROR,
					 "\"%s\" lies in \"%s\", which Python must read; move it",
					 own, readable);
	}
	return true;
}

/* A folder's rule covers all beneath it.  A path that does not exist is passed over. */
static bool allow_path(struct file_rules *rules, const char *path, uint64_t access)
{
	const char *real = resolve(&rules->arena, path);
	struct stat status;
	if (!real || stat(real, &status) != 0)
		return true;
	if (!check_exposes_nothing(rules, real))
		return false;
	struct landlock_path_beneath_attr rule = {
		access | (S_ISDIR(status.st_mode) ? LANDLOCK_ACCESS_FS_READ_DIR : 0),
		open(real, O_PATH | O_CLOEXEC)
	};
	return !syscall(SYS_landlock_add_rule, rules->ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule,
			0) ||
	       fail(real, rules->err);
}

static bool allow_system(struct file_rules *rules)
{
	glob_t found = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(system_paths); i++)
		glob(system_paths[i], i ? GLOB_APPEND : 0, NULL, &found);
	bool ok = allow_path(rules, "/dev/null", READ_ACCESS | LANDLOCK_ACCESS_FS_WRITE_FILE);
	for (size_t i = 0; ok && i < found.gl_pathc; i++)
		ok = allow_path(rules, found.gl_pathv[i], READ_ACCESS);
	globfree(&found);
	return ok;
}

/* PREFIX/bin/python has its modules in PREFIX/lib, in a virtual environment too. */
static bool allow_installation(struct file_rules *rules, const char *interpreter)
{
	struct arena *arena = &rules->arena;
	const char *prefix = dirname(dirname(arena_strdup(arena, interpreter)));
	return allow_path(rules, interpreter, READ_ACCESS) &&
	       allow_path(rules, arena_printf(arena, "%s/lib", prefix), READ_ACCESS) &&
	       allow_path(rules, arena_printf(arena, "%s/pyvenv.cfg", prefix), READ_ACCESS);
}

static bool confine_files(const struct sandbox *sandbox, struct error *err)
{
	struct landlock_ruleset_attr handled = { ALL_ACCESS };
	struct file_rules rules = { sandbox, .err = err };
	rules.ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);
	if (rules.ruleset < 0)
		return fail("its sandbox needs Linux 5.13 or later with Landlock turned on", err);
	const char *interpreter = sandbox->command[0], *real = resolve(&rules.arena, interpreter);
	bool ok = (real || fail(interpreter, err)) && allow_system(&rules) &&
		  allow_installation(&rules, interpreter) && allow_installation(&rules, real) &&
		  (!syscall(SYS_landlock_restrict_self, rules.ruleset, 0) || fail("Landlock", err));
	arena_release(&rules.arena);
	return ok;
}

static bool confine_calls(const char *interpreter, struct error *err)
{
	const scmp_datum_t self = (scmp_datum_t)getpid();
	const struct {
		int call;
		struct scmp_arg_cmp only;
	} limited_calls[] = {
		/* Landlock's first version misses a truncation by one who opens only to read. */
		{ SCMP_SYS(openat), SCMP_A2(SCMP_CMP_MASKED_EQ, O_TRUNC, 0) },
		{ SCMP_SYS(openat), SCMP_A2(SCMP_CMP_MASKED_EQ, O_ACCMODE, O_WRONLY) },
		{ SCMP_SYS(openat), SCMP_A2(SCMP_CMP_MASKED_EQ, O_ACCMODE, O_RDWR) },
		{ SCMP_SYS(fcntl), SCMP_A1(SCMP_CMP_LE, F_GETFL) },
		{ SCMP_SYS(fcntl), SCMP_A1(SCMP_CMP_EQ, F_DUPFD_CLOEXEC) },
		{ SCMP_SYS(ioctl), SCMP_A1(SCMP_CMP_EQ, FIOCLEX) },
		{ SCMP_SYS(prlimit64), SCMP_A0(SCMP_CMP_EQ, 0) },
		{ SCMP_SYS(kill), SCMP_A0(SCMP_CMP_EQ, self) },
		{ SCMP_SYS(tgkill), SCMP_A0(SCMP_CMP_EQ, self) },
		/* For the call that follows.  Another program would be shut in just the same. */
		{ SCMP_SYS(execve), SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)interpreter) },
	};
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
	int status = filter ? 0 : -ENOMEM;
	for (char *rest = strdupa(harmless_calls); !status && rest;)
		status = seccomp_rule_add(filter, SCMP_ACT_ALLOW,
					  seccomp_syscall_resolve_name(strsep(&rest, " ")), 0);
	for (size_t i = 0; !status && i < ARRAY_SIZE(limited_calls); i++)
		status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, limited_calls[i].call, 1,
					  limited_calls[i].only);
	errno = -(status ? status : seccomp_load(filter));
	bool ok = !errno || fail("its sandbox needs seccomp", err);
	seccomp_release(filter);
	return ok;
}

/* With no new privileges, not even root gets its capabilities back from exec. */
static bool give_up_privileges(struct error *err)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
	return (setsid() >= 0 && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
		!syscall(SYS_capset, &header, none) && !prctl(PR_SET_PDEATHSIG, SIGKILL)) ||
	       fail("giving up privileges", err);
}

static bool limit(int resource, rlim_t most, struct error *err)
{
	struct rlimit now = { 0 };
	getrlimit(resource, &now);
	now.rlim_cur = now.rlim_max = MIN(most, now.rlim_max);
	return !setrlimit(resource, &now) || fail("setting a limit", err);
}

/* Memory is limited last, since a build with sanitizers has far more mapped already. */
void sandbox_exec(const struct sandbox *sandbox, struct error *err)
{
	const char *interpreter = sandbox->command[0];
	if (!give_up_privileges(err) || !confine_files(sandbox, err) ||
	    (chdir("/") != 0 && !fail("/", err)) || !confine_calls(interpreter, err) ||
	    !limit(RLIMIT_CORE, 0, err) || !limit(RLIMIT_NOFILE, MAX_DESCRIPTORS, err) ||
	    !limit(RLIMIT_AS, sandbox->memory, err))
		return;
	execve(interpreter, sandbox->command, sandbox->environment);
	fail(interpreter, err);
}
