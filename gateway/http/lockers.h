/*
 * gateway/http/lockers.h: the temporary tables that the requests of one login share.  A login is a
 * cookie, or a user's password where that is sent each time.  Thread-safe.
 */
#ifndef GATEWAY_HTTP_LOCKERS_H
#define GATEWAY_HTTP_LOCKERS_H

#include "gateway/http/exchange.h"

/* The login's tables, held as long as the exchange; NULL if it has none. */
struct catalog *locker_find(struct exchange *exchange);
/* As locker_find, but gives a login that has no tables these, or with NULL an empty catalog. */
struct catalog *locker_claim(struct exchange *exchange, struct catalog *tables, struct error *err);
void locker_empty(struct exchange *exchange);
/* Empties those whose time ends by then.  Returns when the next one's does, or INT64_MAX. */
int64_t lockers_expire(int64_t time);

#endif
