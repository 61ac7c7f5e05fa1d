/*
 * A stand-in for Kylin, which cannot be installed for the tests.  It parses, validates and runs SQL
 * with Calcite, as Kylin does, and has the traps of Kylin's REST API.  It serves version 4's API on
 * the first port of its command line, and version 5's on the second.
 *
 * PUT /tables/NAME makes a table; with "dimensions" and "measures" it is a cube's fact table.
 * GET /log gives the statements that it has received, and those that were stopped.
 * A statement with the text 'slow' runs until it is stopped, or for some seconds.
 */
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;

public class StandIn {
    static final ObjectMapper JSON = new ObjectMapper();
    static final String LOGIN =
        "Basic " + Base64.getEncoder().encodeToString("ADMIN:KYLIN".getBytes());
    static final String ENVELOPED = "application/vnd.apache.kylin-v4-public+json";
    /* As kylin.query.max-result-rows would: for a statement without a LIMIT, and unannounced. */
    static final int SILENT_LIMIT = 50;

    static final int SLOW_MILLIS = 4000;

    static final Engine engine = new Engine();
    static final List<String> log = new CopyOnWriteArrayList<>();

    static final Map<String, Long> running = new ConcurrentHashMap<>(); /* since when */

    record Reply(int status, Object body) {}

    public static void main(String[] ports) throws IOException {
        for (int i = 0; i < ports.length; i++) {
            boolean five = i == 1;
            var address = new InetSocketAddress(InetAddress.getLoopbackAddress(),
                                                Integer.parseInt(ports[i]));
            HttpServer server = HttpServer.create(address, 0);
            server.createContext("/", exchange -> serve(exchange, five));
            server.setExecutor(Executors.newCachedThreadPool());
            server.start();
        }
    }

    static void serve(HttpExchange exchange, boolean five) throws IOException {
        Reply reply;
        try {
            reply = route(exchange, five);
        } catch (Exception | AssertionError failure) {
            String reason = String.valueOf(failure.getMessage());
            reply = five ? new Reply(200, Map.of("isException", true, "exceptionMessage", reason))
                         : new Reply(500, Map.of("exception", reason, "msg", reason));
        }
        Object body = reply.body();
        if (five && ENVELOPED.equals(exchange.getRequestHeaders().getFirst("Accept")))
            body = Map.of("code", reply.status() == 200 ? "000" : "999", "data", body, "msg", "");
        byte[] bytes = JSON.writeValueAsBytes(body);
        exchange.sendResponseHeaders(reply.status(), bytes.length);
        exchange.getResponseBody().write(bytes);
        exchange.close();
    }

    static Reply route(HttpExchange exchange, boolean five) throws Exception {
        String path = exchange.getRequestURI().getPath();
        String name = path.substring(path.lastIndexOf('/') + 1);
        JsonNode request = JSON.readTree(exchange.getRequestBody().readAllBytes());
        if (path.startsWith("/tables/"))
            return new Reply(200, engine.add(name, request));
        if (path.equals("/log"))
            return new Reply(200, log);
        if (!LOGIN.equals(exchange.getRequestHeaders().getFirst("Authorization")))
            return new Reply(401, Map.of());
        if (path.equals("/kylin/api/query"))
            return new Reply(200, query(request, five));
        if (path.equals(five ? "/kylin/api/query/tables_and_columns"
                             : "/kylin/api/tables_and_columns"))
            return new Reply(200, engine.describeTables(five));
        if (path.equals("/kylin/api/models"))
            return new Reply(200, five ? Map.of("value", engine.describeCubes(true))
                                       : engine.describeModels());
        if (path.startsWith("/kylin/api/cube_desc/") && !five)
            return new Reply(200, engine.describeCubes(false));
        if (path.equals("/kylin/api/hybrids/both") && !five)
            return new Reply(200, Map.of("hybridInstance", Map.of("realizations",
                List.of(Map.of("type", "CUBE", "realization", "SALES")))));
        if (path.equals("/kylin/api/tables"))
            return new Reply(200, five ? Map.of("value", engine.measureTables(true))
                                       : engine.measureTables(false));
        if (path.equals("/kylin/api/cubes") && !five)
            return new Reply(200, engine.listCubes());
        if (path.equals("/kylin/api/query/runningQueries") && !five)
            return new Reply(200, running.entrySet().stream().map(query -> Map.of(
                "queryId", query.getKey(), "username", "ADMIN", "project", "shop",
                "accumulatedMillis", System.currentTimeMillis() - query.getValue())).toList());
        if (exchange.getRequestMethod().equals("PUT") && name.equals("stop") && !five)
            return new Reply(200, running.remove(path.split("/")[4]) != null);
        if (exchange.getRequestMethod().equals("DELETE") && five)
            return new Reply(200, log.add("stop " + name));
        return new Reply(404, Map.of());
    }

    /* The patterns ignore quoting, as the real ones do. */
    static String rewrite(String sql) {
        sql = sql.replace("\r", " ").replaceAll("\\s*!=\\s*", " <> ").replace("defaultCatalog.", "")
                 .replaceAll("(?i)\\s*SUM\\s*\\(\\s*1\\s*\\)\\s*", " COUNT(1) ")
                 .replaceAll("\\{fn (.*?)}", "$1");
        return sql.toLowerCase().contains("limit") ? sql : sql + " LIMIT " + SILENT_LIMIT;
    }

    static void linger() throws InterruptedException {
        String id = UUID.randomUUID().toString();
        long start = System.currentTimeMillis();
        running.put(id, start);
        while (running.containsKey(id) && System.currentTimeMillis() - start < SLOW_MILLIS)
            Thread.sleep(10);
        if (running.remove(id) == null)
            throw new InterruptedException("Query stopped");
    }

    static Map<String, Object> query(JsonNode request, boolean five) throws Exception {
        log.add(request.get("sql").asText());
        log.add("id " + request.path("stopId").asText());
        if (request.get("sql").asText().contains("'slow'"))
            linger();
        Engine.Result result = engine.run(rewrite(request.get("sql").asText()), five);
        Map<String, Object> answer = new HashMap<>(Map.of(
            "columnMetas", result.columns(), "results", result.rows(), "isException", false,
            "partial", false, "pushDown", false));
        List<Object> models = new ArrayList<>();
        if (result.cube() != null)
            models.add(Map.of("modelAlias", result.cube()));
        if (five)
            answer.put("realizations", models);
        else if (request.get("sql").asText().contains("'hybrid'"))
            answer.put("cube", "HYBRID[name=both]");
        else
            answer.put("cube", result.cube() == null ? "" : "CUBE[name=" + result.cube() + "]");
        return answer;
    }
}
