/* gateway/python/python.c: takes a call's rows to a worker, and its results or its error back. */
#include "gateway/python/python.h"

#include "engine/threads.h"
#include "gateway/python/batch.h"
#include "gateway/python/pool.h"
#include "gateway/session/session.h"

#define SQLSTATE_LENGTH 5

bool python_check_enabled(const struct session *session, struct error *err)
{
	if (session->gateway->config.python.enabled)
		return true;
	error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
		  "Python functions are turned off: python.enabled is false");
	return error_hint(err, "Set python.enabled=true in ferryql.properties, and restart.");
}

bool python_takes_type(struct type type)
{
	int id = type_element(type).id;
	return id >= TYPE_BOOL && id <= TYPE_JSONB;
}

/* A worker names only these, so that it cannot pass for a lost source or a shutdown. */
static const char *known_sqlstate(const char *text)
{
	static const char *const known[] = { SQLSTATE_SYNTAX_ERROR, SQLSTATE_DATATYPE_MISMATCH,
					     SQLSTATE_OUT_OF_MEMORY };
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strncmp(text, known[i], SQLSTATE_LENGTH))
			return known[i];
	return SQLSTATE_EXTERNAL_ROUTINE_EXCEPTION;
}

static bool pass_error(struct python_worker *worker, const struct reply *reply, struct error *err)
{
	if (reply->length < SQLSTATE_LENGTH ||
	    !utf8_is_valid(reply->data + SQLSTATE_LENGTH, reply->length - SQLSTATE_LENGTH))
		return worker_reject(worker, err);
	error_set(err, known_sqlstate(reply->data), "%s", reply->data + SQLSTATE_LENGTH);
	if (!error_is(err, SQLSTATE_OUT_OF_MEMORY))
		return false;
	worker_stop(worker); /* it may still hold what filled it */
	return error_hint(err, "Use less memory, or raise python.max-memory.");
}

static void pass_notice(struct session *session, const struct reply *reply)
{
	bool warns = reply->kind == REPLY_WARNING;
	struct error cut;
	if (!utf8_is_valid(reply->data, reply->length))
		return;
	error_set(&cut, warns ? SQLSTATE_WARNING : SQLSTATE_SUCCESS, "%s", reply->data);
	session_notice(session, warns ? NOTICE_LEVEL_WARNING : NOTICE_LEVEL_NOTICE, cut.sqlstate,
		       "%s", cut.message);
}

/* The time limit is that of one row, so it begins again whenever the worker has got further. */
static bool exchange(const struct python_batch *batch, struct python_worker *worker,
		     const struct buffer *request, struct reply *out, struct error *err)
{
	struct arena *arena = batch->call->arena;
	const struct expr_env *env = batch->call->env;
	struct patience patience = { env->interrupt, env->session->gateway->config.python.timeout,
				     clock_now() };
	if (!worker_send(worker, &patience, request, err))
		return false;
	for (struct arena_mark mark = arena_mark(arena);; arena_rewind(arena, mark)) {
		if (!worker_receive(worker, &patience, arena, out, err))
			return false;
		if (out->kind == REPLY_PROGRESS)
			patience.since = clock_now();
		else if (out->kind == REPLY_NOTICE || out->kind == REPLY_WARNING)
			pass_notice(env->session, out);
		else if (out->kind == REPLY_ERROR)
			return pass_error(worker, out, err);
		else
			return python_batch_fits(batch, out) || worker_reject(worker, err);
	}
}

static bool ask_worker(const struct python_batch *batch, const struct buffer *request,
		       struct reply *out, struct error *err)
{
	const struct expr_env *env = batch->call->env;
	const char *owner = batch->routine->view_owner;
	struct python_pool *pool = env->session->gateway->python;
	struct tenant tenant = { env->session->login.user, owner ? owner : "" };
	threads_begin_wait();
	struct python_worker *worker = python_pool_take(pool, tenant, env->interrupt, err);
	bool ok = worker && exchange(batch, worker, request, out, err);
	if (worker)
		python_pool_return(pool, worker);
	threads_end_wait();
	return ok;
}

static bool run_batch(const struct python_batch *batch, struct error *err)
{
	struct buffer request = { 0 };
	struct reply reply = { 0 };
	bool ok = python_batch_write(batch, &request, err) &&
		  ask_worker(batch, &request, &reply, err) && python_batch_read(batch, &reply, err);
	buffer_release(&request);
	return ok || (interrupt_check(batch->call->env->interrupt, err) &&
		      error_prefix(err, "function \"%s\"", batch->routine->name));
}

bool python_check_body(struct arena *arena, const struct expr_env *env,
		       const struct stored_routine *routine, struct error *err)
{
	struct call no_rows = { .arena = arena, .env = env };
	return run_batch(&(struct python_batch){ routine, &no_rows }, err);
}

bool python_kernel(struct call *call, struct error *err)
{
	struct python_batch batch = { stored_routine_of(call->expr->function), call };
	bool ok = python_check_enabled(call->env->session, err);
	for (; ok && batch.first < call->count; batch.first += batch.count) {
		python_batch_measure(&batch);
		ok = run_batch(&batch, err);
	}
	return ok;
}
