/* gateway/session/portal_encode.c: a portal's rows and tag in the form that its client wants. */
#include "expr/json/to_json.h"
#include "gateway/session/command.h"

/* Fewer values than this are encoded sooner than they are handed to a worker and back. */
#define PARALLEL_ENCODING_VALUES 40000

static bool encode_column(const struct portal *portal, struct arena *arena,
			  const struct batch *batch, int column, struct vector *out,
			  struct error *err)
{
	const struct vector *values = &batch->columns[column];
	if (portal->json)
		return json_encode_vector(arena, &portal->env, values, batch->count, out, err);
	return codec_encode_vector(arena, &portal->env, values, batch->count,
				   portal_is_binary(portal, column), out, err);
}

bool portal_encode_batch(void *context, struct arena *arena, struct batch *batch, struct error *err)
{
	const struct portal *portal = context;
	int width = portal->shape.columns.count;
	struct vector *columns = arena_alloc(arena, (size_t)width * sizeof(*columns));
	for (int i = 0; i < width; i++)
		if (!encode_column(portal, arena, batch, i, &columns[i], err))
			return false;
	*batch = (struct batch){ columns, width, batch->count };
	return true;
}

void portal_encode_early(struct portal *portal)
{
	if (portal->state == PORTAL_READY && portal->command->run == portal_stream &&
	    !portal->hold && !portal->scroll &&
	    portal->query->program.root->rows * portal->shape.columns.count >
		    PARALLEL_ENCODING_VALUES)
		portal->encoded = true;
}

bool portal_encode(const struct portal *portal, struct arena *arena, const struct batch *batch,
		   struct batch *out, struct error *err)
{
	*out = *batch;
	return portal->encoded || !batch->count ||
	       portal_encode_batch((void *)portal, arena, out, err);
}

void portal_put_tag(const struct portal *portal, uint64_t rows, struct buffer *out)
{
	buffer_puts(out, portal->tag);
	if (portal->command->counts) {
		buffer_putc(out, ' ');
		buffer_put_int(out, (int64_t)rows);
	}
}
