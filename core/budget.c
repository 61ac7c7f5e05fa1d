/* core/budget.c: charges memory to a chain of budgets. */
#include "core/budget.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_BLOCK ((size_t)4 << 20)

void budget_init(struct budget *budget, struct budget *parent, size_t limit)
{
	*budget = (struct budget){ .parent = parent, .limit = limit };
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
	}
	return over;
}

static bool refuse(const struct budget *over, struct error *err)
{
	if (!over)
		return error_set(err, SQLSTATE_OUT_OF_MEMORY, "out of memory");
	error_set(err, SQLSTATE_OUT_OF_MEMORY, "out of memory: the limit of %zu MiB was reached",
		  over->limit >> 20);
	return error_hint(err, "Filter or aggregate earlier, or raise the memory limit.");
}

bool budget_reserve(struct budget *budget, size_t size, struct error *err)
{
	const struct budget *over = add(budget, size);
	if (!over)
		return true;
	budget_refund(budget, size);
	return refuse(over, err);
}

void budget_charge(struct budget *budget, size_t size)
{
	if (add(budget, size))
		budget->exhausted = true;
}

void budget_refund(struct budget *budget, size_t size)
{
	for (; budget; budget = budget->parent)
		atomic_fetch_sub(&budget->used, size);
}

bool budget_check(const struct budget *budget, struct error *err)
{
	if (!budget || LIKELY(!budget->exhausted))
		return true;
	while (budget && !budget->limit)
		budget = budget->parent;
	return refuse(budget, err);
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

void *budget_realloc(struct budget *budget, void *block, size_t old_size, size_t size,
		     struct error *err)
{
	size_t growth = size > old_size ? size - old_size : 0;
	if (!budget_reserve(budget, growth, err))
		return NULL;
	void *moved = realloc(block, MAX(size, 1));
	if (!moved) {
		budget_refund(budget, growth);
		refuse(NULL, err);
		return NULL;
	}
	if (size >= HUGE_BLOCK)
		ask_for_huge_pages(moved);
	budget_refund(budget, old_size + growth - size);
	return moved;
}

void budget_free(struct budget *budget, void *block, size_t size)
{
	if (!block)
		return;
	free(block);
	budget_refund(budget, size);
}
