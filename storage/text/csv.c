/* storage/text/csv.c: works out a delimited file's delimiter, header and types from its start. */
#include <strings.h>

#include "core/scan.h"
#include "storage/text/reader.h"

#define SURVEYED_ROWS 200
#define MAX_TITLE_ROWS 20

struct detector {
	struct text_sample *sample;
	struct splitter splitter;
	struct span *fields; /* of the row last read */
	size_t count;
	bool is_too_wide; /* the row has more fields than were kept */
	size_t start;
	size_t width;
	struct text null_text;
};

/* Steps over empty rows. */
static bool next_row(struct detector *detector)
{
	do {
		detector->start = detector->splitter.next;
		detector->count =
			split_row(&detector->splitter, detector->fields, TEXT_MAX_COLUMNS);
		detector->is_too_wide = detector->count > TEXT_MAX_COLUMNS;
		detector->count = MIN(detector->count, TEXT_MAX_COLUMNS);
	} while (detector->count &&
		 row_is_empty(detector->splitter.text, detector->fields, detector->count));
	return detector->count;
}

/* Without quotes, or spaces around it. */
static struct text cell_at(const struct detector *detector, size_t position)
{
	struct span span =
		position < detector->count ? detector->fields[position] : (struct span){ 0 };
	const char *data = detector->splitter.text + span.start;
	size_t length = span.end - span.start;
	if (detector->splitter.syntax.has_quotes)
		data = field_unquote(detector->sample->scratch, data, &length);
	const char *end = data + length;
	scan_trim(&data, &end);
	return text_view(data, (size_t)(end - data));
}

static int type_of_cell(const struct detector *detector, size_t position)
{
	struct text cell = cell_at(detector, position);
	struct evidence evidence = { 0 };
	evidence_add(&evidence, detector->sample->scratch, text_data(&cell), cell.length);
	return evidence_type(&evidence).id;
}

/* Sets the width that most of the first rows have, and gives their share. */
static double survey(struct detector *detector, char delimiter)
{
	size_t widths[SURVEYED_ROWS], rows = 0, most = 0;
	detector->splitter = detector->sample->splitter;
	detector->splitter.syntax = (struct syntax){ delimiter, delimiter != HIVE_DELIMITER };
	detector->width = 0;
	while (rows < SURVEYED_ROWS && next_row(detector))
		widths[rows++] = detector->count;
	for (size_t i = 0; i < rows; i++) {
		size_t same = 0;
		for (size_t j = 0; j < rows; j++)
			same += widths[j] == widths[i];
		if (same > most || (same == most && widths[i] > detector->width)) {
			most = same;
			detector->width = widths[i];
		}
	}
	detector->splitter.next = detector->sample->splitter.next;
	return rows ? (double)most / (double)rows : 0;
}

/* Of two that do equally well, the one that is less likely to be part of a value. */
static char choose_delimiter(struct detector *detector, bool expects_tabs)
{
	static const char candidates[] = { HIVE_DELIMITER, '\t', ';', '|', ',' };
	const struct splitter *start = &detector->sample->splitter;
	if (expects_tabs && memchr(start->text, '\t', start->size))
		return '\t';
	char best = ',';
	double best_share = 0;
	for (size_t i = 0; i < sizeof(candidates); i++) {
		double share = survey(detector, candidates[i]);
		if (detector->width > 1 && share > best_share) {
			best = candidates[i];
			best_share = share;
		}
	}
	return expects_tabs && best_share < 1 ? '\t' : best;
}

/* A copy that can move on while the original stays at its row. */
static struct detector look_ahead(const struct detector *detector)
{
	struct detector ahead = *detector;
	ahead.fields =
		arena_alloc(detector->sample->scratch, TEXT_MAX_COLUMNS * sizeof(struct span));
	return ahead;
}

static size_t count_cells(const struct detector *detector, int type)
{
	size_t count = 0;
	for (size_t i = 0; i < detector->width; i++)
		count += type_of_cell(detector, i) == type;
	return count;
}

/* True for names of groups of columns: a row with gaps, above a whole header, above values. */
static bool is_upper_header(const struct detector *detector)
{
	size_t width = detector->width, gaps = count_cells(detector, TYPE_UNKNOWN);
	if (gaps < 2 || gaps + count_cells(detector, TYPE_TEXT) < width)
		return false;
	struct detector below = look_ahead(detector);
	return next_row(&below) && count_cells(&below, TYPE_TEXT) == width && next_row(&below) &&
	       count_cells(&below, TYPE_TEXT) + count_cells(&below, TYPE_UNKNOWN) < width;
}

