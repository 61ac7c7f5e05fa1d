/* expr/time/codecs.c: the codecs of dates, times and intervals. */
#include "core/bytes.h"
#include "expr/time/parse.h"
#include "expr/time/print.h"

static bool expect_length(size_t length, size_t expected, struct error *err)
{
	return length == expected || error_set(err, SQLSTATE_INVALID_BINARY_REPRESENTATION,
					       "incorrect binary data format");
}

static bool value_out_of_range(const char *what, const char *data, size_t length, struct error *err)
{
	return error_set(err, SQLSTATE_DATETIME_FIELD_OVERFLOW, "%s out of range: \"%.*s\"", what,
			 (int)length, data);
}

/* For the types that are held as one integer. */
static char *print_integer(char *out, const struct codec_context *context, int64_t value)
{
	if (context->type.id == TYPE_DATE)
		return print_date(out, context->env, value);
	if (context->type.id == TYPE_TIME)
		return print_time(out, value);
	return print_timestamp(out, context->env, value, context->type.id == TYPE_TIMESTAMPTZ);
}

static void print_one(const struct codec_context *context, const struct value *value,
		      struct buffer *out)
{
	char *start = buffer_reserve(out, MAX_PRINTED_TIME), *end;
	if (!start)
		return;
	if (context->type.id == TYPE_INTERVAL) {
		end = print_interval(start, context->env->interval_style, &value->interval);
	} else if (context->type.id == TYPE_TIMETZ) {
		struct timetz timetz = timetz_unpack(&value->text);
		end = print_offset(print_time(start, timetz.time), timetz.offset, false);
	} else {
		end = print_integer(start, context, value->integer);
	}
	out->length += (size_t)(end - start);
}

static bool print_all(const struct codec_context *context, const struct vector *vector,
		      size_t count, struct buffer *bytes, uint32_t *ends)
{
	const int64_t *values = vector->values;
	CODEC_WRITE_EACH(vector, count, bytes, ends, MAX_PRINTED_TIME,
			 print_integer(at, context, values[i]));
	return true;
}

static void send_int64(const struct codec_context *context, const struct value *value,
		       struct buffer *out)
{
	buffer_put64(out, (uint64_t)value->integer);
}

static bool parse_date(const struct codec_context *context, const char *data, size_t length,
		       struct value *out, struct error *err)
{
	struct parsed_time parsed;
	if (!parse_datetime(context, data, length, &parsed, err))
		return false;
	*out = (struct value){ .integer = parsed.days };
	if (parsed.infinity)
		out->integer = parsed.infinity < 0 ? DATE_MINUS_INFINITY : DATE_INFINITY;
	return date_in_range(parsed.days) || value_out_of_range("date", data, length, err);
}

static bool receive_date(const struct codec_context *context, const char *data, size_t length,
			 struct value *out, struct error *err)
{
	if (!expect_length(length, 4, err))
		return false;
	*out = (struct value){ .integer = (int32_t)load_be32(data) };
	return date_in_range(out->integer) || !date_is_finite(out->integer) ||
	       time_out_of_range("date", err);
}

static void send_date(const struct codec_context *context, const struct value *value,
		      struct buffer *out)
{
	buffer_put32(out, (uint32_t)value->integer);
}

const struct codec date_codec = { parse_date,
				  print_one,
				  receive_date,
				  send_date,
				  .print_all = print_all,
				  .send_all = codec_send_words };

static bool parse_time(const struct codec_context *context, const char *data, size_t length,
		       struct value *out, struct error *err)
{
	struct parsed_time parsed;
	if (!parse_datetime(context, data, length, &parsed, err))
		return false;
	*out = (struct value){ .integer = parsed.time };
	if (context->type.id == TYPE_TIMETZ)
		out->text = timetz_pack(parsed.time, parsed.offset);
	return true;
}

static bool receive_time(const struct codec_context *context, const char *data, size_t length,
			 struct value *out, struct error *err)
{
	if (!expect_length(length, 8, err))
		return false;
	*out = (struct value){ .integer = (int64_t)load_be64(data) };
	return (out->integer >= 0 && out->integer <= MICROS_PER_DAY) ||
	       time_out_of_range("time", err);
}

static bool fit_seconds(const struct codec_context *context, struct value *value, struct error *err)
{
	if (timestamp_is_finite(value->integer))
		value->integer = (int64_t)round_micros(value->integer, context->type.modifier);
	return true;
}

const struct codec time_codec = { parse_time,
				  print_one,
				  receive_time,
				  send_int64,
				  fit_seconds,
				  .print_all = print_all,
				  .send_all = codec_send_words };

