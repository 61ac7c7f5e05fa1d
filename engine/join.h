/*
 * engine/join.h: the hash join.  The right side is kept in columns, and indexed by its keys.  An
 * index only offers candidates, as chains of rows; the probe then tests each pair.  A join without
 * keys is the case of one chain that holds every row.
 */
#ifndef ENGINE_JOIN_H
#define ENGINE_JOIN_H

#include "engine/compile.h"
#include "engine/key_range.h"
#include "engine/keys.h"
#include "engine/tape.h"

/* Chains name a row by its number plus one, and end in 0. */
struct join_index {
	int key_count;	/* it is on this many of the first keys */
	bool only_null; /* it holds only rows with a NULL among the other keys */
	bool is_exact;	/* a candidate's keys need no test */
	bool is_whole;	/* it has one chain, of all rows */
	size_t chain_count;
	size_t linked_count; /* the rows in them */
	uint32_t *next;	     /* by row; NULL if no chain needs it */
	size_t size;	     /* of whichever of the next two it has */
	uint32_t *heads;     /* by the keys' place in `ranges`; the last is for all outside them */
	struct key_range *ranges;
	uint64_t *slots; /* 32 bits of hash and a chain; a slot's place follows from those bits */
	int shift;
	size_t part_size; /* each part of the places is filled by one thread */
	uint32_t *codes;  /* while it is built: each row's place or hash */
};

/*
 * A mark join whose test is one or more equalities treats them as further keys.  That finds the
 * true marks; the other two indexes find the NULL ones.
 */
enum { INDEX_MATCHES, INDEX_NULL_ROWS, INDEX_ALL_ROWS, INDEX_COUNT };

/* Each chain's rows in the order of an operand that a condition compares with one of the left. */
struct join_range {
	struct expr_list left; /* what limits the starts, if anything does, and then the ends */
	struct expr_list right;
	bool has_starts;
	const uint32_t *rows; /* NULL if they are not sorted; none has a NULL operand */
	struct join_stretch {
		uint32_t first;
		uint32_t end;
	} * stretches;	       /* of `rows`, by chain */
	struct vector starts;  /* beside `rows` */
	struct vector reaches; /* the greatest end of the stretch up to each */
};

struct join_build {
	struct stage stage;
	struct expr_list left_keys;
	struct expr_list right_keys; /* followed by the bounds */
	bool *null_matches;
	struct column_list kept; /* the right columns that are read later */
	int *kept_at;		 /* their places in `rows`, which begins with the keys */
	struct int_list copied;	 /* the places in the input of those that are no key */
	struct type *types;
	int width;

	struct batch_store *rows; /* for an outer join, there is a row of NULLs after `count` */
	size_t count;
	struct join_index indexes[INDEX_COUNT];
	int index_count;
	struct join_range range;

	struct scope *probe_scope; /* NULL if it has no single probe side */
	struct gate keys_published;
	struct arena *key_sets;

	/* For spilling (engine/join_spill.c). */
	struct join_rest *rest; /* NULL if it is paged */
	int cut_keys;		/* partitions go by so many of the first keys; 0 if it is paged */
	struct partitions right;
	struct batch witness; /* a row that every partition gets */
};

/* Where the columns of a batch of pairs come from. */
struct pair_layout {
	struct column_list columns;
	struct int_list left; /* the places in the probe's input of those that come from it */
	int *from;	      /* a place in `left`, or ~place in the build's rows, or PAIR_MARK */
};

#define PAIR_MARK INT32_MAX

struct join_probe {
	struct stage stage;
	struct join_build *build;
	struct pair_layout tested; /* what the conditions and the test read */
	struct pair_layout output;
	uint8_t *matched; /* by right row, for the kinds that need it; made with the first state */
	/* Where only those matter: by place in a chain, a later one past matched rows alone. */
	uint32_t *shortcuts;
	struct partitions left;
};

/* The source of what comes after the probe: right rows, or all rows if the join has spilled. */
struct join_rest {
	struct stage stage;
	struct join_probe *probe;
	atomic_size_t next;
};

/* engine/join_build.c */
struct join_build *join_build_new(struct run *run, const struct plan *plan);
/* The same, with its input. */
struct join_build *compile_join_build(struct run *run, const struct plan *plan, struct error *err);

/* engine/join_index.c: the steps of building an index, as in struct stage_ops. */
#define JOIN_INDEX_STEPS 2
bool join_index_step(struct join_build *build, struct join_index *index, int step, size_t *parts,
		     struct error *err);
bool join_index_part(struct join_build *build, struct join_index *index, int step, size_t part,
		     struct arena *scratch, struct error *err);
/* After the last step: frees what searching does not need. */
void join_index_complete(struct join_build *build, struct join_index *index);
void join_index_release(struct join_build *build, struct join_index *index);
/* Sets the chain of each row of a batch.  `keys` has at least those that the index is on. */
void join_index_find(const struct join_build *build, const struct join_index *index,
		     struct arena *scratch, const struct batch *keys, uint32_t *chains);

/* engine/join_range.c */
void join_range_choose(struct arena *arena, struct join_build *build);
/* Once the index is there. */
bool join_range_sort(struct join_build *build, struct error *err);
/* Replaces each row's chain by its first place in `rows` plus one, and sets where those end. */
void join_range_narrow(const struct join_range *range, struct evaluator *evaluator,
		       struct arena *scratch, const struct batch *left, uint32_t *chains,
		       uint32_t *ends);

/* engine/join_probe.c */
extern const struct stage_ops join_probe_ops;

/* engine/join_spill.c */
bool join_build_wants_spill(const struct join_build *build, const struct batch_store *rows);
/* Moves one worker's rows to the partitions; then, at the end of the input, all that are left. */
bool join_build_spill(struct join_build *build, struct arena *scratch, struct batch_store *rows,
		      struct error *err);
bool join_build_spill_rest(struct join_build *build, struct error *err);
/* Locked, before the probe has any row: gives it and the rest their work in a spilled join. */
void join_turn_to_pieces(struct join_rest *rest);

/* engine/join.c */

struct join_probe *join_probe_new(struct run *run, struct join_build *build, struct stage *next);
/* After the left side is compiled.  The join is paged unless it `may_cut` and has keys for that. */
void join_compile_rest(struct join_probe *probe, bool may_cut);
/* True if the kind needs to know which right rows found a match. */
bool join_marks_right(enum join_kind kind);
/* True if a left row may come out beside a row of NULLs. */
bool join_pads_right(enum join_kind kind);
/* True if all left rows pass or none does, so that the left side should wait to hear which. */
bool join_is_gate(const struct plan_join *join);
/* The columns of both sides that the conditions and the test read. */
struct column_list join_tested_columns(struct arena *arena, const struct plan *plan);
/* `left_rows` never fall.  Without them, all of `left` in order; without `left`, NULLs. */
struct batch join_pairs(const struct join_probe *probe, const struct pair_layout *layout,
			struct arena *scratch, const struct batch *left, const uint32_t *left_rows,
			const uint32_t *right_rows, size_t count);

#endif
