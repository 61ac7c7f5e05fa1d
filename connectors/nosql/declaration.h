/* connectors/nosql/declaration.h: the types and time formats that users declare for columns. */
#ifndef CONNECTORS_NOSQL_DECLARATION_H
#define CONNECTORS_NOSQL_DECLARATION_H

#include "core/type.h"

/* Time formats for value_from_time: Java's patterns, or a unit since 1970, with || between. */
#define TIME_ISO_8601 "yyyy[-MM[-dd['T'HH[:mm[:ss[.S][,S]]][Z]]]]"
#define TIME_RFC_2822 "[EEE, ]d MMM yyyy HH:mm[:ss] Z"
#define TIME_EPOCH_DAYS "epoch_day"
#define TIME_EPOCH_SECONDS "epoch_second"
#define TIME_EPOCH_MILLIS "epoch_millis"

/* False if the format has a letter that value_from_time does not know. */
bool time_format_is_valid(const char *format);
/* The type that Trino or PostgreSQL calls so; TYPE_NONE if there is none. */
struct type type_from_declaration(const char *declared);

#endif
