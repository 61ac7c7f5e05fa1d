/* engine/keys.c: computes and hashes keys. */
#include "engine/keys.h"

#include "expr/key.h"

struct type key_type(struct type type)
{
	return type_compares_plainly(type) ? type : type_of(TYPE_BYTEA);
}

bool keys_convert(struct arena *scratch, const struct batch *values, struct batch *keys,
		  struct error *err)
{
	struct vector *columns = arena_alloc(scratch, sizeof(*columns) * values->width);
	for (int i = 0; i < values->width; i++)
		if (!key_vector(scratch, &values->columns[i], values->count, &columns[i], err))
			return false;
	*keys = (struct batch){ columns, values->width, values->count };
	return true;
}

bool keys_evaluate(struct evaluator *evaluator, int count, struct arena *scratch,
		   const struct batch *batch, struct batch *keys, struct error *err)
{
	struct batch values = { arena_alloc(scratch, sizeof(struct vector) * count), count,
				batch->count };
	return (!count || evaluator_run(evaluator, scratch, batch, values.columns, err)) &&
	       keys_convert(scratch, &values, keys, err);
}

void keys_hash(const struct batch *keys, uint64_t *hashes)
{
	if (!keys->width)
		memset(hashes, 0, sizeof(*hashes) * keys->count);
	for (int i = 0; i < keys->width; i++)
		vector_hash(&keys->columns[i], keys->count, i > 0, hashes);
}
