/* storage/orc/stream.h: ORC's compressed streams, and the runs of bytes and integers in them. */
#ifndef STORAGE_ORC_STREAM_H
#define STORAGE_ORC_STREAM_H

#include "storage/compression.h"
#include "storage/orc/metadata.h"

#define MAX_RUN 512

struct orc_compression {
	expander *expand; /* NULL if there is none */
	size_t block_size;
};

/* All functions on streams are false for damaged input. */
struct stream {
	struct orc_compression compression;
	struct arena *arena;
	struct bytes stored; /* all of it, followed by BLOCK_PADDING */
	struct bytes rest;   /* the chunks that have not been expanded */
	struct bytes held;   /* expanded, and not yet used */
	uint8_t *room;
	/* The current run: */
	int64_t *run;
	size_t run_size, run_used;
	unsigned bits, bit_count; /* what is left of a byte of booleans */
};

enum run_kind { RUNS_NONE, RUNS_OF_BYTES, RUNS_OF_BITS, RUNS_1, RUNS_2 };

struct runs {
	enum run_kind kind;
	bool is_signed;
};

/* The most that stream_need can be asked for. */
#define STREAM_MAX_NEED 8192

struct stream stream_open(struct arena *arena, struct orc_compression compression,
			  struct bytes stored);
bool stream_expand(struct stream *stream, size_t size);

/* Holds `size` bytes, or all that are left. */
static inline bool stream_need(struct stream *stream, size_t size)
{
	return stream->held.size >= size || stream_expand(stream, size);
}

/* With a NULL `out`, these skip. */
bool stream_read(struct stream *stream, size_t size, uint8_t *out);
bool stream_read_integers(struct stream *stream, struct runs runs, size_t count, int64_t *out);
/* At most BATCH_ROWS, each as 0 or 1. */
bool stream_read_bits(struct stream *stream, size_t count, uint8_t *out);
/* Everything, in the stream's arena. */
bool stream_read_all(struct stream *stream, struct bytes *out);

/* How many of a row index's positions are this stream's. */
int stream_position_count(const struct stream *stream, struct runs runs);
bool stream_seek(struct stream *stream, struct runs runs, const int64_t *positions);

#endif
