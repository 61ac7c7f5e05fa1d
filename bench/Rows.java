import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.util.StringJoiner;

/** Runs each line of input through JDBC, and prints the number of rows and the first of them. */
public class Rows {
    public static void main(String[] args) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        try (var connection = DriverManager.getConnection(args[0])) {
            for (String sql; (sql = input.readLine()) != null;) {
                try (var statement = connection.createStatement()) {
                    System.out.println(read(statement.executeQuery(sql)));
                }
            }
        }
    }

    static String read(ResultSet result) throws Exception {
        int columns = result.getMetaData().getColumnCount();
        var first = new StringJoiner("|");
        long rows = 0;
        for (; result.next(); rows++) {
            for (int i = 1; i <= columns; i++) {
                String value = result.getString(i);
                if (rows == 0) {
                    first.add(value == null ? "" : value);
                }
            }
        }
        return rows + " " + first;
    }
}
