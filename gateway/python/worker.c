/* gateway/python/worker.c: starts a worker, talks to it over pipes, and finds out why it ended. */
#include "gateway/python/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/alarm.h"
#include "core/text.h"
#include "engine/threads.h"
#include "gateway/python/python.h"
#include "gateway/python/sandbox.h"

#define START_MILLISECONDS 30000
#define LAST_WORDS_MILLISECONDS 500
#define MAX_DIAGNOSTICS 4096
/* How faulthandler prints a frame of a function's body. */
#define BODY_FRAME "  File \"<function "

/* The worker's descriptors follow one another from standard error on. */
enum { PIPE_DIAGNOSTICS, PIPE_REQUESTS, PIPE_REPLIES, PIPES };

extern const char worker_script[];
__asm__(".pushsection .rodata\n"
	"worker_script: .incbin \"gateway/python/worker.py\"\n"
	".byte 0\n"
	".popsection");

void python_become_worker(char **words)
{
	static char *const environment[] = { "LC_ALL=C.UTF-8", "TZ=UTC", "OMP_NUM_THREADS=1",
					     "OPENBLAS_NUM_THREADS=1", NULL };
	char *const command[] = { words[0], "-I", "-B", "-", NULL };
	struct sandbox sandbox = { command, environment, words + 2, strtoull(words[1], NULL, 10) };
	struct error err;
	int script = memfd_create("worker.py", MFD_CLOEXEC);
	if (pwrite(script, worker_script, strlen(worker_script), 0) < 0 ||
	    dup2(script, STDIN_FILENO) < 0)
		error_set(&err, SQLSTATE_SYSTEM_ERROR, "%m");
	else
		sandbox_exec(&sandbox, &err);
	fputs(err.message, stderr);
	_exit(1);
}

/* A worker dies with the thread that started it, so that is one which lasts: an I/O thread. */
struct launch {
	struct task task;
	const struct config *config;
	int ends[PIPES]; /* the worker's */
	pid_t pid;
	int failure;
	sem_t done;
};

static void spawn(struct task *task)
{
	struct launch *launch = CONTAINER_OF(task, struct launch, task);
	const struct config *config = launch->config;
	char memory[24];
	snprintf(memory, sizeof(memory), "%zu", config->python.memory);
	const char *words[] = { "ferryql", PYTHON_WORKER_OPTION, config->python.interpreter,
				memory,	   config->etc,		 config->data,
				NULL };
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < PIPES; i++)
		posix_spawn_file_actions_adddup2(&actions, launch->ends[i], STDERR_FILENO + i);
	for (int fd = 0; fd < STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
	posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + PIPES);
	launch->failure = posix_spawn(&launch->pid, "/proc/self/exe", &actions, NULL,
				      (char *const *)words, environ);
	posix_spawn_file_actions_destroy(&actions);
	sem_post(&launch->done);
}

/* The worker's end lies above those that it is moved to.  Sets errno if it fails. */
static bool open_pipe(int which, int *ours, int *theirs)
{
	int ends[2], worker_side = which != PIPE_REQUESTS;
	if (pipe2(ends, O_CLOEXEC | (which == PIPE_DIAGNOSTICS ? O_NONBLOCK : 0)) != 0)
		return false;
	*ours = ends[!worker_side];
	*theirs = fcntl(ends[worker_side], F_DUPFD_CLOEXEC, STDERR_FILENO + PIPES);
	close(ends[worker_side]);
	return *theirs >= 0 && !fcntl(*ours, F_SETFL, O_NONBLOCK);
}

static void close_pipes(struct python_worker *worker)
{
	close(worker->requests);
	close(worker->replies);
	close(worker->diagnostics);
	worker->pid = 0;
}

static bool launch_process(struct python_worker *worker, const struct config *config,
			   struct error *err)
{
	struct launch launch = { { spawn }, config, { -1, -1, -1 } };
	int *ours[PIPES] = { &worker->diagnostics, &worker->requests, &worker->replies };
	*worker = (struct python_worker){ 0, -1, -1, -1 };
	for (int i = 0; !launch.failure && i < PIPES; i++)
		launch.failure = open_pipe(i, ours[i], &launch.ends[i]) ? 0 : errno;
	if (!launch.failure) {
		sem_init(&launch.done, 0, 0);
		threads_submit(POOL_IO, &launch.task);
		while (sem_wait(&launch.done) != 0)
			continue;
		sem_destroy(&launch.done);
	}
	for (int i = 0; i < PIPES; i++)
		close(launch.ends[i]);
	worker->pid = launch.pid;
	if (launch.failure)
		close_pipes(worker);
	return !launch.failure || error_set(err, SQLSTATE_SYSTEM_ERROR,
					    "could not start Python: %s", strerror(launch.failure));
}

/* Gives its wait status and, if they are asked for, its diagnostics. */
static int end_process(struct python_worker *worker, char said[MAX_DIAGNOSTICS])
{
	int status = 0;
	kill(worker->pid, SIGKILL);
	while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
		continue;
	ssize_t length = said ? read(worker->diagnostics, said, MAX_DIAGNOSTICS - 1) : 0;
	if (said)
		said[length > 0 && utf8_is_valid(said, (size_t)length) ? length : 0] = '\0';
	close_pipes(worker);
	return status;
}

