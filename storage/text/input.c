/* storage/text/input.c: reads a range of a file, and converts its encoding. */
#include "storage/text/input.h"

#include <errno.h>
#include <iconv.h>

#define HELD_SIZE (128 << 10)

struct range_input {
	struct input base;
	struct file *file;
	uint64_t next, end;
};

struct encoded_input {
	struct input base;
	const char *encoding;
	iconv_t converter;
};

static bool read_range(struct input *input, uint8_t *out, size_t *size, struct error *err)
{
	struct range_input *range = (struct range_input *)input;
	*size = MIN(*size, range->end - range->next);
	range->next += *size;
	return file_read(range->file, range->next - *size, *size, out, err);
}

bool input_hold_more(struct input *input, bool *grew, struct error *err)
{
	size_t kept = input->held.size, size = HELD_SIZE - kept;
	if (!input->room)
		input->room = arena_alloc(input->arena, HELD_SIZE);
	else
		memmove(input->room, input->held.data, kept);
	bool ok = input->source->read(input->source, input->room + kept, &size, err);
	*grew = ok && size;
	input->held = (struct bytes){ input->room, kept + (ok ? size : 0) };
	return ok;
}

static bool read_encoded(struct input *input, uint8_t *out, size_t *size, struct error *err)
{
	struct encoded_input *encoded = (struct encoded_input *)input;
	size_t room = *size;
	for (bool grew = true; room == *size && grew;) {
		if (input->held.size < INPUT_LEAST_ROOM && !input_hold_more(input, &grew, err))
			return false;
		size_t status = iconv(encoded->converter, (char **)&input->held.data,
				      &input->held.size, (char **)&out, &room);
		if (status == (size_t)-1 && (errno == EILSEQ || (errno == EINVAL && !grew))) {
			error_set(err, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE,
				  "invalid byte sequence for encoding \"%s\"", encoded->encoding);
			return error_hint(err,
					  "Check " TEXT_ENCODING_KEY " in the catalog's file.");
		}
	}
	*size -= room;
	return true;
}

static void close_converter(void *converter)
{
	iconv_close(converter);
}

static struct input *open_encoded(struct input *source, const char *encoding, struct error *err)
{
	struct encoded_input *encoded = ARENA_NEW(source->arena, struct encoded_input);
	*encoded = (struct encoded_input){ { read_encoded, source->arena, source },
					   encoding,
					   iconv_open("UTF-8", encoding) };
	if ((intptr_t)encoded->converter == -1) {
		error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
			  TEXT_ENCODING_KEY " names an unknown encoding, \"%s\"", encoding);
		return NULL;
	}
	arena_defer(source->arena, close_converter, encoded->converter);
	return &encoded->base;
}

bool input_is_plain(const struct file *file, const struct text_options *options)
{
	return !options->encoding && !text_compression_suffix(file->entry->path);
}

struct input *input_open(struct arena *arena, struct file *file, const struct text_options *options,
			 uint64_t first, uint64_t end, struct error *err)
{
	struct range_input *range = ARENA_NEW(arena, struct range_input);
	*range = (struct range_input){ { read_range, arena }, file, first, end };
	struct input *input = input_decompress(&range->base, file->entry->path);
	return options->encoding ? open_encoded(input, options->encoding, err) : input;
}

bool input_fill(struct input *input, uint8_t *out, size_t *size, struct error *err)
{
	size_t done = 0;
	for (size_t step = 1; step && *size - done >= INPUT_LEAST_ROOM; done += step) {
		step = *size - done;
		if (!input->read(input, out + done, &step, err))
			return false;
	}
	*size = done;
	return true;
}