static bool has_spaces(const struct detector *detector)
{
	for (size_t i = 1; i < detector->count; i++)
		if (detector->splitter.text[detector->fields[i].start] != ' ')
			return false;
	return detector->count > 1;
}

/* A spreadsheet pads a title with delimiters; a person does not. */
static bool is_title(const struct detector *detector)
{
	size_t filled = 0;
	for (size_t i = 0; i < detector->count; i++)
		if (cell_at(detector, i).length)
			filled = i + 1;
	return detector->count < detector->width || is_upper_header(detector) ||
	       (filled < detector->width && filled <= MAX(detector->width / 3, 1) &&
		type_of_cell(detector, 0) == TYPE_TEXT);
}

static void observe_row(const struct detector *detector, struct evidence *evidence)
{
	struct arena *scratch = detector->sample->scratch;
	struct arena_mark mark = arena_mark(scratch);
	for (size_t i = 0; i < MIN(detector->count, detector->width); i++) {
		struct text cell = cell_at(detector, i);
		if (!text_equal(&cell, &detector->null_text))
			evidence_add(&evidence[i], scratch, text_data(&cell), cell.length);
	}
	arena_rewind(scratch, mark);
	detector->sample->rows++;
}

/* The current row is one unless it has values like those below it.  Years may be names. */
static bool is_header(const struct detector *detector, const struct evidence *below)
{
	size_t values = 0, years = 0;
	for (size_t i = 0; i < detector->width; i++) {
		int own = type_of_cell(detector, i), others = evidence_type(&below[i]).id;
		struct text cell = cell_at(detector, i);
		if (own == TYPE_TEXT && others != TYPE_TEXT && others != TYPE_UNKNOWN)
			return true;
		values += own != TYPE_TEXT && own != TYPE_UNKNOWN;
		years += own == TYPE_INT8 && cell.length == 4 &&
			 (!memcmp(cell.bytes, "19", 2) || !memcmp(cell.bytes, "20", 2));
	}
	return !values || (values == years && years > 1);
}

static bool has_column(const struct file_columns *columns, const char *name)
{
	LIST_EACH(column, columns)
		if (!strcmp(column->name, name))
			return true;
	return false;
}

/* Unnamed columns at the end that hold nothing come of a delimiter at the end of each line. */
static bool name_columns(const struct detector *detector, bool has_header,
			 const struct evidence *evidence, struct arena *arena,
			 struct file_columns *columns, struct error *err)
{
	size_t width = detector->width;
	while (width > 1 && !evidence[width - 1].has_values && !cell_at(detector, width - 1).length)
		width--;
	for (size_t i = 0; i < width; i++) {
		struct text cell = has_header ? cell_at(detector, i) : text_of("");
		if (!utf8_is_valid(text_data(&cell), cell.length))
			return text_refuse_encoding(err);
		const char *name = cell.length ? text_to_string(arena, &cell)
					       : arena_printf(arena, "column%zu", i + 1);
		while (has_column(columns, name))
			name = arena_printf(arena, "%s_%zu", name, i + 1);
		LIST_PUSH(arena, columns,
			  (struct file_column){ name, evidence_type(&evidence[i]) });
	}
	return true;
}

/* A column that does not settle its own spelling follows the others, if they agree. */
static void settle_spellings(struct text_file *text, const struct evidence *evidence, int count)
{
	bool points = false, commas = false, days = false, months = false;
	for (int i = 0; i < count; i++) {
		struct spelling own = text->spellings[i] = evidence_spelling(&evidence[i]);
		points |= own.point == '.';
		commas |= own.point == ',';
		days |= own.order == DAY_FIRST;
		months |= own.order == MONTH_FIRST;
	}
	struct spelling usual = text->options->spelling;
	if (!usual.point && points != commas)
		usual.point = points ? '.' : ',';
	if (!usual.order && days != months)
		usual.order = days ? DAY_FIRST : MONTH_FIRST;
	for (int i = 0; i < count; i++) {
		struct spelling *own = &text->spellings[i];
		if (!own->point)
			own->point = usual.point;
		if (!own->point && !evidence[i].has_commas && text->syntax.delimiter != ';')
			own->point = '.';
		if (!own->order)
			own->order = usual.order;
	}
}

