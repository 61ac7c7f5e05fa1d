/*
 * storage/remote/s3.c: lists and reads objects.  libcurl signs a URL just as it is written, so each
 * is in the canonical form: all escaped, and its parameters in order.
 */
#include "storage/remote/s3.h"

#include <inttypes.h>
#include <stdlib.h>

#include "storage/remote/xml.h"

#define ACCESS_KEY "s3.aws-access-key"
#define SECRET_KEY "s3.aws-secret-key"
#define REGION_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
#define MAX_REGION 60
#define HTTP_PRECONDITION_FAILED 412
#define HTTP_BAD_RANGE 416

enum { REPLY_REGION, REPLY_TAG, REPLY_LENGTH };

struct s3 {
	struct protocol base;
	struct http_client *client;
	struct location endpoint;
	const char *region;
	bool has_path_style;
	struct string_list headers; /* of every request */
};

static const struct s3 *s3_of(const struct remote_call *call)
{
	return CONTAINER_OF(call->protocol, struct s3, base);
}

/* An endpoint that is an address has no names under it, and no certificate covers a dotted one. */
static const char *url_of(struct remote_call *call, const char *rest)
{
	const struct s3 *s3 = s3_of(call);
	const char *bucket = call->location.authority, *host = s3->endpoint.authority;
	if (s3->has_path_style || strpbrk(bucket, "._:[]ABCDEFGHIJKLMNOPQRSTUVWXYZ") ||
	    *host == '[' || !host[strspn(host, "0123456789.:")] || *s3->endpoint.path)
		return arena_printf(&call->scratch, "%s/%s/%s", s3->endpoint.text, bucket, rest);
	return arena_printf(&call->scratch, "%s://%s.%s/%s", s3->endpoint.scheme, bucket, host,
			    rest);
}

static struct exchange exchange_for(struct remote_call *call, const char *rest, const char *range,
				    const char *condition)
{
	struct string_list headers = { 0 };
	LIST_APPEND(&call->scratch, &headers, &s3_of(call)->headers);
	LIST_PUSH(&call->scratch, &headers, range);
	LIST_PUSH(&call->scratch, &headers, condition);
	LIST_PUSH(&call->scratch, &headers, NULL);
	return (struct exchange){ { .url = url_of(call, rest), .headers = headers.items },
				  .wanted = { "x-amz-bucket-region", "ETag", "Content-Length" } };
}

static const struct xml_element *read_body(struct remote_call *call, struct arena *arena)
{
	return xml_read(arena, call->response.body.data, call->response.body.length);
}

static bool refusal(struct remote_call *call, const struct exchange *exchange, struct error *err)
{
	const struct xml_element *reply = read_body(call, &call->scratch);
	const char *code = xml_text(reply, "Code"), *region = exchange->headers[REPLY_REGION];
	const char *detail =
		arena_printf(&call->scratch, "%s (%s)", xml_text(reply, "Message"), code);
	if (!strcmp(code, "NoSuchBucket")) {
		error_set(err, SQLSTATE_SOURCE_ERROR, "bucket \"%s\" does not exist",
			  call->location.authority);
		return error_hint(err, "Check the location, and s3.endpoint in the catalog file.");
	}
	if (!strcmp(code, "SignatureDoesNotMatch") || !strcmp(code, "InvalidAccessKeyId") ||
	    !strcmp(code, "ExpiredToken") || !strcmp(code, "InvalidToken"))
		error_set(err, SQLSTATE_UNABLE_TO_CONNECT,
			  "could not connect: the source refused the login (%s)", code);
	else
		http_status_error(&call->response, *code ? detail : NULL, err);
	call->may_pass |= !strcmp(code, "RequestTimeout");
	if (region && strcmp(region, s3_of(call)->region) != 0)
		return error_hint(err, "Write s3.region=%.*s in the catalog file.",
				  (int)strspn(region, REGION_CHARACTERS), region);
	if (call->response.status == HTTP_FORBIDDEN || error_is(err, SQLSTATE_UNABLE_TO_CONNECT))
		return error_hint(err,
				  "Check " ACCESS_KEY " and " SECRET_KEY " in the catalog file.");
	return false;
}

/* Leaves it to the caller to judge a status that would come again. */
static bool attempt(struct remote_call *call, void *exchange, struct error *err)
{
	return remote_send(call, s3_of(call)->client, exchange, err) &&
	       (!call->may_pass || refusal(call, exchange, err));
}

/* An ETag without its quotes, which some servers leave out. */
static const char *version_of(struct arena *arena, const char *tag)
{
	tag += *tag == '"';
	return arena_strndup(arena, tag, strcspn(tag, "\""));
}

