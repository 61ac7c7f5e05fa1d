/*
 * expr/string/regex.c: compiles and runs patterns.  PCRE2 stops at the first match that its
 * backtracking finds, where PostgreSQL takes the longest or the shortest.  For patterns on which
 * these can differ, PCRE2's automaton finds the right end, and backtracking is held to that.
 * The seams between groups are then moved, from left to right, as far as each group prefers.
 */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

#include "expr/memo.h"
#include "expr/string/regex_syntax.h"

#define MATCH_LIMIT 10000000
#define UNWATCHED_BITS 32 /* a search that may read more bytes than this counts is watched */
/* In a shorter subject, trying a gap again costs less than watching. */
#define BYTES_BEFORE_GAPS 256
#define SEAM_MATCH_LIMIT 100000
#define STEPS_BEFORE_JIT 100000
#define BYTES_BEFORE_JIT 8192
#define HEAP_LIMIT_KIB (64 * 1024)
#define USES_BEFORE_JIT 16 /* so that a pattern for one row is not compiled to machine code */
#define EXACT_FLAGS (PCRE2_ANCHORED | PCRE2_NO_AUTO_POSSESS)
#define AUTOMATON_WORKSPACE 8192
#define AUTOMATON_SEARCH_LIMIT 4096 /* bytes of subject; the search takes quadratic time */

struct program {
	pcre2_code *code;
	size_t uses;
	bool jitted;
};

struct regex {
	struct arena *arena;
	struct regex_options options; /* as they were given */
	const char *source;	      /* in PCRE2's syntax */
	uint32_t flags;
	int group_count;
	enum regex_preference preference;
	bool first_is_preferred;
	bool has_back_reference; /* so it does not fit the automaton */
	bool looks_ahead;
	bool is_anchored;
	struct interrupt *interrupt;
	struct program plain;
	struct program watched; /* made on first use */
	struct program tester;	/* likewise; it only tells whether there is a match */
	int gap_count;
	/* In this search: the earliest place at which each gap was tried, then each run's last. */
	size_t tried[2 * REGEX_MAX_NUMBERED];
	size_t line_ends[REGEX_MAX_NUMBERED]; /* with `gaps_stop`: of the line in `tried` */
	bool gaps_stop;
	pcre2_match_data *match;
	pcre2_match_context *context;
	uint32_t step_limit;
	const size_t *offsets; /* of the groups in the last match */
	const char *subject;

	/* Made on first use: the pattern, anchored, with a callout at each seam and at its end. */
	const char *exact_source;
	struct program exact;
	struct program exact_watched;
	pcre2_match_data *extent;
	int *workspace;
	size_t wanted_end; /* SIZE_MAX for any */
	struct regex_seam seams[REGEX_MAX_SEAMS];
	int seam_count;
	int moving; /* the seam that must move, while those before stay; or -1 */
	size_t places[REGEX_MAX_SEAMS];	 /* of the seams in the subject, in the last match */
	size_t reached[REGEX_MAX_SEAMS]; /* the same in the attempt under way */
};

static void release_regex(void *resource)
{
	struct regex *regex = resource;
	pcre2_code_free(regex->plain.code);
	pcre2_code_free(regex->watched.code);
	pcre2_code_free(regex->tester.code);
	pcre2_code_free(regex->exact.code);
	pcre2_code_free(regex->exact_watched.code);
	pcre2_match_data_free(regex->match);
	pcre2_match_data_free(regex->extent);
	pcre2_match_context_free(regex->context);
}

static bool is_interrupted(const struct regex *regex)
{
	return regex->interrupt && regex->interrupt->raised;
}

/* For a gap that stops at a newline, only the tries in the latest line count. */
static bool is_spent_in_line(size_t *tried, size_t *line_end, const pcre2_callout_block *block)
{
	size_t place = block->current_position, before = *tried;
	if (place >= before && place <= *line_end)
		return true;
	size_t end = place < before ? MIN(before, block->subject_length) : block->subject_length;
	PCRE2_SPTR newline = memchr(block->subject + place, '\n', end - place);
	if (newline || end != before)
		*line_end = newline ? (size_t)(newline - block->subject) : end;
	*tried = place;
	return false;
}

