/*
 * engine/scan.h: a scan, between its feeds, which read cursors on I/O threads, and the lanes of its
 * pipeline.  A scan is sent to its source as soon as its request is complete, and reads ahead
 * within a bound until its pipeline can run.  From then on, the feeds of a local source stay
 * parked, and lanes run them a batch at a time, so rows never change threads.  All members are
 * under the run's lock.
 */
#ifndef ENGINE_SCAN_H
#define ENGINE_SCAN_H

#include "engine/channel.h"

enum scan_state {
	SCAN_BLOCKED, /* its key sets or shipped rows are missing */
	SCAN_READY,
	SCAN_OPENING,
	SCAN_OPEN,
	SCAN_CLOSING,
	SCAN_CLOSED,
};

/* One batch with its memory, which is used again and again. */
struct chunk {
	struct arena arena;
	struct batch batch;
	struct chunk *next;
};

struct scan_stage {
	struct stage stage;
	struct channel *channel;
	struct collector **shipped;
	struct gate ready;
	enum scan_state state;
	bool demanded; /* its pipeline is running */
	bool lanes_feed;
	bool unwanted; /* all rows are read, or no more are needed */

	struct scan_request request;
	struct scan *scan;
	int next_split;
	int feeds;
	int parked_count;
	struct task_queue parked; /* feeds that wait for room in the queue, or for a lane */
	int64_t started;
	uint64_t bytes_counted;

	struct chunk *first;
	struct chunk *last;
	int queued;
	size_t queued_bytes;
	size_t read_ahead; /* its share of the execution's */
	struct chunk *spares;
	struct LIST(struct chunk *) chunks;
};

/* engine/scan_feed.c; all locked. */

/* Gives the channel's free cursors to the scans that can use them. */
void feeds_dispatch(struct channel *channel);
/* Lets the parked feeds go on, if the queue has room or they are to stop. */
void feeds_resume(struct scan_stage *scan);
/*
 * For a lane: runs a parked feed until there is a batch, and gives the lock up meanwhile.  It
 * prefers `*own`, and leaves there the one that it ran.
 */
void feeds_run_one(struct scan_stage *scan, struct task **own);
/* Marks that no further row is to be read from the source. */
void scan_give_up(struct scan_stage *scan);
void scan_recycle(struct scan_stage *scan, struct chunk *chunk);

#endif
