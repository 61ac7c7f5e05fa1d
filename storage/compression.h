/* storage/compression.h: expands one compressed block. */
#ifndef STORAGE_COMPRESSION_H
#define STORAGE_COMPRESSION_H

#include "storage/bytes.h"

/* `size` is the room at `out`, and becomes the size of the result.  False for damaged input. */
typedef bool expander(struct bytes input, uint8_t *out, size_t *size);

expander expand_snappy, expand_zstd, expand_lz4, expand_lzo, expand_brotli;
expander expand_gzip;	 /* any number of members, or zlib's own format */
expander expand_deflate; /* with no header */
/* Hadoop puts the sizes before each block.  Some writers of LZ4 left them out. */
expander expand_hadoop_lz4, expand_hadoop_lzo;

#endif
