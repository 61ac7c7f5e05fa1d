/* gateway/login/login.h: decides who gets in, without telling anyone which names exist. */
#ifndef GATEWAY_LOGIN_LOGIN_H
#define GATEWAY_LOGIN_LOGIN_H

#include "gateway/login/scram.h"
#include "gateway/session/session.h"

/* Sets the verifier, a made-up one if there is no such user, and `login->admin`. */
bool login_begin(struct gateway *gateway, struct login *login, struct scram *scram,
		 struct error *err);
/*
 * Gives the verdict once it is this attempt's turn.  Each failure delays itself and all that
 * follow, right or wrong, so neither hanging up early nor guessing in parallel gains anything.
 */
bool login_decide(struct gateway *gateway, const struct login *login, bool proved,
		  struct interrupt *interrupt, struct error *err);
/* The same for a client that sends the password itself, perhaps with each request. */
bool login_check_password(struct gateway *gateway, const struct login *login,
			  const struct scram_verifier *verifier, const char *password,
			  struct interrupt *interrupt, struct error *err);

#endif
