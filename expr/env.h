/* expr/env.h: all that an expression can see besides its row. */
#ifndef EXPR_ENV_H
#define EXPR_ENV_H

#include "core/interrupt.h"
#include "core/key_set.h"
#include "core/list.h"

enum date_style { DATE_STYLE_ISO, DATE_STYLE_SQL, DATE_STYLE_POSTGRES, DATE_STYLE_GERMAN };
enum date_order { DATE_ORDER_MDY, DATE_ORDER_DMY, DATE_ORDER_YMD };
enum interval_style {
	INTERVAL_STYLE_POSTGRES,
	INTERVAL_STYLE_POSTGRES_VERBOSE,
	INTERVAL_STYLE_SQL_STANDARD,
	INTERVAL_STYLE_ISO_8601,
};

/* Fixed while a statement runs, and read by all its threads.  Zeroed, it has the defaults. */
struct expr_env {
	const struct time_zone *zone; /* expr/time/zone.h; NULL is UTC */
	enum date_style date_style;
	enum date_order date_order;
	enum interval_style interval_style;
	int float_digits_dropped; /* 1 - extra_float_digits; 0 or less prints the shortest form */
	bool bytea_escape;	  /* bytea_output = escape */
	int64_t transaction_time; /* as a timestamptz */
	int64_t statement_time;
	struct interrupt *interrupt; /* kernels that can run for long check it */
	const struct value *params;
	/* By number; an entry is NULL until its join has built. */
	const struct key_set *_Atomic *key_sets;
	/* For functions that upper layers register, such as current_setting and format_type. */
	struct session *session;
};

#endif