/* True at a gap or run after which the rest is known to fail. */
static bool is_spent(struct regex *regex, const pcre2_callout_block *block)
{
	size_t place = block->current_position;
	if (block->callout_number == REGEX_SLOW_PIECE || regex->has_back_reference)
		return false;
	size_t number = block->callout_number - REGEX_FIRST_GAP;
	size_t *tried = &regex->tried[number], before = *tried;
	if (block->callout_number < REGEX_FIRST_RUN) {
		if (regex->gaps_stop)
			return is_spent_in_line(tried, &regex->line_ends[number], block);
		*tried = MIN(place, before);
		return place >= before;
	}
	*tried = place;
	return before < place && place - before == utf8_width((char)block->subject[before]);
}

static void forget_tries(struct regex *regex)
{
	memset(regex->tried, 0xff, sizeof(regex->tried));
}

/* Nonzero makes PCRE2 backtrack.  Callout 0 is the end; then come the seams, and the notes. */
static int check_place(pcre2_callout_block *block, void *data)
{
	struct regex *regex = data;
	size_t place = block->current_position;
	int seam = (int)block->callout_number - 1;
	if (is_interrupted(regex))
		return PCRE2_ERROR_CALLOUT;
	if (block->callout_number >= REGEX_FIRST_GAP)
		return is_spent(regex, block);
	if (regex->wanted_end == SIZE_MAX)
		return 0;
	if (seam < 0)
		return place != regex->wanted_end;
	regex->reached[seam] = place;
	if (seam != regex->moving)
		return seam < regex->moving && place != regex->places[seam];
	return regex->seams[seam].preference == PREFER_LONGEST ? place <= regex->places[seam]
							       : place >= regex->places[seam];
}

static bool library_failed(int code, const char *sqlstate, const char *what, struct error *err)
{
	char message[128];
	pcre2_get_error_message(code, (PCRE2_UCHAR *)message, sizeof(message));
	return error_set(err, sqlstate, "regular expression %s: %s", what, message);
}

static bool match_failed(const struct regex *regex, int code, struct error *err)
{
	if (!interrupt_check(regex->interrupt, err))
		return false;
	library_failed(code, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "failed", err);
	return error_hint(err, "Rewrite the pattern so that it cannot match a text in many ways.");
}

static pcre2_code *compile_source(const char *source, uint32_t flags, int *failure)
{
	size_t offset;
	return pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, flags, failure, &offset,
			     NULL);
}

static bool translate(struct regex *regex, struct span pattern, struct error *err)
{
	struct regex_translator t = { arena_strndup(regex->arena, pattern.data, pattern.length),
				      regex->options, .err = err };
	bool ok = regex_translate(&t, &regex->preference);
	regex->source = buffer_finish(&t.out, regex->arena);
	regex->flags = PCRE2_UTF | PCRE2_UCP | PCRE2_DOTALL | PCRE2_NO_UTF_CHECK;
	/* PCRE2 10.42 would take (?=a)b?a to need two letters a, and not try a text with one. */
	regex->flags |= t.has_lookahead ? PCRE2_NO_START_OPTIMIZE : 0;
	regex->group_count = t.group_count;
	regex->seam_count = t.group_count ? t.seam_count : 0;
	memcpy(regex->seams, t.seams, sizeof(t.seams));
	regex->has_back_reference = t.has_back_reference;
	regex->looks_ahead = t.looks_ahead;
	regex->gaps_stop = t.options.newline_stops;
	regex->gap_count = t.has_back_reference ? 0 : t.gap_count;
	/* Repeats of single characters that all lean one way reach the extreme end first. */
	regex->first_is_preferred = !t.has_choices && __builtin_popcount(t.preferences) < 2;
	return ok;
}

static void limit_steps(struct regex *regex, uint32_t limit)
{
	regex->step_limit = limit;
	pcre2_set_match_limit(regex->context, limit);
}

