/* core/log.h: the server's log, one line an event, on standard error. */
#ifndef CORE_LOG_H
#define CORE_LOG_H

#include "core/base.h"

enum log_level { LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR };

/* Control characters are escaped, so text from a client cannot forge a line. */
void log_write(enum log_level level, const char *fmt, ...) PRINTF_LIKE(2, 3);
/* Drops lines below this level. */
void log_set_level(enum log_level level);

#endif
