/* storage/parquet/unpack.c: widens packed bits, eight values at a time. */
#include "storage/parquet/encoding.h"

#ifdef __x86_64__
#include <immintrin.h>

/* So that a value lies within four bytes, wherever in the first it starts. */
#define WIDEST_IN_LANE 25

/* Each half of the register is loaded from where its four values start. */
__attribute__((target("avx2"))) static void unpack_avx2(const uint8_t *packed, unsigned width,
							size_t groups, uint32_t *out)
{
	unsigned half = width / 2;
	__m256i bits = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
					  _mm256_set1_epi32((int)width));
	__m256i starts =
		_mm256_sub_epi32(_mm256_srli_epi32(bits, 3),
				 _mm256_set_m128i(_mm_set1_epi32((int)half), _mm_setzero_si128()));
	__m256i bytes = _mm256_add_epi32(_mm256_mullo_epi32(starts, _mm256_set1_epi32(0x01010101)),
					 _mm256_set1_epi32(0x03020100));
	__m256i shifts = bits & _mm256_set1_epi32(7), mask = _mm256_set1_epi32((1 << width) - 1);
	for (; groups; groups--, packed += width, out += PACKED_GROUP) {
		__m256i input =
			_mm256_loadu2_m128i((const void *)(packed + half), (const void *)packed);
		_mm256_storeu_si256((void *)out,
				    _mm256_srlv_epi32(_mm256_shuffle_epi8(input, bytes), shifts) &
					    mask);
	}
}
#endif

/* With a constant width, every offset and shift in a group is a constant too. */
static inline __attribute__((always_inline)) void
unpack_groups_of(const uint8_t *packed, unsigned width, size_t groups, uint32_t *restrict out)
{
	for (; groups; groups--, packed += width, out += PACKED_GROUP) {
#pragma GCC unroll 8
		for (size_t i = 0; i < PACKED_GROUP; i++)
			out[i] = unpack_one(packed, i, width);
	}
}

#define WIDTH(bits)                                          \
	case bits:                                           \
		unpack_groups_of(packed, bits, groups, out); \
		return;
#define FOUR_WIDTHS(bits) WIDTH(bits) WIDTH((bits) + 1) WIDTH((bits) + 2) WIDTH((bits) + 3)

void unpack_groups(const uint8_t *packed, unsigned width, size_t groups, uint32_t *out)
{
#ifdef __x86_64__
	if (width <= WIDEST_IN_LANE && __builtin_cpu_supports("avx2")) {
		unpack_avx2(packed, width, groups, out);
		return;
	}
#endif
	switch (width) {
		FOUR_WIDTHS(1)
		FOUR_WIDTHS(5)
		FOUR_WIDTHS(9)
		FOUR_WIDTHS(13)
	default:
		unpack_groups_of(packed, width, groups, out);
	}
}