struct regex *regex_compile(struct arena *arena, struct span pattern, struct regex_options options,
			    struct error *err)
{
	struct regex *regex = ARENA_NEW(arena, struct regex);
	*regex = (struct regex){ arena, options };
	if (!translate(regex, pattern, err))
		return NULL;
	arena_defer(arena, release_regex, regex);
	int failure = PCRE2_ERROR_NOMEMORY;
	regex->match = pcre2_match_data_create((uint32_t)regex->group_count + 1, NULL);
	regex->extent = pcre2_match_data_create(1, NULL);
	regex->context = pcre2_match_context_create(NULL);
	if (regex->match && regex->extent && regex->context)
		regex->plain.code = compile_source(regex->source, regex->flags, &failure);
	if (!regex->plain.code) {
		library_failed(failure, SQLSTATE_FEATURE_NOT_SUPPORTED, "is not supported", err);
		return NULL;
	}
	uint32_t all_options;
	pcre2_pattern_info(regex->plain.code, PCRE2_INFO_ALLOPTIONS, &all_options);
	regex->is_anchored = all_options & PCRE2_ANCHORED;
	limit_steps(regex, MATCH_LIMIT);
	pcre2_set_heap_limit(regex->context, HEAP_LIMIT_KIB);
	pcre2_set_callout(regex->context, check_place, regex);
	regex->offsets = pcre2_get_ovector_pointer(regex->match);
	return regex;
}

struct regex *regex_of(struct call *call, const struct text *pattern, struct regex_options options,
		       struct error *err)
{
	struct text_memo *memo = text_memo_of(call, pattern);
	const struct regex *known = memo->meaning;
	if (known && memcmp(&known->options, &options, sizeof(options)) != 0) {
		memo->meaning = NULL;
		memo = text_memo_of(call, pattern);
	}
	if (!memo->meaning)
		memo->meaning = regex_compile(&memo->arena, span_of(pattern), options, err);
	struct regex *regex = (struct regex *)memo->meaning;
	if (regex)
		regex_watch(regex, call->env->interrupt);
	return regex;
}

void regex_watch(struct regex *regex, struct interrupt *interrupt)
{
	regex->interrupt = interrupt;
}

int regex_group_count(const struct regex *regex)
{
	return regex->group_count;
}

static int interpret(struct regex *regex, const struct program *program, struct span subject,
		     size_t from, uint32_t most_steps)
{
	forget_tries(regex);
	pcre2_set_match_limit(regex->context, MIN(most_steps, regex->step_limit));
	int outcome = pcre2_match(program->code, (PCRE2_SPTR)subject.data, subject.length, from,
				  PCRE2_NO_UTF_CHECK | PCRE2_NO_JIT, regex->match, regex->context);
	pcre2_set_match_limit(regex->context, regex->step_limit);
	return outcome;
}

/* A pattern is compiled to machine code for frequent use, a long subject or many steps. */
static inline int backtrack(struct regex *regex, struct program *program, struct span subject,
			    size_t from)
{
	if (UNLIKELY(++program->uses < USES_BEFORE_JIT)) {
		int quick = subject.length > BYTES_BEFORE_JIT
				    ? PCRE2_ERROR_MATCHLIMIT
				    : interpret(regex, program, subject, from, STEPS_BEFORE_JIT);
		if (quick != PCRE2_ERROR_MATCHLIMIT)
			return quick;
		program->uses = USES_BEFORE_JIT;
	}
	if (UNLIKELY(program->uses == USES_BEFORE_JIT))
		program->jitted = !pcre2_jit_compile(program->code, PCRE2_JIT_COMPLETE);
	int outcome = PCRE2_ERROR_JIT_STACKLIMIT;
	forget_tries(regex);
	if (program->jitted)
		outcome = pcre2_jit_match(program->code, (PCRE2_SPTR)subject.data, subject.length,
					  from, 0, regex->match, regex->context);
	if (outcome != PCRE2_ERROR_JIT_STACKLIMIT)
		return outcome;
	return interpret(regex, program, subject, from, MATCH_LIMIT);
}