/* Leaves out the empty objects that stand for folders. */
static bool add_entry(struct remote_call *call, const struct xml_element *item, const char *prefix,
		      struct file_entries *out)
{
	bool is_folder = !strcmp(item->name, "CommonPrefixes");
	const char *key = xml_text(item, is_folder ? "Prefix" : "Key");
	const char *size = xml_text(item, "Size"), *tag = xml_text(item, "ETag");
	if (strncmp(key, prefix, strlen(prefix)) != 0)
		return false;
	const char *name = key + strlen(prefix);
	int length = (int)strcspn(name, "/");
	struct file_entry entry = {
		arena_printf(call->arena, "%s/%.*s", call->location.text, length, name), is_folder,
		strtoull(size, NULL, 10), version_of(call->arena, tag)
	};
	if (!length || (!is_folder && (name[length] || (!entry.size && strstr(name, "_$folder$")))))
		return true;
	LIST_PUSH(call->arena, out, entry);
	return is_folder || (*size && (*tag || !entry.size));
}

struct listing {
	const char *token; /* of the next page; NULL after the last */
	int most;	   /* entries in a page */
	bool is_there;
	struct file_entries *entries;
};

static bool list_page(struct remote_call *call, struct listing *listing, struct error *err)
{
	struct arena *scratch = &call->scratch;
	const char *folder = call->location.path, *token = listing->token;
	const char *prefix = *folder ? arena_printf(scratch, "%s/", folder) : "";
	const char *query = arena_printf(
		scratch, "?%s%s%sdelimiter=%%2F&list-type=2&max-keys=%d&prefix=%s",
		token ? "continuation-token=" : "", token ? escape_value(scratch, token) : "",
		token ? "&" : "", listing->most, escape_value(scratch, prefix));
	struct exchange exchange = exchange_for(call, query, NULL, NULL);
	if (!remote_retry(call, attempt, &exchange, err))
		return false;
	if (call->response.status != HTTP_OK)
		return refusal(call, &exchange, err);

	struct arena tree = { 0 };
	const struct xml_element *reply = read_body(call, &tree);
	const char *next = xml_text(reply, "NextContinuationToken");
	bool has_more = !strcmp(xml_text(reply, "IsTruncated"), "true");
	bool ok = reply && !strcmp(reply->name, "ListBucketResult") &&
		  (!has_more || (*next && (!token || strcmp(next, token) != 0)));
	for (int i = 0; ok && i < reply->children.count; i++) {
		const struct xml_element *item = reply->children.items[i];
		if (!strcmp(item->name, "Contents") || !strcmp(item->name, "CommonPrefixes")) {
			listing->is_there = true;
			ok = add_entry(call, item, prefix, listing->entries);
		}
	}
	listing->token = has_more ? arena_strdup(scratch, next) : NULL;
	arena_release(&tree);
	return ok || remote_garbled("S3", err);
}

static bool s3_list(struct remote_call *call, struct file_entries *out, struct error *err)
{
	struct listing listing = { .most = 1000,
				   .is_there = !*call->location.path,
				   .entries = out };
	do {
		if (!list_page(call, &listing, err))
			return false;
	} while (listing.token);
	return listing.is_there || remote_missing(call, err);
}

/* A refused HEAD says no more, so it is left to the listing to tell why. */
static bool s3_stat(struct remote_call *call, struct file_entry *out, struct error *err)
{
	const char *key = escape_path(&call->scratch, call->location.path);
	struct exchange head = exchange_for(call, key, NULL, NULL);
	head.request.method = "HEAD";
	if (*key && !remote_retry(call, attempt, &head, err))
		return false;
	const char *tag = head.headers[REPLY_TAG], *length = head.headers[REPLY_LENGTH];
	bool is_object = *key && call->response.status == HTTP_OK && tag && length;
	*out = (struct file_entry){ call->location.text, false,
				    is_object ? strtoull(length, NULL, 10) : 0,
				    is_object ? version_of(call->arena, tag) : "" };
	if (out->size)
		return true;
	struct file_entries ignored = { 0 };
	struct listing listing = { .most = 1, .is_there = !*key, .entries = &ignored };
	do {
		if (!list_page(call, &listing, err))
			return false;
	} while (listing.token && !listing.is_there);
	out->is_folder = listing.is_there;
	return out->is_folder || is_object || remote_missing(call, err);
}

static bool s3_fetch(struct remote_call *call, const struct file_entry *entry,
		     struct byte_range range, struct error *err)
{
	struct arena *scratch = &call->scratch;
	struct exchange get =
		exchange_for(call, escape_path(scratch, call->location.path),
			     arena_printf(scratch, "Range: bytes=%" PRIu64 "-%" PRIu64,
					  range.offset, range.offset + range.size - 1),
			     arena_printf(scratch, "If-Match: \"%s\"", entry->version));
	get.most_bytes = range.size;
	if (!remote_retry(call, attempt, &get, err))
		return false;
	int status = call->response.status;
	const char *tag = get.headers[REPLY_TAG];
	if (status == HTTP_NOT_FOUND || status == HTTP_PRECONDITION_FAILED ||
	    status == HTTP_BAD_RANGE)
		return file_changed(err);
	if (status != HTTP_PARTIAL && status != HTTP_OK)
		return refusal(call, &get, err);
	if (tag && strcmp(version_of(scratch, tag), entry->version) != 0)
		return file_changed(err);
	return (call->response.body.length == range.size &&
		(status == HTTP_PARTIAL || range.size == entry->size)) ||
	       error_set(err, SQLSTATE_SOURCE_ERROR,
			 "the source did not send the range that it was asked for");
}

