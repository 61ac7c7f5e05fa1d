/* connectors/hbase/scanner.c: one scanner at a region server, and the cells that it sends. */
#include "connectors/common/rows.h"
#include "connectors/hbase/hbase.h"
#include "core/bytes.h"

#define ROWS_PER_REPLY 8192
#define BYTES_PER_REPLY (2 << 20)
/* The lengths of a whole cell, its key and its value; within the key, all that is not a name. */
#define CELL_HEAD 12
#define KEY_OVERHEAD 12

bool cell_take(bytes_t *block, struct hbase_cell *out)
{
	if (block->len < CELL_HEAD + KEY_OVERHEAD)
		return false;
	const uint8_t *key = block->data + CELL_HEAD;
	size_t size = 4 + (size_t)load_be32(block->data), key_size = load_be32(block->data + 4);
	size_t value_size = load_be32(block->data + 8), row_size = load_be16(key);
	if (size > block->len || CELL_HEAD + key_size + value_size > size ||
	    KEY_OVERHEAD + row_size > key_size ||
	    KEY_OVERHEAD + row_size + key[2 + row_size] > key_size)
		return false;
	out->row = bytes_at(key + 2, row_size);
	out->family = bytes_at(key + 3 + row_size, key[2 + row_size]);
	out->qualifier = bytes_at(out->family.data + out->family.len,
				  key_size - KEY_OVERHEAD - row_size - out->family.len);
	out->column = bytes_at(out->family.data - 1, 1 + out->family.len + out->qualifier.len);
	out->value = bytes_at(key + key_size, value_size);
	*block = bytes_at(block->data + size, block->len - size);
	return true;
}

/* The length of the cells that come before the last row's. */
static size_t before_last_row(bytes_t cells)
{
	struct hbase_cell cell;
	bytes_t rest = cells, row = { 0 };
	size_t last = 0;
	for (size_t at = 0; cell_take(&rest, &cell); at = cells.len - rest.len, row = cell.row)
		if (bytes_compare(cell.row, row))
			last = at;
	return last;
}

/* Puts what was held back before the cells, and holds back a last row that may go on. */
static bool keep_rows_whole(struct scanner *scanner, struct arena *arena, bool may_go_on,
			    bytes_t *cells, struct error *err)
{
	struct buffer *part = &scanner->part;
	if (!part->length && !may_go_on)
		return true;
	buffer_append(part, cells->data, cells->len);
	if (!buffer_check(part, err))
		return false;
	size_t whole =
		may_go_on ? before_last_row(bytes_at(part->data, part->length)) : part->length;
	*cells = bytes_copy(arena, bytes_at(part->data, whole));
	part->length -= whole;
	if (whole)
		memmove(part->data, part->data + whole, part->length);
	return true;
}

static struct hbase_call scan_call(struct scanner *scanner, struct arena *arena,
				   Hb__ScanRequest *request)
{
	request->has_scanner = scanner->is_open;
	request->scanner = scanner->id;
	request->sequence = scanner->sequence++;
	return (struct hbase_call){ &scanner->region.server, .method = "Scan", request,
				    &hb__scan_reply__descriptor, arena };
}

/* A reply without rows may be a heartbeat; only its flags end the region. */
bool scanner_next(struct scanner *scanner, struct arena *arena, int64_t most_rows, bytes_t *cells,
		  struct error *err)
{
	Hb__ScanRequest request = HB__SCAN_REQUEST__INIT;
	Hb__RegionName region = HB__REGION_NAME__INIT;
	Hb__Scan scan = HB__SCAN__INIT;
	region.name = scanner->region.name;
	scan.columns = scanner->selection->columns.items;
	scan.n_columns = (size_t)scanner->selection->columns.count;
	scan.filter = scanner->selection->filter;
	scan.id = scanner->selection->id;
	scan.start = scanner->keys.start;
	scan.stop = scanner->keys.stop;
	scan.cache_blocks = scan.start.len && scan.stop.len;
	scan.max_bytes = BYTES_PER_REPLY;
	request.region = scanner->is_open ? NULL : &region;
	request.scan = scanner->is_open ? NULL : &scan;
	request.rows = (uint32_t)MAX(1, MIN(most_rows, ROWS_PER_REPLY));
	struct hbase_call call = scan_call(scanner, arena, &request);
	if (!hbase_call(scanner->source, scanner->scan, &call, err))
		return false;

	const Hb__ScanReply *reply = call.reply;
	scanner->id = scanner->is_open ? scanner->id : reply->scanner;
	scanner->done = !reply->more || !reply->more_in_region;
	scanner->is_open = !scanner->done;
	bool may_go_on = reply->n_cell_counts
				 ? reply->n_is_part && reply->is_part[reply->n_is_part - 1]
				 : scanner->part.length;
	*cells = call.cells;
	if (reply->n_cell_counts && !cells->len)
		return rows_malformed(err);
	return keep_rows_whole(scanner, arena, may_go_on && !scanner->done, cells, err);
}

/* The server closes a scanner that it has read to the end. */
void scanner_close(struct scanner *scanner)
{
	if (scanner->is_open) {
		struct arena arena = { 0 };
		Hb__ScanRequest request = HB__SCAN_REQUEST__INIT;
		struct hbase_call call = scan_call(scanner, &arena, &request);
		request.close = true;
		hbase_call_last(scanner->source, &call);
		arena_release(&arena);
	}
	buffer_release(&scanner->part);
	*scanner = (struct scanner){ 0 };
}
