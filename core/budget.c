/* core/budget.c: charges memory to a chain of budgets. */
#include "core/budget.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/memory.h"
#include "core/paging.h"

#define HUGE_BLOCK ((size_t)4 << 20)
/* A holder may keep this part of the soft limit, up to a bound, however much others hold. */
#define ASSURED_FRACTION 8
#define MOST_ASSURED ((size_t)16 << 20)

void budget_init(struct budget *budget, struct budget *parent, size_t limit)
{
	*budget = (struct budget){ .parent = parent, .limit = limit, .soft_limit = limit / 2 };
}

/* Returns the first budget of the chain that is now past its limit, if any. */
static const struct budget *add(struct budget *budget, size_t size)
{
	const struct budget *over = NULL;
	for (; budget; budget = budget->parent) {
		size_t used = atomic_fetch_add(&budget->used, size) + size;
		if (budget->limit && used > budget->limit)
			over = over ? over : budget;
		else if (used > budget->peak)
			budget->peak = used;
		if (!budget->parent)
			memory_note_growth(budget);
	}
	return over;
}

static bool refuse(const struct budget *budget, const struct budget *over, struct error *err)
{
	if (!over)
		return error_set(err, SQLSTATE_OUT_OF_MEMORY, "out of memory");
	if (budget->spill)
		budget = budget->parent;
	bool is_servers = over != budget && !over->parent;
	error_set(err, SQLSTATE_OUT_OF_MEMORY, "out of memory: the %slimit of %zu MiB was reached",
		  is_servers ? "server's " : "", over->limit >> 20);
	if (budget->disk_refused)
		return error_hint(err, "No more could be spilled to disk: check spill.folder and "
				       "spill.max-size, or raise the memory limit.");
	return error_hint(err, is_servers
				       ? "Try again when fewer statements run, or raise max-memory."
				       : "Filter or aggregate earlier, or raise memory_limit "
					 "(at most to query.max-memory).");
}

bool budget_reserve(struct budget *budget, size_t size, struct error *err)
{
	const struct budget *over = add(budget, size);
	if (!over)
		return true;
	budget_refund(budget, size);
	return refuse(budget, over, err);
}

void budget_exhaust(struct budget *budget)
{
	if (budget && budget->spill)
		budget = budget->parent;
	if (budget)
		budget->exhausted = true;
}

void budget_charge(struct budget *budget, size_t size)
{
	if (add(budget, size))
		budget_exhaust(budget);
}

void budget_refund(struct budget *budget, size_t size)
{
	for (; budget; budget = budget->parent)
		atomic_fetch_sub(&budget->used, size);
}

bool budget_check(const struct budget *budget, struct error *err)
{
	if (budget && budget->spill)
		budget = budget->parent;
	if (!budget || LIKELY(!budget->exhausted))
		return true;
	const struct budget *fullest = NULL;
	for (const struct budget *each = budget; each; each = each->parent)
		if (each->limit &&
		    (!fullest || (double)each->used / (double)each->limit >
					 (double)fullest->used / (double)fullest->limit))
			fullest = each;
	return refuse(budget, fullest, err);
}

size_t budget_soft_limit(const struct budget *budget)
{
	size_t least = SIZE_MAX;
	for (; budget; budget = budget->parent)
		if (budget->soft_limit)
			least = MIN(least, budget->soft_limit);
	return least;
}

/* That shrinks to nothing as the limit itself comes near, so that all spill before any fails. */
static size_t assured_bytes(const struct budget *budget)
{
	size_t assured = MIN(budget->soft_limit / ASSURED_FRACTION, MOST_ASSURED);
	size_t used = budget->used;
	if (!budget->limit)
		return assured;
	return MIN(assured, (budget->limit - MIN(used, budget->limit)) / ASSURED_FRACTION);
}

bool budget_wants_spill(const struct budget *budget, size_t held, size_t more)
{
	for (; budget; budget = budget->parent)
		if (budget->soft_limit && budget->used + more > budget->soft_limit &&
		    held > assured_bytes(budget))
			return true;
	return false;
}

/* Huge pages spare a big block most of its page faults, and its readers most TLB misses. */
static void ask_for_huge_pages(char *block)
{
	size_t before = (uintptr_t)block % (size_t)getpagesize();
	madvise(block - before, before + malloc_usable_size(block), MADV_HUGEPAGE);
}

void *budget_alloc(struct budget *budget, size_t size, struct error *err)
{
	return budget_realloc(budget, NULL, 0, size, err);
}

static void *resize_on_heap(struct budget *budget, void *block, size_t old_size, size_t size,
			    struct error *err)
{
	size_t growth = size > old_size ? size - old_size : 0;
	if (!budget_reserve(budget, growth, err))
		return NULL;
	void *moved = realloc(block, MAX(size, 1));
	if (!moved && (growth || !block)) {
		budget_refund(budget, growth);
		refuse(budget, NULL, err);
		return NULL;
	}
	if (moved && size >= HUGE_BLOCK)
		ask_for_huge_pages(moved);
	budget_refund(budget, old_size + growth - size);
	return moved ? moved : block;
}

void *budget_realloc(struct budget *budget, void *block, size_t old_size, size_t size,
		     struct error *err)
{
	bool was_paged = paging_owns(budget, block);
	if (was_paged && size <= old_size)
		return block;
	void *moved = size > old_size ? paging_alloc(budget, size) : NULL;
	if (!moved && !was_paged)
		return resize_on_heap(budget, block, old_size, size, err);
	if (!moved && !(moved = resize_on_heap(budget, NULL, 0, size, err)))
		return NULL;
	if (block)
		memcpy(moved, block, old_size);
	budget_free(budget, block, old_size);
	return moved;
}

void budget_free(struct budget *budget, void *block, size_t size)
{
	if (!block || paging_free(budget, block))
		return;
	free(block);
	budget_refund(budget, size);
}
