/*
 * engine/channel.h: one statement's use of one catalog: its reader, which is begun when a scan
 * first needs it and ended after the last, and the scans that share its cursors.
 */
#ifndef ENGINE_CHANNEL_H
#define ENGINE_CHANNEL_H

#include "core/alarm.h"
#include "engine/run.h"

enum channel_state { CHANNEL_NEW, CHANNEL_BEGINNING, CHANNEL_BEGUN, CHANNEL_ENDED };

/* Under the run's lock. */
struct channel {
	struct execution *execution;
	struct catalog *catalog;
	struct LIST(struct scan_stage *) scans; /* no scan's rows are needed for an earlier one */
	int wanted;				/* scans whose rows may yet be read */
	int unclosed;				/* scans that may yet use the reader */
	int cursors;				/* open, or about to be */

	enum channel_state state;
	struct reader *reader;
	struct interrupt interrupt;
	struct task end;
	struct task cancel;
	bool cancelling;
	int64_t rows;	      /* taken from the source */
	struct alarm overdue; /* at the catalog's max_time */
};

/* While compiling: the execution's channel for the catalog. */
struct channel *channel_for(struct execution *execution, struct catalog *catalog);
/* Blocks.  First begins the readers of all earlier catalogs, so that pools cannot deadlock. */
struct reader *channel_reader(struct channel *channel, struct error *err);
/* Locked.  After a change of `wanted` or `unclosed`: ends or cancels what is no longer needed. */
void channel_review(struct channel *channel);
/* Locked.  Fails once the statement has taken more rows than the catalog allows. */
bool channel_count_rows(struct channel *channel, size_t rows, struct error *err);
/* Names the catalog in a connector's error, and acts on what it says.  Returns false. */
bool channel_error(const struct channel *channel, struct error *err);

/* These two act on all of an execution's channels. */
void channels_interrupt(struct execution *execution, const struct error *reason);
void channels_close(struct execution *execution);

#endif
