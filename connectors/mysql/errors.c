/* connectors/mysql/errors.c: gives the server's errors PostgreSQL's codes. */
#include <errmsg.h>
#include <mysqld_error.h>
#include <stdio.h>

#include "connectors/mysql/connection.h"

/* MySQL's numbers for errors that MariaDB numbers otherwise. */
#define MYSQL_QUERY_TIMEOUT 3024
#define MYSQL_TABLE_IS_REFERENCED 3730
#define MYSQL_CHECK_FAILED 3819

static const struct {
	unsigned code;
	const char *sqlstate;
} known_errors[] = {
	{ ER_NO_SUCH_TABLE, SQLSTATE_SOURCE_TABLE_CHANGED },
	{ ER_BAD_FIELD_ERROR, SQLSTATE_SOURCE_TABLE_CHANGED },
	{ ER_TABLE_DEF_CHANGED, SQLSTATE_SOURCE_TABLE_CHANGED },
	{ ER_DBACCESS_DENIED_ERROR, SQLSTATE_INSUFFICIENT_PRIVILEGE },
	{ ER_TABLEACCESS_DENIED_ERROR, SQLSTATE_INSUFFICIENT_PRIVILEGE },
	{ ER_COLUMNACCESS_DENIED_ERROR, SQLSTATE_INSUFFICIENT_PRIVILEGE },
	{ ER_SUBQUERY_NO_1_ROW, SQLSTATE_CARDINALITY_VIOLATION },
	{ ER_DATA_OUT_OF_RANGE, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE },
	{ ER_DIVISION_BY_ZERO, SQLSTATE_DIVISION_BY_ZERO },
	{ ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION, SQLSTATE_READ_ONLY_TRANSACTION },
	{ ER_PARSE_ERROR, SQLSTATE_SYNTAX_ERROR },
	{ ER_QUERY_INTERRUPTED, SQLSTATE_QUERY_CANCELED },
	{ ER_STATEMENT_TIMEOUT, SQLSTATE_QUERY_CANCELED },
	{ MYSQL_QUERY_TIMEOUT, SQLSTATE_QUERY_CANCELED },
	{ ER_LOCK_WAIT_TIMEOUT, SQLSTATE_LOCK_NOT_AVAILABLE },
	{ ER_LOCK_DEADLOCK, SQLSTATE_DEADLOCK_DETECTED },
	{ ER_OPTION_PREVENTS_STATEMENT, SQLSTATE_READ_ONLY_TRANSACTION },
	{ ER_RECORD_FILE_FULL, SQLSTATE_DISK_FULL },
	{ ER_TABLE_EXISTS_ERROR, SQLSTATE_DUPLICATE_TABLE },
	{ ER_DUP_FIELDNAME, SQLSTATE_DUPLICATE_COLUMN },
	{ ER_BAD_TABLE_ERROR, SQLSTATE_UNDEFINED_TABLE },
	{ ER_BAD_DB_ERROR, SQLSTATE_INVALID_SCHEMA_NAME },
	{ ER_ROW_IS_REFERENCED, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST },
	{ ER_ROW_IS_REFERENCED_2, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST },
	{ MYSQL_TABLE_IS_REFERENCED, SQLSTATE_DEPENDENT_OBJECTS_STILL_EXIST },
	{ ER_DUP_ENTRY, SQLSTATE_UNIQUE_VIOLATION },
	{ ER_BAD_NULL_ERROR, SQLSTATE_NOT_NULL_VIOLATION },
	{ ER_NO_DEFAULT_FOR_FIELD, SQLSTATE_NOT_NULL_VIOLATION },
	{ ER_NO_REFERENCED_ROW, SQLSTATE_FOREIGN_KEY_VIOLATION },
	{ ER_NO_REFERENCED_ROW_2, SQLSTATE_FOREIGN_KEY_VIOLATION },
	{ ER_CONSTRAINT_FAILED, SQLSTATE_CHECK_VIOLATION },
	{ MYSQL_CHECK_FAILED, SQLSTATE_CHECK_VIOLATION },
	{ ER_WARNING_NON_DEFAULT_VALUE_FOR_GENERATED_COLUMN, SQLSTATE_GENERATED_ALWAYS },
	{ ER_DATA_TOO_LONG, SQLSTATE_STRING_DATA_RIGHT_TRUNCATION },
	{ ER_WARN_DATA_OUT_OF_RANGE, SQLSTATE_NUMERIC_VALUE_OUT_OF_RANGE },
	{ ER_TRUNCATED_WRONG_VALUE_FOR_FIELD, SQLSTATE_UNTRANSLATABLE_CHARACTER },
	{ ER_TRUNCATED_WRONG_VALUE, SQLSTATE_INVALID_TEXT_REPRESENTATION },
};

bool my_error(struct my_connection *my, MYSQL_STMT *statement, struct error *err)
{
	unsigned code = statement ? mysql_stmt_errno(statement) : mysql_errno(my->mysql);
	const char *message = statement ? mysql_stmt_error(statement) : mysql_error(my->mysql);
	const char *state = statement ? mysql_stmt_sqlstate(statement) : mysql_sqlstate(my->mysql);
	if (!code || IS_MYSQL_ERROR(code) || IS_MARIADB_ERROR(code) || !strncmp(state, "08", 2) ||
	    code == ER_CONNECTION_KILLED)
		return sql_connection_lost(&my->base, message, err);
	my->running = false;
	for (size_t i = 0; i < ARRAY_SIZE(known_errors); i++) {
		if (known_errors[i].code != code)
			continue;
		if (!strcmp(known_errors[i].sqlstate, SQLSTATE_SOURCE_TABLE_CHANGED))
			return sql_table_changed(message, err);
		return error_set(err, known_errors[i].sqlstate, "%s", message);
	}
	return error_set(err, SQLSTATE_SOURCE_ERROR, "%s (error %u)", message, code);
}

bool my_connect_error(MYSQL *mysql, const char *host, int port, struct error *err)
{
	enum connect_fault fault = FAULT_UNREACHABLE;
	if (!strcmp(mysql_sqlstate(mysql), SQLSTATE_INVALID_AUTHORIZATION) ||
	    mysql_errno(mysql) == ER_HOST_NOT_PRIVILEGED)
		fault = FAULT_LOGIN;
	else if (mysql_errno(mysql) == CR_SSL_CONNECTION_ERROR)
		fault = FAULT_TLS;
	else if (mysql_errno(mysql) == ER_BAD_DB_ERROR ||
		 mysql_errno(mysql) == ER_DBACCESS_DENIED_ERROR)
		fault = FAULT_DATABASE;
	char cause[sizeof(err->message)];
	snprintf(cause, sizeof(cause), "%s:%d: %s", host, port, mysql_error(mysql));
	return sql_connect_error(fault, cause, err);
}
