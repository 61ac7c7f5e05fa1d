/* storage/text/input.h: the text of a file, after any decompression and change of encoding. */
#ifndef STORAGE_TEXT_INPUT_H
#define STORAGE_TEXT_INPUT_H

#include "storage/bytes.h"
#include "storage/text/text.h"

/* A source of bytes, which may draw on another. */
struct input {
	/* `size` is the room, at least 16 bytes, and becomes the amount read: 0 only at the end. */
	bool (*read)(struct input *input, uint8_t *out, size_t *size, struct error *err);
	struct arena *arena; /* it ends with this */
	struct input *source;
	uint8_t *room;
	struct bytes held; /* from the source, and not yet used */
};

/* True if offsets in the text are offsets in the file. */
bool input_is_plain(const struct file *file, const struct text_options *options);
/* The range is in the file, and must be all of it unless the input is plain. */
struct input *input_open(struct arena *arena, struct file *file, const struct text_options *options,
			 uint64_t first, uint64_t end, struct error *err);
/* As `read`, but it stops short of `size` by 16 or more only at the end. */
bool input_fill(struct input *input, uint8_t *out, size_t *size, struct error *err);
/* Adds to `held`, unless the source has ended; `grew` says which. */
bool input_hold_more(struct input *input, bool *grew, struct error *err);

#define INPUT_LEAST_ROOM 16

/* decompress.c.  Gives the source itself if the name tells of no compression. */
struct input *input_decompress(struct input *source, const char *name);

#endif
