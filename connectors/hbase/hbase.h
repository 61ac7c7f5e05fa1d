/* connectors/hbase/hbase.h: what the parts of the HBase connector share. */
#ifndef CONNECTORS_HBASE_HBASE_H
#define CONNECTORS_HBASE_HBASE_H

#include "connectors/hbase/wire.pb-c.h"
#include "connectors/hbase/zookeeper.h"
#include "connectors/nosql/description.h"
#include "connectors/nosql/socket.h"
#include "core/net/sasl.h"

#define MAX_HOST_NAME 256
#define LINK_CHANNELS 8
#define KERBEROS_KEYS "the hbase.kerberos keys"

typedef ProtobufCBinaryData bytes_t;

struct hbase_server {
	char host[MAX_HOST_NAME];
	int port; /* 0 if it is not known */
};

enum hbase_role { HBASE_MASTER, HBASE_META };

struct hbase_source {
	struct nosql_source base;
	struct quorum quorum;
	const char *parent; /* of HBase's nodes there */
	const char *user;
	const char *service; /* the servers' principal; NULL without Kerberos */
	struct kerberos_login login;
	bool wants_privacy;
	const char *folder;
	struct tls_settings tls;
	int64_t retry_time;
	struct hbase_server known[2];	     /* by role, under the store's lock */
	struct known_regions *known_regions; /* likewise */
};

struct hbase_channel {
	struct nosql_socket socket;
	struct hbase_server server;
	bool to_master;
	struct sasl sasl;
	struct arena arena; /* of the login */
};

struct hbase_link {
	struct nosql_link base;
	struct hbase_channel channels[LINK_CHANNELS];
	unsigned opened; /* channels so far; the oldest makes way */
	uint32_t calls;
};

/* A column's `native`.  A table's is its name in HBase, with its namespace unless the default. */
struct hbase_field {
	enum { FIELD_KEY, FIELD_CELL, FIELD_FAMILY } kind;
	bytes_t family, qualifier;
	bool binary;
	size_t width; /* of a binary number; 0 if it varies */
	const char *time_format;
};

extern const struct connector hbase_connector;

static inline struct hbase_source *hbase_of(struct nosql_source *source)
{
	return CONTAINER_OF(source, struct hbase_source, base);
}

static inline bytes_t bytes_at(const void *data, size_t length)
{
	return (bytes_t){ length, (uint8_t *)(data ? data : "") };
}

static inline bytes_t bytes_of(const char *string)
{
	return bytes_at(string, strlen(string));
}

static inline bytes_t bytes_copy(struct arena *arena, bytes_t bytes)
{
	return bytes_at(bytes.len ? arena_copy(arena, bytes.data, bytes.len) : NULL, bytes.len);
}

static inline int bytes_compare(bytes_t a, bytes_t b)
{
	int order = a.len && b.len ? memcmp(a.data, b.data, MIN(a.len, b.len)) : 0;
	return order ? order : THREE_WAY(a.len, b.len);
}

/* channel.c */

/* Logs in to its `server`.  The greeting is put in `out`, to go with the first call. */
bool hbase_channel_open(struct hbase_channel *channel, struct nosql_link *link, struct buffer *out,
			struct error *err);
void hbase_channel_close(struct hbase_channel *channel);
bool hbase_channel_send(struct hbase_channel *channel, struct buffer *bytes, struct error *err);
/* One reply, without its length. */
bool hbase_channel_receive(struct hbase_channel *channel, struct arena *arena, bytes_t *out,
			   struct error *err);
bool hbase_login_refused(const char *cause, struct error *err);

/* rpc.c */

struct hbase_call {
	const struct hbase_server *server;
	bool to_master;
	const char *method;
	const void *request;
	const ProtobufCMessageDescriptor *reply_type;
	struct arena *arena; /* for the next two */
	void *reply;
	bytes_t cells;
};

/* A failure that may pass if the region is looked for again is 08001 or 08006. */
bool hbase_call(struct nosql_source *source, struct nosql_scan *scan, struct hbase_call *call,
		struct error *err);
/* The same with little patience and no interrupt, for tidying up. */
void hbase_call_last(struct nosql_source *source, struct hbase_call *call);
bool hbase_exception(const Hb__Exception *exception, struct error *err);
bool hbase_may_pass(const struct error *err);
void hbase_disconnect(struct nosql_link *link);
bytes_t message_pack(struct arena *arena, const void *message);
void *message_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type, bytes_t bytes);

/* ranges.c */

/* From `start` up to but without `stop`.  An empty `stop` is past every key. */
struct key_range {
	bytes_t start, stop;
};

/* Ascending, and apart. */
struct key_ranges LIST(struct key_range);

