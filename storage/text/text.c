/* storage/text/text.c: the text format.  A plain file is cut into units; any other is one. */
#include <time.h>

#include "storage/text/reader.h"

#define UNIT_SIZE (4 << 20)
#define USUAL_ROW (4 << 10)
#define USUAL_COMPRESSION 4

static bool read_sample(struct file *file, const struct text_options *options,
			struct text_sample *sample, struct error *err)
{
	size_t room = options->sample_size + INPUT_LEAST_ROOM;
	if (input_is_plain(file, options))
		room = MIN(room, file->entry->size + INPUT_LEAST_ROOM);
	size_t size = room;
	struct input *input = input_open(sample->scratch, file, options, 0, file->entry->size, err);
	uint8_t *text = input ? padded_alloc(sample->scratch, room, err) : NULL;
	if (!text || !input_fill(input, text, &size, err))
		return false;
	memset(text + size, 0, INPUT_LEAST_ROOM);
	if (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2)) {
		error_set(err, SQLSTATE_CHARACTER_NOT_IN_REPERTOIRE, "it is in UTF-16, not UTF-8");
		return error_hint(err, "Set " TEXT_ENCODING_KEY "=UTF-16 in the catalog's file.");
	}
	size_t mark = text_mark_size((const char *)text, size);
	sample->splitter = (struct splitter){ .text = (const char *)text,
					      .size = size,
					      .is_last = room - size >= INPUT_LEAST_ROOM,
					      .next = mark };
	return true;
}

static void destroy_lock(void *resource)
{
	struct text_file *text = resource;
	pthread_mutex_destroy(&text->lock);
	pthread_cond_destroy(&text->progress);
}

static void add_units(struct file *file, const struct text_sample *sample, struct arena *arena,
		      struct file_layout *layout)
{
	struct text_file *text = layout->native;
	bool is_plain = input_is_plain(file, text->options);
	uint64_t size = file->entry->size;
	uint64_t count = is_plain ? (size - text->first_row + UNIT_SIZE - 1) / UNIT_SIZE : 1;
	for (uint64_t i = 0; i < count && layout->columns.count; i++)
		LIST_PUSH(arena, &layout->units, (struct file_unit){ ROWS_UNKNOWN });
	text->starts = ARENA_ARRAY(arena, uint64_t, count + 1);
	text->seekers = ARENA_ARRAY(arena, int, count + 1);
	text->starts[text->start_count++] = text->first_row;
	pthread_mutex_init(&text->lock, NULL);
	pthread_cond_init(&text->progress, NULL);
	arena_defer(arena, destroy_lock, text);
	double scale =
		(double)size * (is_plain ? 1 : USUAL_COMPRESSION) / (double)sample->splitter.size;
	layout->rows = (double)sample->rows * (sample->splitter.is_last ? 1 : MAX(scale, 1));
}

static bool read_layout(struct file *file, const struct format_options *base, struct arena *arena,
			struct file_layout *out, struct error *err)
{
	const struct text_options *options = (const struct text_options *)base;
	struct arena scratch = { 0 };
	struct text_sample sample = { &scratch };
	struct text_file *text = out->native = ARENA_NEW(arena, struct text_file);
	text->options = options;
	bool ok = read_sample(file, options, &sample, err) &&
		  ((options->dialect	? options->dialect->detect
		    : options->is_exact ? csv_read_header
		    : options->is_json	? jsonl_detect
					: csv_detect)(&sample, arena, text, &out->columns, err) ||
		   text_blame(file, options, sample.splitter.next, NULL, err));
	if (ok && !out->columns.count && !sample.splitter.is_last)
		ok = error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
			       "no row ends within files.sample-size of its start");
	if (ok)
		add_units(file, &sample, arena, out);
	arena_release(&scratch);
	return ok;
}

/* A unit ends with the last row that ends within its share of the file. */
static bool find_end(const struct unit_request *request, const struct text_file *text, int unit,
		     uint64_t *out, struct error *err)
{
	uint64_t from = *out = text->starts[unit];
	uint64_t size = text->first_row + (uint64_t)(unit + 1) * UNIT_SIZE - from;
	/* The unit that starts there will find the row too long. */
	if (size > TEXT_MAX_ROW_SIZE + UNIT_SIZE)
		return true;
	struct arena_mark mark = arena_mark(request->arena);
	const uint8_t *data = file_load(request->file, request->arena, from, size, err);
	if (data)
		*out += last_row_end(text->syntax, (const char *)data, size);
	arena_rewind(request->arena, mark);
	return data;
}

/* Gives up the lock meanwhile.  An earlier unit is left to its own reader, who has its bytes. */
static bool find_next_start(const struct unit_request *request, struct text_file *text,
			    struct error *err)
{
	int unit = text->start_count - 1;
	uint64_t end;
	if (unit < request->unit && text->seekers[unit]) {
		/* Not for long, since a cancel does not end this wait. */
		pthread_cond_timedwait(&text->progress, &text->lock,
				       &(struct timespec){ time(NULL) + 1 });
		return true;
	}
	text->seekers[unit]++;
	pthread_mutex_unlock(&text->lock);
	bool ok = find_end(request, text, unit, &end, err);
	pthread_mutex_lock(&text->lock);
	text->seekers[unit]--;
	if (ok && text->start_count == unit + 1)
		text->starts[text->start_count++] = end;
	pthread_cond_broadcast(&text->progress);
	return ok;
}

/* Units find their starts in turn, but a remote file can fetch them all at once. */
static void expect_unit(const struct unit_request *request, const struct text_file *text,
			bool is_last)
{
	struct file *file = request->file;
	uint64_t share = text->first_row + (uint64_t)request->unit * UNIT_SIZE;
	uint64_t from = request->unit ? share - USUAL_ROW : 0;
	struct byte_range range = { from,
				    (is_last ? file->entry->size : share + UNIT_SIZE) - from };
	if (file->system->expect)
		file->system->expect(file, &(struct byte_ranges){ &range, 1 });
}

bool text_unit_range(const struct unit_request *request, uint64_t *first, uint64_t *end,
		     struct error *err)
{
	struct text_file *text = request->layout->native;
	bool is_last = request->unit + 1 == request->layout->units.count, ok = true;
	pthread_mutex_lock(&text->lock);
	text->seekers[request->unit]++;
	pthread_mutex_unlock(&text->lock);
	expect_unit(request, text, is_last);
	pthread_mutex_lock(&text->lock);
	while (ok && text->start_count <= request->unit + !is_last)
		ok = interrupt_check(request->interrupt, err) &&
		     find_next_start(request, text, err);
	text->seekers[request->unit]--;
	pthread_cond_broadcast(&text->progress);
	*first = input_is_plain(request->file, text->options) ? text->starts[request->unit] : 0;
	*end = is_last ? request->file->entry->size : text->starts[request->unit + 1];
	pthread_mutex_unlock(&text->lock);
	return ok;
}

char text_delimiter(const struct file_layout *layout)
{
	return ((const struct text_file *)layout->native)->syntax.delimiter;
}

const struct format text_format = {
	.name = "text",
	.untyped = true,
	.read_layout = read_layout,
	.open_unit = text_open_unit,
	.advance = text_advance,
	.read_column = text_read_column,
};
