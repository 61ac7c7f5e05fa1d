/* gateway/session/functions.h: the SQL functions that read or change the session. */
#ifndef GATEWAY_SESSION_FUNCTIONS_H
#define GATEWAY_SESSION_FUNCTIONS_H

#include "expr/function.h"

extern const struct function_table session_functions;
/* peer.c */
extern const struct function_table peer_functions;

#endif
