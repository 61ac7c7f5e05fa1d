/* gateway/session/admission.c: counts what each user runs, and hands free places to the queue. */
#include "gateway/session/admission.h"

#include <string.h>

#include "core/alarm.h"
#include "core/budget.h"

struct user_load {
	struct user_load *next;
	int sessions;
	int running;
	int queued;
	char name[];
};

static size_t load_size(const char *name)
{
	return sizeof(struct user_load) + strlen(name) + 1;
}

static struct user_load **find_user(struct admission *admission, const char *name)
{
	struct user_load **place = &admission->users;
	while (*place && strcmp((*place)->name, name) != 0)
		place = &(*place)->next;
	return place;
}

static bool is_reached(int count, int limit)
{
	return limit && count >= limit;
}

static void wake_ticket(struct interrupt_hook *hook)
{
	struct ticket *ticket = CONTAINER_OF(hook, struct ticket, hook);
	pthread_mutex_lock(&ticket->admission->lock);
	pthread_cond_signal(&ticket->woken);
	pthread_mutex_unlock(&ticket->admission->lock);
}

bool ticket_open(struct ticket *ticket, struct admission *admission, const char *user,
		 struct error *err)
{
	*ticket = (struct ticket){ admission, .hook.wake = wake_ticket,
				   .woken = PTHREAD_COND_INITIALIZER };
	pthread_mutex_lock(&admission->lock);
	int limit = admission->limits.user_connections;
	struct user_load **place = find_user(admission, user);
	if (!*place && (*place = budget_alloc(NULL, load_size(user), err))) {
		**place = (struct user_load){ 0 };
		stpcpy((*place)->name, user);
	}
	if (*place && is_reached((*place)->sessions, limit)) {
		error_set(err, SQLSTATE_TOO_MANY_CONNECTIONS,
			  "too many connections for role \"%s\"", user);
		error_hint(err, "The limit is user.max-connections=%d in ferryql.properties.",
			   limit);
	} else if (*place) {
		ticket->user = *place;
		ticket->user->sessions++;
	}
	pthread_mutex_unlock(&admission->lock);
	return ticket->user;
}

void ticket_close(struct ticket *ticket)
{
	struct user_load *user = ticket->user;
	ticket_leave(ticket);
	pthread_mutex_lock(&ticket->admission->lock);
	if (user && !--user->sessions) {
		*find_user(ticket->admission, user->name) = user->next;
		budget_free(NULL, user, load_size(user->name));
	}
	pthread_mutex_unlock(&ticket->admission->lock);
	pthread_cond_destroy(&ticket->woken);
}

/* No catalog gets the last quarter of the places, so one that hangs cannot stop the rest. */
static bool may_run(const struct ticket *ticket)
{
	const struct admission *admission = ticket->admission;
	int places = admission->limits.running;
	for (uint64_t left = ticket->catalogs; left; left &= left - 1)
		if (admission->reading[__builtin_ctzll(left)] >= places - places / 4)
			return false;
	return admission->running < places &&
	       !is_reached(ticket->user->running, admission->limits.user_running);
}

static void count_running(struct ticket *ticket, int change)
{
	for (uint64_t left = ticket->catalogs; left; left &= left - 1)
		ticket->admission->reading[__builtin_ctzll(left)] += change;
	ticket->admission->running += change;
	ticket->user->running += change;
	ticket->state = change > 0 ? TICKET_RUNNING : TICKET_UNUSED;
}

/* The link that leads to the ticket; with NULL, the end of the queue. */
static struct ticket **find_queued(struct admission *admission, const struct ticket *ticket)
{
	struct ticket **place = &admission->queue;
	while (*place != ticket)
		place = &(*place)->next;
	return place;
}

static void leave_queue(struct ticket *ticket)
{
	*find_queued(ticket->admission, ticket) = ticket->next;
	ticket->admission->queued--;
	ticket->user->queued--;
	ticket->state = TICKET_UNUSED;
}

static struct ticket *choose_next(const struct admission *admission)
{
	struct ticket *best = NULL;
	for (struct ticket *each = admission->queue; each; each = each->next)
		if ((!best || each->user->running < best->user->running) && may_run(each))
			best = each;
	return best;
}

static void fill_places(struct admission *admission)
{
	for (struct ticket *ticket; (ticket = choose_next(admission));) {
		leave_queue(ticket);
		count_running(ticket, 1);
		pthread_cond_signal(&ticket->woken);
	}
}

void admission_set_limits(struct admission *admission, const struct admission_limits *limits)
{
	pthread_mutex_lock(&admission->lock);
	admission->limits = *limits;
	fill_places(admission);
	pthread_mutex_unlock(&admission->lock);
}

static bool refuse(const char *why, const char *key, struct error *err)
{
	error_set(err, SQLSTATE_INSUFFICIENT_RESOURCES, "%s", why);
	return error_hint(err, "Try again later, or raise %s in ferryql.properties.", key);
}

static bool wait_in_queue(struct ticket *ticket, struct interrupt *interrupt, struct error *err)
{
	struct admission *admission = ticket->admission;
	const struct admission_limits *limits = &admission->limits;
	if (admission->queued >= limits->queued)
		return refuse("too many statements are waiting to run", "query.max-queued", err);
	if (is_reached(ticket->user->queued, limits->user_queued))
		return refuse("too many of your statements are waiting to run", "user.max-queued",
			      err);
	ticket->next = NULL;
	*find_queued(admission, NULL) = ticket;
	admission->queued++;
	ticket->user->queued++;
	ticket->state = TICKET_QUEUED;

	struct timespec end =
		timespec_of(limits->wait ? clock_now() + limits->wait * MILLISECOND : INT64_MAX);
	while (ticket->state == TICKET_QUEUED && !interrupt->raised &&
	       !pthread_cond_clockwait(&ticket->woken, &admission->lock, CLOCK_MONOTONIC, &end))
		;
	if (ticket->state == TICKET_RUNNING)
		return true;
	leave_queue(ticket);
	return interrupt_check(interrupt, err) &&
	       refuse("the statement waited too long for its turn to run", "query.queue-timeout",
		      err);
}

bool ticket_enter(struct ticket *ticket, uint64_t catalogs, bool is_under_way,
		  struct interrupt *interrupt, struct error *err)
{
	bool entered = true;
	interrupt_add_hook(interrupt, &ticket->hook);
	pthread_mutex_lock(&ticket->admission->lock);
	ticket->catalogs = catalogs;
	if (is_under_way || may_run(ticket))
		count_running(ticket, 1);
	else
		entered = wait_in_queue(ticket, interrupt, err);
	pthread_mutex_unlock(&ticket->admission->lock);
	interrupt_remove_hook(interrupt, &ticket->hook);
	return entered;
}

void ticket_leave(struct ticket *ticket)
{
	if (ticket->state != TICKET_RUNNING)
		return;
	pthread_mutex_lock(&ticket->admission->lock);
	count_running(ticket, -1);
	fill_places(ticket->admission);
	pthread_mutex_unlock(&ticket->admission->lock);
}