void worker_stop(struct python_worker *worker)
{
	if (worker->pid)
		end_process(worker, NULL);
}

bool worker_reject(struct python_worker *worker, struct error *err)
{
	worker_stop(worker);
	return error_set(err, SQLSTATE_EXTERNAL_ROUTINE_EXCEPTION,
			 "the Python process sent something other than a result");
}

bool worker_is_ready(const struct python_worker *worker)
{
	return worker->pid && !poll(&(struct pollfd){ worker->replies, POLLIN }, 1, 0);
}

/* Adds the bodies' frames from the stack that a dying worker has printed. */
static void add_traceback(const char *said, struct error *err)
{
	const char *heading = "\nTraceback (most recent call first):";
	for (const char *at = said; (at = strstr(at, BODY_FRAME)); at++, heading = "")
		error_set(err, err->sqlstate, "%s%s\n%.*s", err->message, heading,
			  (int)strcspn(at, "\n"), at);
}

/* Before it is ready, all that it says is about why it cannot start. */
static bool report_end(struct python_worker *worker, struct error *err)
{
	char said[MAX_DIAGNOSTICS];
	int status = end_process(worker, said);
	if (!worker->started) {
		error_set(err, SQLSTATE_SYSTEM_ERROR, "could not start Python: %s",
			  *said ? said : "it ended without a word");
		return error_hint(err, "See python.interpreter and python.max-memory in "
				       "ferryql.properties, and what docs/python.md requires.");
	}
	if (WIFSIGNALED(status))
		error_set(err, SQLSTATE_EXTERNAL_ROUTINE_EXCEPTION,
			  "the Python process crashed: %s", strsignal(WTERMSIG(status)));
	else
		error_set(err, SQLSTATE_EXTERNAL_ROUTINE_EXCEPTION,
			  "the Python process exited with status %d", WEXITSTATUS(status));
	add_traceback(said, err);
	return false;
}

/* On SIGTERM it prints its stack and ends, which closes the pipe. */
static bool report_timeout(struct python_worker *worker, const struct patience *patience,
			   struct error *err)
{
	char said[MAX_DIAGNOSTICS];
	kill(worker->pid, SIGTERM);
	poll(&(struct pollfd){ worker->replies }, 1, LAST_WORDS_MILLISECONDS);
	end_process(worker, said);
	error_set(err, SQLSTATE_QUERY_CANCELED, "a call ran past the time limit of %lld ms",
		  (long long)patience->limit);
	add_traceback(said, err);
	return error_hint(err, "Look for an endless loop, or raise python.timeout.");
}

static bool check_patience(struct python_worker *worker, const struct patience *patience,
			   struct error *err)
{
	if (!interrupt_check(patience->interrupt, err)) {
		worker_stop(worker);
		return false;
	}
	return clock_now() - patience->since < patience->limit * MILLISECOND ||
	       report_timeout(worker, patience, err);
}

/* Writes a request's bytes, for POLLOUT, or reads a reply's. */
static bool transfer(struct python_worker *worker, const struct patience *patience, short event,
		     char *data, size_t length, struct error *err)
{
	struct pollfd wait = { event == POLLOUT ? worker->requests : worker->replies, event };
	while (length) {
		ssize_t moved = event == POLLOUT ? write(wait.fd, data, length)
						 : read(wait.fd, data, length);
		if (moved > 0) {
			data += moved;
			length -= (size_t)moved;
		} else if (!moved || errno != EAGAIN) {
			return report_end(worker, err);
		} else if (!check_patience(worker, patience, err)) {
			return false;
		} else {
			poll(&wait, 1, PYTHON_POLL_MILLISECONDS);
		}
	}
	return true;
}

bool worker_send(struct python_worker *worker, const struct patience *patience,
		 const struct buffer *request, struct error *err)
{
	return transfer(worker, patience, POLLOUT, request->data, request->length, err);
}

bool worker_receive(struct python_worker *worker, const struct patience *patience,
		    struct arena *arena, struct reply *out, struct error *err)
{
	struct {
		uint32_t kind, length;
	} header;
	if (!transfer(worker, patience, POLLIN, (char *)&header, sizeof(header), err))
		return false;
	if (header.kind < REPLY_READY || header.kind > REPLY_TEXTS || header.length > BUFFER_LIMIT)
		return worker_reject(worker, err);
	char *data = arena_try_alloc(arena, header.length + 1, err);
	if (!data) {
		worker_stop(worker);
		return false;
	}
	data[header.length] = '\0';
	*out = (struct reply){ header.kind, data, header.length };
	return transfer(worker, patience, POLLIN, data, header.length, err) &&
	       (header.kind >= REPLY_ERROR || check_patience(worker, patience, err));
}

bool worker_start(struct python_worker *worker, const struct config *config,
		  struct interrupt *interrupt, struct error *err)
{
	struct patience patience = { interrupt, START_MILLISECONDS, clock_now() };
	struct arena arena = { 0 };
	struct reply greeting = { 0 };
	worker->started = threads_prepare(err) && launch_process(worker, config, err) &&
			  worker_receive(worker, &patience, &arena, &greeting, err) &&
			  (greeting.kind == REPLY_READY || worker_reject(worker, err));
	arena_release(&arena);
	return worker->started;
}