/* With a callout for each note, so that it can be interrupted.  The tester's gaps are lazy. */
static pcre2_code *compile_watched(const char *rest, uint32_t flags, bool tester)
{
	struct buffer source = { 0 };
	for (const char *note; (note = strstr(rest, REGEX_NOTE));) {
		char *after;
		long number = strtol(note + strlen(REGEX_NOTE), &after, 10);
		buffer_printf(&source, "%.*s(?C%ld)", (int)(note - rest), rest, number);
		rest = after + 1;
		if (tester && number < REGEX_FIRST_RUN) {
			int length = (int)strcspn(rest, "*") + 1;
			buffer_printf(&source, "%.*s?", length, rest);
			rest += length + (rest[length] == '?');
		}
	}
	buffer_puts(&source, rest);
	int failure;
	pcre2_code *code =
		source.failed ? NULL : compile_source(buffer_string(&source), flags, &failure);
	buffer_release(&source);
	return code;
}

static int search_watched(struct regex *regex, struct program *program, struct span subject,
			  size_t from)
{
	if (!program->uses) {
		program->code =
			compile_watched(regex->source, regex->flags, program == &regex->tester);
		program->uses++;
	}
	return backtrack(regex, program->code ? program : &regex->plain, subject, from);
}

/*
 * After a greedy gap, the next is tried from ever earlier places, which takes quadratic time to
 * fail.  After a lazy one it is tried once, so the tester goes first.
 */
static int search_long(struct regex *regex, struct span subject, size_t from, bool only_test)
{
	if (regex->gap_count > 1) {
		int outcome = search_watched(regex, &regex->tester, subject, from);
		if (outcome == PCRE2_ERROR_NOMATCH || (outcome >= 0 && only_test))
			return outcome;
	}
	return search_watched(regex, &regex->watched, subject, from);
}

/*
 * PCRE2 counts steps anew at each place where a match may begin, and one step may pass over all
 * of the subject.  So the quick way gets the fewer steps, the longer that is.
 */
static inline int search(struct regex *regex, struct span subject, size_t from, bool only_test)
{
	int bits = (64 - __builtin_clzll((subject.length - from) | 0xff)) *
		   (regex->is_anchored ? 1 : 2);
	if (UNLIKELY(bits >= UNWATCHED_BITS || is_interrupted(regex) ||
		     (regex->gap_count && subject.length - from > BYTES_BEFORE_GAPS)))
		return search_long(regex, subject, from, only_test);
	uint32_t steps = MIN(1U << (UNWATCHED_BITS - bits), MATCH_LIMIT);
	limit_steps(regex, steps);
	int outcome = backtrack(regex, &regex->plain, subject, from);
	limit_steps(regex, MATCH_LIMIT);
	return outcome == PCRE2_ERROR_MATCHLIMIT && steps < MATCH_LIMIT
		       ? search_long(regex, subject, from, only_test)
		       : outcome;
}

static bool prepare_exact(struct regex *regex)
{
	if (regex->exact.code)
		return true;
	struct buffer source = { 0 };
	size_t copied = 0;
	buffer_puts(&source, "(?:");
	for (int i = 0; i < regex->seam_count; copied = regex->seams[i++].offset) {
		buffer_append(&source, regex->source + copied, regex->seams[i].offset - copied);
		buffer_printf(&source, "(?C%d)", i + 1);
	}
	buffer_printf(&source, "%s)(?C0)", regex->source + copied);
	int failure;
	if (!source.failed) {
		regex->exact_source = arena_strdup(regex->arena, buffer_string(&source));
		regex->exact.code =
			compile_source(regex->exact_source, regex->flags | EXACT_FLAGS, &failure);
	}
	buffer_release(&source);
	regex->workspace = arena_alloc(regex->arena, AUTOMATON_WORKSPACE * sizeof(int));
	return regex->exact.code;
}

/* Tries each place from `from` on. */
static int run_automaton(struct regex *regex, struct span subject, size_t from, bool shortest)
{
	int outcome = prepare_exact(regex) ? PCRE2_ERROR_NOMATCH : PCRE2_ERROR_NOMEMORY;
	regex->wanted_end = SIZE_MAX;
	for (; outcome == PCRE2_ERROR_NOMATCH && from <= subject.length; from++)
		if (is_interrupted(regex))
			outcome = PCRE2_ERROR_CALLOUT;
		else if (from == subject.length || !utf8_continues(subject.data[from]))
			outcome = pcre2_dfa_match(
				regex->exact.code, (PCRE2_SPTR)subject.data, subject.length, from,
				PCRE2_NO_UTF_CHECK | (shortest ? PCRE2_DFA_SHORTEST : 0),
				regex->extent, regex->context, regex->workspace,
				AUTOMATON_WORKSPACE);
	return outcome;
}