test_judge hbase_judge;
/* The bytes that may pass one test that was not declined. */
struct key_ranges ranges_of_test(struct arena *arena, const struct nosql_test *test);
/* The row keys that may pass a filter. */
struct key_ranges ranges_of_keys(struct arena *arena, const struct nosql_test *filter);
bool range_is_point(const struct key_range *range);
bool key_is_before(bytes_t key, bytes_t stop);
bytes_t stop_least(bytes_t a, bytes_t b);
/* The next that there can be. */
bytes_t key_after(struct arena *arena, bytes_t key);

/* filter.c */

/* Which cells the servers are asked for. */
struct selection {
	struct LIST(Hb__Column *) columns; /* none means all */
	Hb__Object *filter;		   /* or NULL */
	Hb__Attribute *id; /* who is asking, for the log of slow requests; or NULL */
};

struct selection hbase_select(struct arena *arena, const struct nosql_request *request);

/* scanner.c */

struct region {
	bytes_t name;
	struct key_range keys;
	struct hbase_server server;
};

struct hbase_cell {
	bytes_t row, family, qualifier, value;
	bytes_t column; /* the family's length in a byte, the family and the qualifier */
};

/* Takes the first cell off a block.  False at its end, or if it is malformed and stays. */
bool cell_take(bytes_t *block, struct hbase_cell *out);

/* Reads a range of one region.  The first five members are the caller's; the rest start zeroed. */
struct scanner {
	struct nosql_source *source;
	struct nosql_scan *scan; /* or NULL */
	struct region region;
	struct key_range keys;
	const struct selection *selection;
	bool is_open, done;
	uint64_t id, sequence;
	struct buffer part; /* the cells so far of a row that is not yet whole */
};

/* The cells of some whole rows, or of none, in `arena`. */
bool scanner_next(struct scanner *scanner, struct arena *arena, int64_t most_rows, bytes_t *cells,
		  struct error *err);
void scanner_close(struct scanner *scanner);

/* regions.c */

struct regions LIST(struct region);

/* ZooKeeper is asked only if the last answer has been forgotten, as it is after any failure. */
bool hbase_find_server(struct hbase_source *source, enum hbase_role role, struct hbase_server *out,
		       struct error *err);
void hbase_forget_server(struct hbase_source *source, enum hbase_role role);
/* Paces tries; zeroed, none has failed. */
struct retry {
	int64_t since;
	int count;
};

/* After a failure: true, having paused, if it is worth another try. */
bool hbase_retry(struct nosql_scan *scan, struct retry *retry, struct error *err);
/* All of a table's regions, in order, with no gap. */
bool hbase_find_regions(struct nosql_scan *scan, struct arena *arena, struct retry *retry,
			struct regions *out, struct error *err);
/* Those that it last found, if any.  A server turns away a call for a region that has gone. */
bool hbase_recall_regions(struct nosql_scan *scan, struct regions *out);
/* After a failure: a server that hangs never says that its regions have gone elsewhere. */
void hbase_forget_regions(struct nosql_scan *scan);

/* metadata.c */

bool hbase_list_schemas(struct source *source, struct arena *arena, struct string_list *out,
			struct error *err);
bool hbase_list_tables(struct source *source, struct arena *arena, const char *schema,
		       struct table_list *out, struct error *err);
bool hbase_describe_tables(struct source *source, struct arena *arena, const char *schema,
			   const char *name, struct table_list *out, struct error *err);

/* decode.c */

/* One cursor's.  It starts zeroed. */
struct hbase_reader {
	const struct nosql_request *request;
	struct name_index cell_names;
	int *positions;	 /* among those, for each slot that is a cell */
	bytes_t *values; /* for each of those, in the row at hand */
};

void hbase_reader_init(struct hbase_reader *reader, struct nosql_cursor *cursor);
/* Takes the first row off a block of cells, and adds it. */
bool hbase_add_row(struct hbase_reader *reader, bytes_t *block, struct nosql_rows *rows,
		   struct error *err);

/* scan.c */

struct hbase_cursor {
	struct nosql_cursor base;
	struct regions regions;
	int region, range;	/* the first that may hold the position */
	struct buffer position; /* no key before this is still to be asked for */
	bool at_end;
	struct scanner scanner;
	struct retry retry;
	struct arena page;
	bytes_t cells; /* in `page`, not yet used */
	struct hbase_reader reader;
};

bool hbase_prepare(struct nosql_scan *scan, struct error *err);
void hbase_start(struct nosql_cursor *cursor);
bool hbase_fetch(struct nosql_cursor *cursor, struct nosql_rows *rows, struct error *err);
void hbase_stop(struct nosql_cursor *cursor);

#endif