/* On the wire, an offset counts westwards. */
static bool receive_timetz(const struct codec_context *context, const char *data, size_t length,
			   struct value *out, struct error *err)
{
	if (!expect_length(length, 12, err) || !receive_time(context, data, 8, out, err))
		return false;
	int32_t west = (int32_t)load_be32(data + 8), limit = (MAX_ZONE_HOURS + 1) * 3600;
	if (west <= -limit || west >= limit)
		return error_set(err, SQLSTATE_INVALID_TIME_ZONE_DISPLACEMENT,
				 "time zone displacement out of range");
	out->text = timetz_pack(out->integer, -west);
	return true;
}

static void send_timetz(const struct codec_context *context, const struct value *value,
			struct buffer *out)
{
	struct timetz timetz = timetz_unpack(&value->text);
	buffer_put64(out, (uint64_t)timetz.time);
	buffer_put32(out, (uint32_t)-timetz.offset);
}

static bool fit_timetz(const struct codec_context *context, struct value *value, struct error *err)
{
	struct timetz timetz = timetz_unpack(&value->text);
	value->text = timetz_pack((int64_t)round_micros(timetz.time, context->type.modifier),
				  timetz.offset);
	return true;
}

/* By the time in UTC, and then from east to west. */
static void key_timetz(const struct codec_context *context, const struct value *value,
		       struct buffer *out)
{
	struct timetz timetz = timetz_unpack(&value->text);
	buffer_put64(out, (uint64_t)timetz_in_utc(timetz) ^ (UINT64_C(1) << 63));
	buffer_put32(out, (uint32_t)-timetz.offset ^ (UINT32_C(1) << 31));
}

const struct codec timetz_codec = { parse_time,	 print_one,  receive_timetz,
				    send_timetz, fit_timetz, key_timetz };

static bool parse_timestamp(const struct codec_context *context, const char *data, size_t length,
			    struct value *out, struct error *err)
{
	struct parsed_time parsed;
	if (!parse_datetime(context, data, length, &parsed, err))
		return false;
	*out = (struct value){ .integer = parsed.infinity < 0 ? TIMESTAMP_MINUS_INFINITY
							      : TIMESTAMP_INFINITY };
	if (context->type.id == TYPE_TIMESTAMPTZ)
		parsed.time -= parsed.offset * MICROS_PER_SECOND;
	return parsed.infinity || timestamp_make(parsed.days, parsed.time, &out->integer, err) ||
	       value_out_of_range("timestamp", data, length, err);
}

static bool receive_timestamp(const struct codec_context *context, const char *data, size_t length,
			      struct value *out, struct error *err)
{
	if (!expect_length(length, 8, err))
		return false;
	*out = (struct value){ .integer = (int64_t)load_be64(data) };
	return timestamp_in_range(out->integer) || !timestamp_is_finite(out->integer) ||
	       time_out_of_range("timestamp", err);
}

const struct codec timestamp_codec = { parse_timestamp,
				       print_one,
				       receive_timestamp,
				       send_int64,
				       fit_seconds,
				       .print_all = print_all,
				       .send_all = codec_send_words };

static bool receive_interval(const struct codec_context *context, const char *data, size_t length,
			     struct value *out, struct error *err)
{
	if (!expect_length(length, 16, err))
		return false;
	*out = (struct value){ .interval = { (int64_t)load_be64(data), (int32_t)load_be32(data + 8),
					     (int32_t)load_be32(data + 12) } };
	return true;
}

static void send_interval(const struct codec_context *context, const struct value *value,
			  struct buffer *out)
{
	buffer_put64(out, (uint64_t)value->interval.microseconds);
	buffer_put32(out, (uint32_t)value->interval.days);
	buffer_put32(out, (uint32_t)value->interval.months);
}

/* Drops all below the modifier's smallest field, and keeps all above its largest. */
static bool fit_interval(const struct codec_context *context, struct value *value,
			 struct error *err)
{
	if (context->type.modifier < 0)
		return true;
	struct interval *interval = &value->interval;
	int fields = context->type.modifier >> 16;
	if (fields & INTERVAL_SECOND)
		return interval_make(
			interval->months, interval->days,
			round_micros(interval->microseconds, context->type.modifier & 0xffff),
			interval, err);
	if (fields & (INTERVAL_MINUTE | INTERVAL_HOUR)) {
		int64_t step = fields & INTERVAL_MINUTE ? MICROS_PER_MINUTE : MICROS_PER_HOUR;
		interval->microseconds -= interval->microseconds % step;
		return true;
	}
	interval->microseconds = 0;
	if (!(fields & INTERVAL_DAY))
		interval->days = 0;
	if (fields == INTERVAL_YEAR)
		interval->months -= interval->months % 12;
	return true;
}

const struct codec interval_codec = { parse_interval, print_one, receive_interval, send_interval,
				      fit_interval };