static bool refuse_width(struct error *err)
{
	return error_set(err, SQLSTATE_TOO_MANY_COLUMNS, "there are more than %d columns",
			 TEXT_MAX_COLUMNS);
}

static bool refuse_start(struct error *err)
{
	error_set(err, SQLSTATE_DATA_EXCEPTION,
		  "the rows before this one do not match it, and it is not a header");
	return error_hint(err, "Set " TEXT_DELIMITER_KEY " or " TEXT_HEADER_KEY
			       " in the catalog's file.");
}

/* Stops at the header, or at the first row if there is none.  True if rows were passed over. */
static bool skip_titles(struct detector *detector, enum header_use header)
{
	struct detector first = *detector;
	for (int skipped = 0; next_row(detector) && skipped < MAX_TITLE_ROWS; skipped++)
		if (header == HEADER_ABSENT || !is_title(detector))
			return skipped;
	*detector = first;
	next_row(detector);
	return false;
}

bool csv_detect(struct text_sample *sample, struct arena *arena, struct text_file *text,
		struct file_columns *columns, struct error *err)
{
	const struct text_options *options = text->options;
	struct detector detector = { sample };
	detector.fields = arena_alloc(sample->scratch, TEXT_MAX_COLUMNS * sizeof(struct span));
	survey(&detector, options->delimiter ? options->delimiter
					     : choose_delimiter(&detector, options->expects_tabs));
	text->syntax = detector.splitter.syntax;
	bool is_hive = !text->syntax.has_quotes;
	text->null_text = options->null_text ? options->null_text : is_hive ? "\\N" : NULL;
	detector.null_text = text_of(text->null_text ? text->null_text : "");
	enum header_use header = options->header ? options->header
				 : is_hive	 ? HEADER_ABSENT
						 : HEADER_DETECT;
	bool has_title = skip_titles(&detector, header);
	if (!detector.count)
		return true;
	if (detector.is_too_wide)
		return refuse_width(err);

	detector.width = MAX(detector.width, detector.count);
	struct evidence *evidence = ARENA_ARRAY(sample->scratch, struct evidence, detector.width);
	for (struct detector below = look_ahead(&detector); next_row(&below);)
		observe_row(&below, evidence);
	bool has_header = header ? header == HEADER_PRESENT : is_header(&detector, evidence);
	sample->splitter.next = detector.start;
	if (has_title && !has_header)
		return refuse_start(err);
	text->has_spaces = has_header && has_spaces(&detector);
	text->first_row = has_header ? detector.splitter.next : detector.start;
	if (!has_header)
		observe_row(&detector, evidence);
	if (!name_columns(&detector, has_header, evidence, arena, columns, err))
		return false;
	text->spellings = ARENA_ARRAY(arena, struct spelling, columns->count);
	settle_spellings(text, evidence, columns->count);
	return true;
}

/* The first that stands outside quotes in the header; a comma if there is one column. */
static char exact_delimiter(const struct splitter *splitter)
{
	bool is_quoted = false;
	for (size_t i = splitter->next; i < splitter->size; i++) {
		char c = splitter->text[i];
		is_quoted ^= c == '"';
		if (!is_quoted && c == '\n')
			break;
		if (!is_quoted && c && strchr(EXACT_DELIMITERS, c))
			return c;
	}
	return ',';
}

bool csv_read_header(struct text_sample *sample, struct arena *arena, struct text_file *text,
		     struct file_columns *columns, struct error *err)
{
	struct splitter splitter = sample->splitter;
	struct span *fields = arena_alloc(sample->scratch, TEXT_MAX_COLUMNS * sizeof(*fields));
	text->syntax = splitter.syntax = (struct syntax){ exact_delimiter(&splitter), true };
	size_t width = split_row(&splitter, fields, TEXT_MAX_COLUMNS);
	if (width > TEXT_MAX_COLUMNS)
		return refuse_width(err);
	text->first_row = splitter.next;
	text->spellings = ARENA_ARRAY(arena, struct spelling, width);
	for (size_t i = 0; i < width; i++) {
		size_t length = fields[i].end - fields[i].start;
		const char *name = field_unquote(arena, splitter.text + fields[i].start, &length);
		if (!utf8_is_valid(name, length))
			return text_refuse_encoding(err);
		LIST_PUSH(arena, columns,
			  (struct file_column){ arena_strndup(arena, name, length),
						type_of(TYPE_UNKNOWN) });
		text->spellings[i].point = '.';
	}
	while (split_row(&splitter, fields, width))
		sample->rows++;
	return true;
}
