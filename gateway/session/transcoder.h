/* gateway/session/transcoder.h: converts text for a client that does not speak UTF-8. */
#ifndef GATEWAY_SESSION_TRANSCODER_H
#define GATEWAY_SESSION_TRANSCODER_H

#include <iconv.h>

#include "core/buffer.h"
#include "core/text.h"
#include "core/type.h"
#include "gateway/session/encodings.h"

/* Zeroed, it leaves all text as it is. */
struct transcoder {
	const struct encoding *encoding; /* NULL if there is nothing to convert */
	iconv_t inward;
	iconv_t outward;
	struct buffer read; /* the last text that came in */
};

bool transcoder_choose(struct transcoder *transcoder, const struct encoding *encoding,
		       struct error *err);
void transcoder_release(struct transcoder *transcoder);

/* The client's text in UTF-8, valid until the next call.  A terminated text stays so. */
const char *transcode_in(struct transcoder *transcoder, const char *text, size_t *length,
			 struct error *err);
/*
 * Converts the end of the buffer, from `start`, for the client.  Without `err`, a character that
 * its encoding lacks becomes a question mark.
 */
bool transcode_out(struct transcoder *transcoder, struct buffer *out, size_t start,
		   struct error *err);
/* Tells whether values in this form are converted.  Fails if only parts of them would be. */
bool transcoder_applies(const struct transcoder *transcoder, struct type type, bool binary,
			bool *applies, struct error *err);

#endif
