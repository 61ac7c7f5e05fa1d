/*
 * storage/lzo.c: expands LZO1X, whose library is under the GPL.  Each instruction copies from
 * earlier output and then up to three literal bytes, or is a longer run of literals.
 */
#include "storage/compression.h"

#define FAR_DISTANCE 16384 /* exactly this marks the end */
#define LONG_RUN 4

struct lzo {
	struct bytes input;
	bool overrun;
};

struct instruction {
	size_t length; /* of the copy */
	size_t distance;
	size_t literals;
};

static size_t next_byte(struct lzo *lzo)
{
	const uint8_t *byte = bytes_take(&lzo->input, 1);
	lzo->overrun |= !byte;
	return byte ? *byte : 1;
}

/* If the bits under the mask are zero, the length goes on in the next bytes. */
static size_t read_length(struct lzo *lzo, size_t code, size_t mask)
{
	if (code & mask)
		return code & mask;
	size_t length = mask, byte;
	while (!(byte = next_byte(lzo)))
		length += 255;
	return length + byte;
}

/* The lowest codes depend on how many literals came last. */
static struct instruction read_instruction(struct lzo *lzo, size_t literals)
{
	size_t code = next_byte(lzo);
	if (code >= 64)
		return (struct instruction){ (code >> 5) + 1,
					     (next_byte(lzo) << 3) + (code >> 2 & 7) + 1,
					     code & 3 };
	if (code >= 16) {
		size_t length = read_length(lzo, code, code >= 32 ? 31 : 7) + 2;
		size_t word = next_byte(lzo);
		word |= next_byte(lzo) << 8;
		size_t base = code >= 32 ? 1 : FAR_DISTANCE + ((code & 8) << 11);
		bool is_end = base == FAR_DISTANCE && word >> 2 == 0;
		return is_end ? (struct instruction){ 0 }
			      : (struct instruction){ length, base + (word >> 2), word & 3 };
	}
	if (!literals)
		return (struct instruction){ .literals = read_length(lzo, code, 15) + 3 };
	bool far = literals >= LONG_RUN;
	return (struct instruction){ 2 + far,
				     (next_byte(lzo) << 2) + (code >> 2) + (far ? 2049 : 1),
				     code & 3 };
}

bool expand_lzo(struct bytes input, uint8_t *out, size_t *size)
{
	struct lzo lzo = { input };
	struct instruction step = input.size && *input.data > 17
					  ? (struct instruction){ .literals = next_byte(&lzo) - 17 }
					  : read_instruction(&lzo, 0);
	size_t done = 0;
	for (; step.length || step.literals; step = read_instruction(&lzo, step.literals)) {
		const uint8_t *literals = bytes_take(&lzo.input, step.literals);
		if (lzo.overrun || !literals || step.distance > done ||
		    step.length + step.literals > *size - done)
			return false;
		for (size_t end = done + step.length; done < end; done++)
			out[done] = out[done - step.distance];
		memcpy(out + done, literals, step.literals);
		done += step.literals;
	}
	*size = done;
	return !lzo.overrun;
}