/* Where backtracking gives up on a short subject, the automaton can still answer. */
static bool needs_automaton(const struct regex *regex, struct span subject, int outcome)
{
	return UNLIKELY(outcome == PCRE2_ERROR_MATCHLIMIT) && !regex->has_back_reference &&
	       subject.length <= AUTOMATON_SEARCH_LIMIT;
}

static bool conclude(const struct regex *regex, int outcome, bool *found, struct error *err)
{
	*found = outcome >= 0;
	return outcome >= PCRE2_ERROR_NOMATCH || match_failed(regex, outcome, err);
}

bool regex_test(struct regex *regex, struct span subject, bool *found, struct error *err)
{
	int outcome = search(regex, subject, 0, true);
	if (needs_automaton(regex, subject, outcome))
		outcome = run_automaton(regex, subject, 0, true);
	return conclude(regex, outcome, found, err);
}

/* Matches just the bytes from `start` to `end`.  A failure leaves the last match as it was. */
static int match_between(struct regex *regex, struct program *program, struct span subject,
			 size_t start, size_t end, int moving)
{
	regex->wanted_end = end;
	regex->moving = moving;
	if (!regex->looks_ahead)
		subject.length = end;
	int outcome = backtrack(regex, program, subject, start);
	if (outcome >= 0)
		memcpy(regex->places, regex->reached, sizeof(regex->places));
	return outcome;
}

/* A match that takes many steps is begun again, and watched, so that no gap is tried twice. */
static int settle_groups(struct regex *regex, struct span subject, size_t start, size_t end)
{
	if (!prepare_exact(regex))
		return PCRE2_ERROR_NOMEMORY;
	struct program *program = &regex->exact;
	limit_steps(regex, SEAM_MATCH_LIMIT);
	int outcome = match_between(regex, program, subject, start, end, -1);
	if (outcome == PCRE2_ERROR_MATCHLIMIT) {
		struct program *watched = &regex->exact_watched;
		if (!watched->code)
			watched->code = compile_watched(regex->exact_source,
							regex->flags | EXACT_FLAGS, false);
		program = watched->code ? watched : program;
		limit_steps(regex, MATCH_LIMIT);
		outcome = match_between(regex, program, subject, start, end, -1);
		limit_steps(regex, SEAM_MATCH_LIMIT);
	}
	for (int seam = 0; outcome >= 0 && seam < regex->seam_count;)
		seam += !regex->seams[seam].preference ||
			match_between(regex, program, subject, start, end, seam) < 0;
	limit_steps(regex, MATCH_LIMIT);
	return outcome;
}

/* `matched`: backtracking has found a match, which begins at the right place. */
static int find_preferred(struct regex *regex, struct span subject, size_t from, bool matched)
{
	bool shortest = regex->preference == PREFER_SHORTEST;
	const size_t *extent = regex->offsets;
	if (!matched || (!regex->has_back_reference && (shortest || extent[1] < subject.length))) {
		int outcome = run_automaton(regex, subject, matched ? extent[0] : from, shortest);
		if (outcome < 0)
			return outcome;
		extent = pcre2_get_ovector_pointer(regex->extent);
	}
	if (matched && extent[1] == regex->offsets[1] && !regex->seam_count)
		return 0;
	return settle_groups(regex, subject, extent[0], extent[1]);
}

bool regex_find(struct regex *regex, struct span subject, size_t from, bool *found,
		struct error *err)
{
	regex->subject = subject.data;
	int outcome = search(regex, subject, from, false);
	if (outcome >= 0 ? !regex->first_is_preferred : needs_automaton(regex, subject, outcome))
		outcome = find_preferred(regex, subject, from, outcome >= 0);
	return conclude(regex, outcome, found, err);
}

struct span regex_group(const struct regex *regex, int64_t group)
{
	if (group > regex->group_count || regex->offsets[2 * group] == PCRE2_UNSET)
		return (struct span){ 0 };
	const size_t *offsets = regex->offsets + 2 * group;
	return span_between(regex->subject + offsets[0], regex->subject + offsets[1]);
}
