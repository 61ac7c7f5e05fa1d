/* storage/remote/s3.h: Amazon S3, and the servers that speak its protocol. */
#ifndef STORAGE_REMOTE_S3_H
#define STORAGE_REMOTE_S3_H

#include "storage/remote/protocol.h"

#define S3_REFUSED_HINT "Give s3.aws-access-key and s3.aws-secret-key, and fs.ca-file for TLS."

/* Trino has had each key both as s3.NAME and as hive.s3.NAME. */
#define S3_KEY(name, ...)                    \
	{ "s3." name, __VA_ARGS__ },         \
	{                                    \
		"hive.s3." name, __VA_ARGS__ \
	}
#define S3_KEYS                                                                               \
	S3_KEY("endpoint", PROPERTY_TEXT), S3_KEY("region", PROPERTY_TEXT),                   \
		S3_KEY("path-style-access", PROPERTY_BOOL),                                   \
		S3_KEY("requester-pays", PROPERTY_BOOL),                                      \
		S3_KEY("requester-pays.enabled", PROPERTY_BOOL),                              \
		S3_KEY("aws-access-key", PROPERTY_SECRET),                                    \
		S3_KEY("aws-secret-key", PROPERTY_SECRET),                                    \
		S3_KEY("aws-session-token", PROPERTY_SECRET),                                 \
		S3_KEY("max-error-retries", PROPERTY_INTEGER),                                \
		S3_KEY("ssl.enabled", PROPERTY_BOOL, "true"),                                 \
		S3_KEY("iam-role*", PROPERTY_REFUSED, S3_REFUSED_HINT),                       \
		S3_KEY("security-mapping.*", PROPERTY_REFUSED, S3_REFUSED_HINT),              \
		S3_KEY("use-web-identity*", PROPERTY_REFUSED, S3_REFUSED_HINT),               \
		S3_KEY("*proxy*", PROPERTY_REFUSED, "Requests go straight to the endpoint."), \
		S3_KEY("encryption-materials-provider", PROPERTY_REFUSED,                     \
		       "Only encryption by the server is supported."),                        \
		S3_KEY("sse.*", PROPERTY_IGNORED), S3_KEY("streaming.*", PROPERTY_IGNORED),   \
		S3_KEY("multipart.*", PROPERTY_IGNORED),                                      \
		S3_KEY("staging-directory", PROPERTY_IGNORED),                                \
		S3_KEY("storage-class", PROPERTY_IGNORED), S3_KEY("*acl*", PROPERTY_IGNORED), \
		S3_KEY("max-*-time", PROPERTY_IGNORED),                                       \
		S3_KEY("max-client-retries", PROPERTY_IGNORED),                               \
		S3_KEY("max-connections", PROPERTY_IGNORED), S3_KEY("*-timeout", PROPERTY_IGNORED)

/* It ends with the arena. */
struct protocol *s3_new(struct arena *arena, const struct properties *properties,
			struct error *err);

#endif
