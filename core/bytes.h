/* core/bytes.h: big-endian integers at any address. */
#ifndef CORE_BYTES_H
#define CORE_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define DEFINE_BIG_ENDIAN(bits)                                           \
	static inline uint##bits##_t load_be##bits(const void *from)      \
	{                                                                 \
		uint##bits##_t value;                                     \
		memcpy(&value, from, sizeof(value));                      \
		return be##bits##toh(value);                              \
	}                                                                 \
	static inline void store_be##bits(void *to, uint##bits##_t value) \
	{                                                                 \
		value = htobe##bits(value);                               \
		memcpy(to, &value, sizeof(value));                        \
	}
DEFINE_BIG_ENDIAN(16)
DEFINE_BIG_ENDIAN(32)
DEFINE_BIG_ENDIAN(64)

#endif
