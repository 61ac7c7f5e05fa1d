/* storage/compression.c: calls the compression libraries. */
#define ZLIB_CONST
#include "storage/compression.h"

#include <brotli/decode.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

#define ZLIB_ANY_HEADER (MAX_WBITS + 32)

bool expand_snappy(struct bytes input, uint8_t *out, size_t *size)
{
	return snappy_uncompress((const char *)input.data, input.size, (char *)out, size) ==
	       SNAPPY_OK;
}

bool expand_zstd(struct bytes input, uint8_t *out, size_t *size)
{
	*size = ZSTD_decompress(out, *size, input.data, input.size);
	return !ZSTD_isError(*size);
}

bool expand_lz4(struct bytes input, uint8_t *out, size_t *size)
{
	int made = LZ4_decompress_safe((const char *)input.data, (char *)out, (int)input.size,
				       (int)*size);
	*size = (size_t)made;
	return made >= 0;
}

bool expand_brotli(struct bytes input, uint8_t *out, size_t *size)
{
	return BrotliDecoderDecompress(input.size, input.data, size, out) ==
	       BROTLI_DECODER_RESULT_SUCCESS;
}

static bool inflate_all(struct bytes input, int window, uint8_t *out, size_t *size)
{
	z_stream stream = { .next_in = input.data, .avail_in = (uInt)input.size };
	stream.next_out = out;
	stream.avail_out = (uInt)*size;
	if (inflateInit2(&stream, window) != Z_OK)
		return false;
	int status;
	while ((status = inflate(&stream, Z_FINISH)) == Z_STREAM_END && stream.avail_in)
		inflateReset(&stream);
	*size -= stream.avail_out;
	inflateEnd(&stream);
	return status == Z_STREAM_END;
}

bool expand_gzip(struct bytes input, uint8_t *out, size_t *size)
{
	return inflate_all(input, ZLIB_ANY_HEADER, out, size);
}

bool expand_deflate(struct bytes input, uint8_t *out, size_t *size)
{
	return inflate_all(input, -MAX_WBITS, out, size);
}

static bool expand_hadoop(expander *expand, struct bytes input, uint8_t *out, size_t *size)
{
	size_t done = 0;
	while (input.size) {
		const uint8_t *header = bytes_take(&input, 4);
		if (!header || load_be32(header) > *size - done)
			return false;
		for (size_t end = done + load_be32(header); done < end;) {
			struct bytes block;
			size_t made = end - done;
			if (!(header = bytes_take(&input, 4)) ||
			    !bytes_split(&input, load_be32(header), &block) ||
			    !expand(block, out + done, &made))
				return false;
			done += made;
		}
	}
	*size = done;
	return true;
}

bool expand_hadoop_lz4(struct bytes input, uint8_t *out, size_t *size)
{
	return expand_hadoop(expand_lz4, input, out, size) || expand_lz4(input, out, size);
}

bool expand_hadoop_lzo(struct bytes input, uint8_t *out, size_t *size)
{
	return expand_hadoop(expand_lzo, input, out, size);
}
