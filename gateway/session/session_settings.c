/* gateway/session/session_settings.c: which settings a session has, and changes to them. */
#include "gateway/session/session.h"

void setting_state_assign(struct setting_state *state, struct setting_state value)
{
	if (state->current == value.current && state->lasting == value.lasting)
		return;
	if (value.current) {
		settings_hold(value.current);
		settings_hold(value.lasting);
	}
	settings_drop(state->current);
	settings_drop(state->lasting);
	*state = value;
}

void session_restore_settings(struct session *session, struct setting_state state)
{
	pthread_mutex_lock(&session->lock);
	setting_state_assign(&session->settings, state);
	pthread_mutex_unlock(&session->lock);
}

static bool change_initial(struct session *session, const char *name, const char *text,
			   struct error *err)
{
	struct settings *changed = settings_change(session->initial, name, text, err);
	if (!changed)
		return false;
	settings_drop(session->initial);
	session->initial = changed;
	session_restore_settings(session, (struct setting_state){ changed, changed });
	return true;
}

bool session_set_identity(struct session *session, struct error *err)
{
	return change_initial(session, "session_authorization", session->login.user, err) &&
	       change_initial(session, "is_superuser", session->login.admin ? "on" : "off", err);
}

bool session_configure(struct session *session, const char *name, const char *text,
		       struct error *err)
{
	return settings_check_settable(name, err) && change_initial(session, name, text, err);
}

struct settings *session_settings(struct session *session)
{
	pthread_mutex_lock(&session->lock);
	struct settings *settings = settings_hold(session->settings.current);
	pthread_mutex_unlock(&session->lock);
	return settings;
}

static bool set_locked(struct session *session, const char *name, const char *text, bool local,
		       struct error *err)
{
	struct setting_state old = session->settings, new;
	if (!text)
		text = settings_show(session->initial, name, err);
	if (!text)
		text = "";
	new.current = settings_change(old.current, name, text, err);
	if (!new.current)
		return false;
	if (local || old.lasting == old.current)
		new.lasting = settings_hold(local ? old.lasting : new.current);
	else
		new.lasting = settings_change(old.lasting, name, text, err);
	if (new.lasting)
		setting_state_assign(&session->settings, new);
	settings_drop(new.current);
	settings_drop(new.lasting);
	return new.lasting;
}

bool session_set(struct session *session, const char *name, const char *text, bool local,
		 struct error *err)
{
	if (!settings_check_settable(name, err))
		return false;
	const struct setting *setting = setting_find(name);
	local |= setting && setting->flags & SETTING_TRANSACTION;
	pthread_mutex_lock(&session->lock);
	bool ok = set_locked(session, name, text, local, err);
	pthread_mutex_unlock(&session->lock);
	return ok;
}

void session_reset_all(struct session *session)
{
	struct settings *old = session_settings(session);
	session_restore_settings(session,
				 (struct setting_state){ session->initial, session->initial });
	/* The transaction keeps its modes, which were valid when they were set. */
	struct error ignored;
	for (int i = 0; i < setting_count; i++)
		if (setting_table[i].flags & SETTING_TRANSACTION && old->values[i].text)
			session_set(session, setting_table[i].name, old->values[i].text, true,
				    &ignored);
	settings_drop(old);
}
