// HBase's own client for nosql.py.  For each line "REQUEST END" it prints a count of rows, and END.
import java.io.*;
import java.util.*;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.filter.*;
import org.apache.hadoop.hbase.util.Bytes;

public class HBaseRows {
    static final byte[] FAMILY = Bytes.toBytes("f"), CODE = Bytes.toBytes("code"),
        NAME = Bytes.toBytes("name"), FEW = Bytes.toBytes("few");

    /** The argument is ZooKeeper's port. */
    public static void main(String[] args) throws IOException {
        var settings = HBaseConfiguration.create();
        settings.set("hbase.zookeeper.quorum", "127.0.0.1:" + args[0]);
        Connection connection = ConnectionFactory.createConnection(settings);
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = lines.readLine()) != null;) {
            String[] words = line.split(" ");
            boolean isTable = !List.of("key", "filter", "group").contains(words[0]);
            try (Table table = connection.getTable(TableName.valueOf(isTable ? words[0] : "plain"))) {
                System.out.println(answer(table, words[0]) + "\n" + words[1]);
            }
        }
        System.exit(0);
    }

    static int answer(Table table, String request) throws IOException {
        return switch (request) {
            case "key" -> table.get(new Get(Bytes.toBytes(7))).isEmpty() ? 0 : 1;
            case "filter" -> count(table, new Scan().addColumn(FAMILY, CODE).addColumn(FAMILY, NAME)
                .setFilter(new SingleColumnValueFilter(FAMILY, CODE, CompareOperator.EQUAL,
                                                       Bytes.toBytes("c7"))));
            case "group" -> group(table);
            default -> count(table, new Scan());
        };
    }

    static int count(Table table, Scan scan) throws IOException {
        int rows = 0;
        try (ResultScanner scanner = table.getScanner(scan)) {
            while (scanner.next() != null)
                rows++;
        }
        return rows;
    }

    static int group(Table table) throws IOException {
        Map<String, Long> sums = new HashMap<>();
        try (var rows = table.getScanner(new Scan().addColumn(FAMILY, CODE).addColumn(FAMILY, FEW))) {
            for (Result row : rows)
                sums.merge(Bytes.toString(row.getValue(FAMILY, CODE)),
                           Long.valueOf(Bytes.toString(row.getValue(FAMILY, FEW))), Long::sum);
        }
        return sums.size();
    }
}
