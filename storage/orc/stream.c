/* storage/orc/stream.c: expands a stream's chunks as they are needed. */
#include "storage/orc/stream.h"

#include "core/buffer.h"
#include "storage/file.h"

#define CHUNK_HEADER 3

struct stream stream_open(struct arena *arena, struct orc_compression compression,
			  struct bytes stored)
{
	struct stream stream = { compression, arena, stored };
	*(compression.expand ? &stream.rest : &stream.held) = stored;
	return stream;
}

static bool expand_chunk(struct stream *stream)
{
	size_t kept = stream->held.size, size = stream->compression.block_size;
	const uint8_t *header = bytes_take(&stream->rest, CHUNK_HEADER);
	struct bytes chunk;
	if (!header || !bytes_split(&stream->rest, (load_le32(header) & 0xffffff) >> 1, &chunk))
		return false;
	if (!stream->room)
		stream->room = arena_alloc(stream->arena, STREAM_MAX_NEED + size + BLOCK_PADDING);
	if (kept)
		memmove(stream->room, stream->held.data, kept);
	bool is_original = *header & 1;
	if (is_original ? chunk.size > size
			: !stream->compression.expand(chunk, stream->room + kept, &size))
		return false;
	if (is_original)
		memcpy(stream->room + kept, chunk.data, size = chunk.size);
	stream->held = (struct bytes){ stream->room, kept + size };
	return true;
}

bool stream_expand(struct stream *stream, size_t size)
{
	while (stream->held.size < size && stream->rest.size)
		if (!expand_chunk(stream))
			return false;
	return true;
}

bool stream_read(struct stream *stream, size_t size, uint8_t *out)
{
	for (size_t step; size; size -= step) {
		if (!stream_need(stream, 1) || !stream->held.size)
			return false;
		step = MIN(size, stream->held.size);
		const uint8_t *data = bytes_take(&stream->held, step);
		out = out ? mempcpy(out, data, step) : NULL;
	}
	return true;
}

bool stream_read_all(struct stream *stream, struct bytes *out)
{
	struct buffer all = { 0 };
	bool ok;
	while ((ok = stream_need(stream, 1) && !all.failed) && stream->held.size) {
		buffer_append(&all, stream->held.data, stream->held.size);
		stream->held.size = 0;
	}
	out->size = all.length;
	out->data = (const uint8_t *)buffer_finish(&all, stream->arena);
	return ok;
}

int stream_position_count(const struct stream *stream, struct runs runs)
{
	return 1 + !!stream->compression.expand + !!runs.kind + (runs.kind == RUNS_OF_BITS);
}

bool stream_seek(struct stream *stream, struct runs runs, const int64_t *positions)
{
	stream->held = stream->rest = (struct bytes){ 0 };
	stream->run_size = stream->run_used = stream->bit_count = 0;
	*(stream->compression.expand ? &stream->rest : &stream->held) = stream->stored;
	if (stream->compression.expand && !bytes_take(&stream->rest, (uint64_t)*positions++))
		return false;
	if (!stream_read(stream, (size_t)*positions++, NULL) ||
	    (runs.kind && !stream_read_integers(stream, runs, (size_t)*positions++, NULL)))
		return false;
	uint8_t bits[8];
	return runs.kind != RUNS_OF_BITS || ((uint64_t)*positions <= sizeof(bits) &&
					     stream_read_bits(stream, (size_t)*positions, bits));
}
