import java.math.BigDecimal;
import java.sql.*;
import java.util.*;

/** Asks through pgJDBC, and prints a line for each answer: a name, a tab, and the rows. */
public class Jdbc {
	static void print(String name, Object answer) {
		System.out.println(name + "\t" + answer);
	}

	static List<String> rows(ResultSet result, int... columns) throws SQLException {
		List<String> rows = new ArrayList<>();
		while (result.next()) {
			StringJoiner row = new StringJoiner("|");
			for (int column : columns)
				row.add(result.getString(column));
			rows.add(row.toString());
		}
		return rows;
	}

	/** What PostgreSQL itself must answer too, if it has the same tables in this schema. */
	static void describe(Connection connection) throws SQLException {
		DatabaseMetaData about = connection.getMetaData();
		print("tables", rows(about.getTables(null, "public", "%", null), 2, 3, 4, 5));
		print("columns", rows(about.getColumns(null, "public", "%", "%"),
				      3, 4, 5, 6, 7, 9, 11, 12, 17, 18, 23));
		print("keys", rows(about.getPrimaryKeys(null, "public", "orders"), 4, 5, 6));
		print("indexes", rows(about.getIndexInfo(null, "public", "orders", false, true),
				      4, 6, 8, 9, 10));
		print("imported", rows(about.getImportedKeys(null, "public", "orders"), 3));
		print("functions", rows(about.getFunctions(null, "public", "%"), 3));
		print("types", rows(about.getTypeInfo(), 1, 2).contains("numeric|2"));
		print("state", List.of(connection.getSchema(), connection.getTransactionIsolation(),
				       connection.isValid(9), about.getMaxColumnNameLength()));
		ResultSetMetaData shape =
			connection.prepareStatement("SELECT name AS n FROM customers").getMetaData();
		print("origin", List.of(shape.getTableName(1), shape.isNullable(1),
					shape.getColumnTypeName(1), shape.getPrecision(1)));
		// From the sixth run on, values travel in binary.
		PreparedStatement samples = connection.prepareStatement("SELECT * FROM samples");
		for (int run = 1; run <= 7; run++) {
			ResultSet result = samples.executeQuery();
			result.next();
			Object[] values = new Object[result.getMetaData().getColumnCount()];
			for (int i = 0; i < values.length; i++)
				values[i] = result.getObject(i + 1);
			print("values " + run, Arrays.deepToString(values));
		}
	}

	static String stateOf(Statement statement, String sql) {
		try {
			return "no error " + statement.execute(sql);
		} catch (SQLException error) {
			return error.getSQLState();
		}
	}

	static void query(Connection connection, String join, String large, String slow)
		throws SQLException {
		print("schemas", rows(connection.getMetaData().getSchemas(null, "%\\_\\_%"), 1));
		Statement statement = connection.createStatement();
		print("error", stateOf(statement, "SELECT nothing"));
		statement.setQueryTimeout(1);
		print("cancel", stateOf(statement, slow));
		statement.setQueryTimeout(0);
		PreparedStatement joined = connection.prepareStatement(join);
		Set<String> answers = new HashSet<>();
		for (int run = 0; run < 7; run++) {
			joined.setBigDecimal(1, BigDecimal.valueOf(2));
			joined.setString(2, "Zo\u00eb \ud83d\udea2");
			answers.addAll(rows(joined.executeQuery(), 1, 2, 3));
		}
		print("join", answers);
		connection.setAutoCommit(false);
		statement.setFetchSize(3000);
		print("large", rows(statement.executeQuery(large), 1).size());
		connection.commit();
	}

	static void write(Connection connection) throws SQLException {
		Statement statement = connection.createStatement();
		statement.execute("CREATE TEMP TABLE goals (n int, goal numeric(6, 2), day date)");
		PreparedStatement insert = connection.prepareStatement("INSERT INTO goals VALUES (?, ?, ?)");
		for (int n = 1; n <= 1000; n++) {
			insert.setInt(1, n);
			insert.setBigDecimal(2, new BigDecimal("1.25"));
			insert.setDate(3, n == 1 ? null : java.sql.Date.valueOf("2024-02-29"));
			insert.addBatch();
		}
		print("inserted", Arrays.stream(insert.executeBatch()).sum());
		connection.commit();
		print("deleted", statement.executeUpdate("DELETE FROM goals WHERE n > 10"));
		connection.rollback();
		print("kept", rows(statement.executeQuery("SELECT count(day), sum(goal) FROM goals"), 1, 2));
	}

	/** Takes URLs of a catalog, its source and the default database, and then three queries. */
	public static void main(String[] args) throws SQLException {
		for (int i = 0; i < 3; i++) {
			try (Connection connection = DriverManager.getConnection(args[i])) {
				if (i < 2) {
					describe(connection);
				} else {
					query(connection, args[3], args[4], args[5]);
					write(connection);
				}
			}
			System.out.println();
		}
	}
}