/* The spelling of a key that the file uses. */
static const char *spelt(struct arena *arena, const struct properties *properties, const char *key)
{
	const char *older = arena_printf(arena, "hive.%s", key);
	return !properties_has(properties, key) && properties_has(properties, older) ? older : key;
}

static const char *setting(struct arena *arena, const struct properties *properties,
			   const char *key, const char *variable)
{
	return remote_setting(arena, properties, spelt(arena, properties, key), variable);
}

static bool read_endpoint(struct s3 *s3, struct arena *arena, const struct properties *properties,
			  struct error *err)
{
	s3->region = setting(arena, properties, "s3.region", "AWS_REGION");
	if (!s3->region)
		s3->region = "us-east-1";
	if (s3->region[strspn(s3->region, REGION_CHARACTERS)] || strlen(s3->region) > MAX_REGION)
		return properties_error(properties, spelt(arena, properties, "s3.region"), err,
					"\"s3.region\" must be a name such as eu-west-1");
	const char *url = setting(arena, properties, "s3.endpoint", NULL);
	bool is_secure = properties_bool(properties, spelt(arena, properties, "s3.ssl.enabled"));
	if (!url)
		url = arena_printf(arena, "s3.%s.amazonaws.com%s", s3->region,
				   strncmp(s3->region, "cn-", 3) ? "" : ".cn");
	if (!strstr(url, "://"))
		url = arena_printf(arena, "%s://%s", is_secure ? "https" : "http", url);
	url = remote_base_url(arena, properties, spelt(arena, properties, "s3.endpoint"), url, err);
	s3->base.server = url;
	s3->has_path_style =
		properties_bool(properties, spelt(arena, properties, "s3.path-style-access"));
	return url && location_split(arena, url, &s3->endpoint);
}

/* All from the file, or else all from the environment.  With none, requests go unsigned. */
static bool read_login(struct s3 *s3, struct arena *arena, const struct properties *properties,
		       struct http_settings *http, struct error *err)
{
	const char *token = setting(arena, properties, "s3.aws-session-token", NULL);
	http->user = setting(arena, properties, ACCESS_KEY, NULL);
	http->password = setting(arena, properties, SECRET_KEY, NULL);
	if (!http->user != !http->password)
		return properties_error(
			properties, spelt(arena, properties, http->user ? ACCESS_KEY : SECRET_KEY),
			err, "key \"%s\" is missing", http->user ? SECRET_KEY : ACCESS_KEY);
	if (!http->user) {
		http->user = setting(arena, properties, ACCESS_KEY, "AWS_ACCESS_KEY_ID");
		if (http->user)
			http->password =
				setting(arena, properties, SECRET_KEY, "AWS_SECRET_ACCESS_KEY");
		token = setting(arena, properties, "s3.aws-session-token", "AWS_SESSION_TOKEN");
	}
	if (http->password)
		LIST_PUSH(arena, &s3->headers, "x-amz-content-sha256: UNSIGNED-PAYLOAD");
	if (http->password && token)
		LIST_PUSH(arena, &s3->headers,
			  arena_printf(arena, "x-amz-security-token: %s", token));
	if (properties_bool(properties, spelt(arena, properties, "s3.requester-pays")) ||
	    properties_bool(properties, spelt(arena, properties, "s3.requester-pays.enabled")))
		LIST_PUSH(arena, &s3->headers, "x-amz-request-payer: requester");
	return true;
}

struct protocol *s3_new(struct arena *arena, const struct properties *properties, struct error *err)
{
	struct s3 *s3 = ARENA_NEW(arena, struct s3);
	struct http_settings http = remote_http_settings(arena, properties);
	const char *retries = spelt(arena, properties, "s3.max-error-retries");
	if (!properties_has(properties, retries))
		retries = RETRIES_KEY;
	s3->base = (struct protocol){ s3_stat, s3_list, s3_fetch,
				      (int)properties_number(properties, retries) };
	if (!read_endpoint(s3, arena, properties, err) ||
	    !read_login(s3, arena, properties, &http, err))
		return NULL;
	http.s3_region = s3->region;
	http.address_keys = "s3.endpoint and s3.path-style-access";
	http.login_keys = ACCESS_KEY " and " SECRET_KEY;
	s3->client = http_client_new(arena, &http);
	return &s3->base;
}
