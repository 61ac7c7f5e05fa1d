"""What the planner sends to the sources, as EXPLAIN shows it, and the ways to steer that."""

import time

import psycopg
import pytest

BY_SHOP = ("SELECT s.city, sum(o.total) FROM pg.public.plan_orders o"
           " JOIN mysql.test.plan_shops s ON s.id = o.shop GROUP BY 1")
ONE_CUSTOMER = ("SELECT o.id FROM mysql.test.plan_customers c"
                " JOIN pg.public.plan_orders o ON o.customer = c.id WHERE c.name = 'name 7'")


@pytest.fixture(scope="module", autouse=True)
def tables(pg, mysql):
    pg.run("CREATE TABLE plan_orders AS SELECT i AS id, i % 20000 AS customer, i % 10 AS shop,"
           " i % 997 AS total, now()::date - i % 1000 AS day FROM generate_series(1, 100000) i",
           "ALTER TABLE plan_orders ADD PRIMARY KEY (id)", "CREATE INDEX ON plan_orders (customer)",
           "ANALYZE plan_orders")
    mysql.run("CREATE TABLE test.plan_customers (id int PRIMARY KEY, name varchar(20), shop int)"
              " SELECT seq AS id, concat('name ', seq) AS name, seq % 10 AS shop"
              " FROM test.seq_0_to_19999",
              "CREATE TABLE test.plan_shops (id int PRIMARY KEY, city varchar(20))"
              " SELECT seq AS id, concat('city ', seq % 3) AS city FROM test.seq_0_to_9",
              "ANALYZE TABLE test.plan_customers, test.plan_shops")


def explain(gateway, sql, *settings, options=""):
    return "\n".join(line for line, in gateway.run(*settings, f"EXPLAIN {options} {sql}"))


def nodes(gateway, sql, *settings):
    """The nodes of a statement that was run."""
    [([document],)] = gateway.run(*settings, f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}")
    found = [document["Plan"], *(shared["Plan"] for shared in document.get("Shared Plans", []))]
    for node in found:
        found += node.get("Plans", [])
    return found


def scans(gateway, sql, *settings):
    return [node for node in nodes(gateway, sql, *settings)
            if node["Node Type"] == "Scan" and node["Executed"]]


def rows_moved(gateway, sql, *settings):
    return sum(scan["Actual Rows"] for scan in scans(gateway, sql, *settings))


@pytest.mark.parametrize("sql, most", [
    ("SELECT id FROM pg.public.plan_orders WHERE total = 5", 101),
    ("SELECT id FROM pg.public.plan_orders WHERE day > now() - interval '2 days'", 300),
    ("SELECT shop, avg(total) FROM pg.public.plan_orders GROUP BY 1", 10),
    ("SELECT shop, avg(id) FROM mysql.test.plan_customers GROUP BY 1", 10),
    ("SELECT DISTINCT shop FROM mysql.test.plan_customers", 10),
    ("SELECT id + 1 FROM mysql.test.plan_customers ORDER BY name DESC LIMIT 3", 3),
    ("SELECT count(*) FROM mysql.test.plan_customers c"
     " JOIN mysql.test.plan_shops s ON s.id = c.shop WHERE s.city = 'city 1'", 1),
    ("SELECT id FROM pg.public.plan_orders a WHERE total = 5 AND NOT EXISTS"
     " (SELECT FROM pg.public.plan_orders b WHERE b.id = a.customer)", 1),
    ("SELECT id FROM pg.public.plan_orders UNION ALL SELECT id FROM mysql.test.plan_customers"
     " ORDER BY 1 LIMIT 4", 8),
    ("SELECT count(*) FROM (SELECT id FROM pg.public.plan_orders"
     " UNION ALL SELECT id FROM mysql.test.plan_customers) u", 2),
    ("SELECT * FROM pg.public.plan_orders o JOIN mysql.test.plan_customers c ON c.id = o.id"
     " WHERE c.id BETWEEN 5 AND 9", 10),
    ("SELECT * FROM pg.public.plan_orders o JOIN mysql.test.plan_customers c ON c.id = o.customer"
     " WHERE (o.id = 1 AND c.name = 'name 1') OR (o.id = 2 AND c.name = 'name 2')", 4),
    ("SELECT * FROM pg.public.plan_orders o JOIN mysql.test.plan_customers c ON c.id = o.customer"
     " LIMIT 5", 1000),
    ("SELECT c.name, o.id FROM mysql.test.plan_customers c LEFT JOIN pg.public.plan_orders o"
     " ON o.customer = c.id WHERE c.name = 'name 7'", 6),
    ("SELECT name, (SELECT sum(total) FROM pg.public.plan_orders WHERE customer = c.id)"
     " FROM mysql.test.plan_customers c WHERE name = 'name 7'", 2),
    ("SELECT * FROM pg.public.plan_orders o JOIN mysql.test.plan_customers c ON c.id = o.customer"
     " ORDER BY o.id DESC LIMIT 5", 1000),
    ("SELECT * FROM pg.public.plan_orders"
     " WHERE id > (SELECT max(id) * 5 FROM mysql.test.plan_customers)", 6),
    ("SELECT * FROM mysql.test.plan_customers c, pg.public.plan_orders o"
     " WHERE o.id = 30 AND c.id BETWEEN o.id AND o.id + 2", 4),
    ("SELECT o.id FROM pg.public.plan_orders o JOIN mysql.test.plan_shops s"
     " ON o.id::text = substr(s.city, 6)", 12),
    ("SELECT id FROM mysql.test.plan_customers WHERE upper(name) = 'NAME 7'", 1),
    ("SELECT id FROM mysql.test.plan_customers WHERE name ILIKE 'NAME 7_'", 10),
    ("SELECT c.id FROM pg.public.plan_orders o JOIN mysql.test.plan_customers c"
     " ON c.shop = o.id WHERE o.id IN (SELECT generate_series(9, 900))", 3000),
    ("SELECT o.shop, sum(c.id) FROM pg.public.plan_orders o JOIN mysql.test.plan_customers c"
     " ON c.shop = o.id WHERE o.id < 2000 GROUP BY 1", 2010),
    ("SELECT id FROM pg.public.plan_orders"
     " WHERE customer = (SELECT id FROM mysql.test.plan_customers WHERE name = 'name 7')", 6),
    ("SELECT sum(CASE WHEN shop = 1 THEN id * 1.5 ELSE 0 END) FROM mysql.test.plan_customers", 1),
    ("SELECT * FROM pg.public.plan_orders, mysql.test.plan_customers LIMIT 4 OFFSET 1", 10),
    ("SELECT name, (SELECT id FROM pg.public.plan_orders WHERE customer = c.id ORDER BY day, id"
     " LIMIT 1) FROM mysql.test.plan_customers c WHERE name = 'name 7'", 6),
    ("SELECT EXISTS (SELECT FROM pg.public.plan_orders WHERE customer = c.id)"
     " FROM mysql.test.plan_customers c WHERE name = 'name 7'", 6),
    ("SELECT id FROM mysql.test.plan_shops WHERE id > ALL"
     " (SELECT total FROM pg.public.plan_orders)", 12),
    ("SELECT id FROM mysql.test.plan_shops WHERE id NOT IN"
     " (SELECT shop FROM pg.public.plan_orders)", 20),
    ("SELECT o.id FROM mysql.test.plan_customers c JOIN pg.public.plan_orders o"
     " ON c.id IN (o.id, o.customer) WHERE c.name = 'name 7'", 10),
    ("SELECT count(*) FROM pg.public.plan_orders o"
     " LEFT JOIN mysql.test.plan_customers c ON c.id = o.customer", 1),
    ("SELECT * FROM (SELECT customer, shop, count(*) FROM pg.public.plan_orders"
     " GROUP BY customer, ROLLUP (shop)) s WHERE customer = 7", 5),
    (ONE_CUSTOMER, 6),
    (BY_SHOP, 20),
])
def test_few_rows_move(gateway, sql, most):
    assert rows_moved(gateway, sql) <= most, explain(gateway, sql)


@pytest.mark.parametrize("sql, absent", [
    ("SELECT o.id FROM pg.public.plan_orders o LEFT JOIN mysql.test.plan_customers c"
     " ON c.id = o.customer OR c.id = o.total", "Loop Join"),
    ("SELECT o.id FROM pg.public.plan_orders o JOIN mysql.test.plan_customers c"
     " ON c.shop = o.total OR (c.shop IS NULL AND o.total IS NULL)", "Loop Join"),
    ("SELECT count(*) FROM (SELECT * FROM pg.public.plan_orders ORDER BY day) o", "day"),
    ("SELECT id FROM pg.public.plan_orders WHERE extract(year FROM day) = 2024", "extract"),
    ("SELECT id FROM pg.public.plan_orders WHERE date_trunc('month', day) = '2024-03-01'", "trunc"),
    ("SELECT max(id) FROM (SELECT 1 AS part, id FROM pg.public.plan_orders UNION ALL"
     " SELECT 2, id FROM mysql.test.plan_customers) u WHERE part = 1", "Aggregate"),
])
def test_needless_work_is_left_out(gateway, sql, absent):
    assert absent not in explain(gateway, sql)


@pytest.mark.parametrize("sizes", [(3, 30000), (30000, 3)])
def test_a_cross_join_builds_on_the_smaller_side(gateway, sizes):
    plan = explain(gateway, "SELECT * FROM generate_series(1, %d) a, generate_series(1, %d) b"
                   % sizes)
    assert plan.index("(1, 30000)") < plan.index("(1, 3)")


def test_a_recursive_step_builds_on_what_stays_the_same(gateway):
    plan = explain(gateway, "WITH RECURSIVE r AS (SELECT 1 AS id UNION SELECT o.customer"
                   " FROM pg.public.plan_orders o JOIN r USING (id)) TABLE r")
    assert plan.index("Work Table") < plan.index("Scan pg")


@pytest.mark.parametrize("sql", [
    "WITH t0 AS (SELECT id FROM mysql.test.plan_shops)" + "".join(
        f", t{i + 1} AS (SELECT id FROM t{i} a JOIN t{i} b USING (id))" for i in range(40))
    + " TABLE t40",
    "SELECT count(*) FROM pg.public.plan_orders t" + "".join(
        f" JOIN pg.public.plan_orders t{i} USING (id)" for i in range(11)),
    "SELECT " + "CASE WHEN 10 / t.id > 0 THEN (SELECT " * 25 + "1"
    + " FROM pg.public.plan_orders WHERE id = 1) END" * 25 + " FROM pg.public.plan_orders t",
])
def test_planning_does_not_take_exponential_time(gateway, sql):
    assert explain(gateway, sql, "SET statement_timeout = '20s'")


def test_keys_reach_a_table_without_statistics(gateway, pg):
    pg.run("CREATE TABLE plan_fresh WITH (autovacuum_enabled = off) AS"
           " SELECT 'name ' || i AS name FROM generate_series(1, 100000) i")
    sql = ("SELECT c.id FROM pg.public.plan_fresh JOIN mysql.test.plan_customers c USING (name)"
           " WHERE c.id <= 12000")
    assert rows_moved(gateway, sql) == 24001


def test_a_table_that_was_never_analyzed_is_sampled(gateway, pg):
    pg.run("CREATE TYPE plan_mood AS ENUM ('glad')", "CREATE DOMAIN plan_count AS int",
           "CREATE TABLE plan_new WITH (autovacuum_enabled = off) AS SELECT i::plan_count AS id,"
           " (i % 4)::char(3) AS code, 'glad'::plan_mood AS mood, '::1'::inet AS host,"
           " i * 0.5 AS half FROM generate_series(1, 40000) i")
    [whole], *parts = (scans(gateway, f"SELECT id FROM pg.public.plan_new WHERE {test}")
                       for test in ("true", "code = '1'", "id > 30000"))
    assert all(0.2 < part["Plan Rows"] / whole["Plan Rows"] < 0.3 for [part] in parts)


def test_a_sample_does_not_search_a_table_for_visible_rows(pg, start_gateway):
    pg.run("CREATE ROLE plan_tenant LOGIN",
           "CREATE TABLE plan_hidden WITH (fillfactor = 10, autovacuum_enabled = off) AS"
           " SELECT generate_series(1, 100000) id",
           "ALTER TABLE plan_hidden ENABLE ROW LEVEL SECURITY",
           "CREATE POLICY nothing ON plan_hidden USING (pg_stat_force_next_flush() IS NULL)",
           "GRANT SELECT ON plan_hidden TO plan_tenant", "SELECT pg_stat_force_next_flush()")
    tenant = start_gateway({"pg": {**pg.properties, "connection-user": "plan_tenant"}})
    pages_read = "SELECT pg_stat_get_blocks_fetched('plan_hidden'::regclass)"
    [(before,)] = pg.run(pages_read)
    explain(tenant, "SELECT * FROM pg.public.plan_hidden JOIN generate_series(1, 2) id USING (id)")
    [(after,)] = pg.run(pages_read)
    assert 0 < after - before < 1500


def test_partitions_give_the_size_of_their_table(gateway, pg):
    pg.run("CREATE TABLE plan_parts (id int) PARTITION BY RANGE (id)",
           "CREATE TABLE plan_part PARTITION OF plan_parts DEFAULT",
           "INSERT INTO plan_parts SELECT generate_series(1, 5000)")
    [scan] = scans(gateway, "SELECT id FROM pg.public.plan_parts")
    assert 2500 < scan["Plan Rows"] < 10000


def test_a_sample_sees_through_values_that_repeat(gateway, mysql):
    mysql.run("CREATE TABLE plan_cycle (id int PRIMARY KEY)"
              " SELECT seq AS id, seq % 4000 AS turn FROM seq_0_to_19999")
    [scan] = scans(gateway, "SELECT id FROM mysql.test.plan_cycle WHERE turn = 0")
    assert scan["Plan Rows"] < 20


def test_a_sample_sees_rare_values_beside_common_ones(gateway, mysql):
    mysql.run("CREATE TABLE plan_skewed (id int PRIMARY KEY)"
              " SELECT seq AS id, if(seq % 5, seq % 2, seq) AS v FROM seq_0_to_19999")
    [plan, *_] = nodes(gateway, "SELECT DISTINCT v FROM mysql.test.plan_skewed")
    assert 2000 < plan["Plan Rows"] < 8000


def test_text_keys_without_an_index_are_tested_as_bytes(gateway, mysql):
    mysql.run("CREATE TABLE plan_names SELECT elt(seq % 4 + 1, 'é', 'É', 'é ', seq) AS name"
              " FROM seq_1_to_4000")
    sql = ("SELECT name FROM mysql.test.plan_names JOIN pg.public.plan_orders o"
           " ON name = chr(o.id) WHERE o.id = 233")
    assert "AS BINARY) IN (<key set 1>)" in explain(gateway, sql)
    assert rows_moved(gateway, sql) == 1001


def test_keys_can_use_the_index_behind_a_view(gateway, mysql):
    mysql.run("CREATE VIEW plan_seen AS SELECT * FROM plan_customers")
    plan = explain(gateway, "SELECT v.name FROM mysql.test.plan_seen v"
                   " JOIN pg.public.plan_orders o ON o.customer = v.id WHERE o.id = 7")
    assert "IN (<key set 1>)" in plan and "IS TRUE" not in plan


def test_long_lists_are_pushed(gateway):
    values = ",".join(map(str, range(19990, 119990)))
    sql = f"SELECT id FROM mysql.test.plan_customers WHERE id IN ({values})"
    assert rows_moved(gateway, sql) == 10


def test_an_empty_side_skips_the_other_scan(gateway):
    [scan] = scans(gateway, ONE_CUSTOMER.replace("name 7", "none"))
    assert scan["Catalog"] == "mysql"


def test_a_small_table_is_shipped(gateway):
    sql = BY_SHOP.replace("o.total", "o.total * s.id")
    assert rows_moved(gateway, sql) == 13
    assert rows_moved(gateway, sql, "SET disabled_rules = 'ship_table'") > 100000
    assert sorted(gateway.run(sql)) == sorted(gateway.run("SET pushdown = off", sql))


def test_an_aggregate_goes_below_a_join(gateway):
    assert rows_moved(gateway, BY_SHOP, "SET disabled_rules = 'ship_table'") == 20
    neither = "SET disabled_rules = 'ship_table, partial_aggregate'"
    assert rows_moved(gateway, BY_SHOP, neither) > 100000


@pytest.mark.parametrize("sql", [
    "WITH t AS ({0}) SELECT * FROM t WHERE n = (SELECT max(n) FROM t)",
    "SELECT * FROM ({0}) a WHERE n = (SELECT max(n) FROM ({0}) b)"])
def test_a_subtree_used_twice_is_read_once(gateway, sql):
    sql = sql.format("SELECT shop, sum(total) AS n FROM pg.public.plan_orders GROUP BY 1")
    assert sum(scan["Request"].count("plan_orders") for scan in scans(gateway, sql)) == 1


def test_sixty_tables_are_joined(gateway):
    names = ["pg.public.kinds", "mysql.test.plan_shops", "sqlite.main.items",
             "pg.public.plan_orders"]
    for link in ("t{0}.id = t0.id", "t{0}.id = t{1}.id + 0"):
        joins = "".join(f" JOIN {names[i % 4]} t{i} ON {link.format(i, i - 1)}"
                        for i in range(1, 60))
        sql = f"SELECT count(*) FROM mysql.test.plan_shops t0 {joins} WHERE t0.id < 3"
        assert gateway.run(sql) == [(2,)]


def test_explain_analyze_has_the_figures(gateway):
    by_catalog = {scan["Catalog"]: scan for scan in scans(gateway, ONE_CUSTOMER)}
    assert by_catalog["pg"]["Bytes"] > 0 and by_catalog["pg"]["Plan Rows"] > 0
    assert "1 keys, sent as a list" in by_catalog["pg"]["Dynamic Filters"][0]
    text = explain(gateway, ONE_CUSTOMER, options="ANALYZE")
    assert "actual rows=5 " in text and "Execution Time" in text


def test_explain_says_why_work_stays(gateway):
    sql = "SELECT id FROM mysql.test.plan_customers WHERE md5(name) ~ '^00'"
    assert "not pushed: " in explain(gateway, sql)
    assert "pushdown is off" in explain(gateway, sql, "SET pushdown = off")
    assert "push_filter is disabled" in explain(gateway, sql, "SET disabled_rules = push_filter")


@pytest.mark.parametrize("rule", ["partial_aggregate", "ship_table", "reorder_joins"])
def test_explain_names_a_rule_that_would_have_acted(gateway, rule):
    rules = "SET disabled_rules = partial_aggregate, ship_table, reorder_joins"
    assert f"rule {rule} is disabled" in explain(gateway, BY_SHOP, rules)


def test_an_average_is_grouped_once(gateway):
    [scan] = scans(gateway, "SELECT shop, avg(id), count(*) FROM mysql.test.plan_customers"
                   " GROUP BY 1")
    assert scan["Request"].count("GROUP BY") == 1


def test_openlookeng_base_module_pushes_no_join(start_gateway, mysql):
    gateway = start_gateway({"crm": mysql.properties | {"jdbc.pushdown-module": "BASE_PUSHDOWN"}})
    sql = "SELECT 1 FROM crm.test.plan_customers c JOIN crm.test.plan_shops s USING (id)"
    assert "rule push_join is blacklisted by crm" in explain(gateway, sql)


def test_no_rule_changes_an_answer(gateway):
    rules = [row[0] for row in gateway.run("SHOW RULES")]
    assert {"push_filter", "push_projection", "push_aggregate", "push_limit", "push_top_n",
            "push_join", "partial_aggregate", "ship_table", "dynamic_filter", "reorder_joins",
            "single_distinct_to_group_by"} <= set(rules)
    sql = f"SELECT count(DISTINCT sum) FROM ({BY_SHOP}) s WHERE sum > ALL ({ONE_CUSTOMER})"
    for disabled in [*rules, ",".join(rules)]:
        assert gateway.run(f"SET disabled_rules = '{disabled}'", sql) == [(3,)], disabled


def test_a_misspelt_rule_suggests_the_right_one(gateway, start_gateway, pg):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match='mean "push_aggregate"'):
        gateway.run("SET disabled_rules = 'push_join, push_agregate'")
    other = start_gateway({"crm": pg.properties | {"blacklist": "dynamic_filters"}})
    with pytest.raises(psycopg.Error, match=r'crm.properties:\d+: .*mean "dynamic_filter"'):
        other.run("SELECT * FROM crm.public.items")


@pytest.mark.parametrize("keys", [{"blacklist": "push_join , push_aggregate"},
                                  {"aggregation-pushdown.enabled": "false"},
                                  {"jdbc.pushdown-enabled": "false"}])
def test_a_blacklist_holds_for_its_catalog_alone(start_gateway, pg, keys):
    gateway = start_gateway({"crm": pg.properties | keys, "shop": pg})
    sql = "SELECT count(*) FROM {}.public.events"
    assert "rule push_aggregate is blacklisted by crm" in explain(gateway, sql.format("crm"))
    assert rows_moved(gateway, sql.format("crm")) == 5000
    assert rows_moved(gateway, sql.format("shop")) == 1


def test_openlookeng_class_names(start_gateway, pg):
    prefix = "io.prestosql.sql.planner.iterative.rule."
    names = f"{prefix}SingleDistinctAggregationToGroupBy, {prefix}NoSuchRuleHere"
    names += ",MultipleDistinctAggregationToMarkDistinct"
    cube = pg.properties | {"connector-planoptimizer-rule-blacklist": names}
    gateway = start_gateway({"cube": cube, "shop": pg})
    sql = "SELECT count(DISTINCT shop) FROM {}.public.plan_orders"
    assert "count(DISTINCT" in scans(gateway, sql.format("cube"))[0]["Request"]
    assert "count(DISTINCT" not in scans(gateway, sql.format("shop"))[0]["Request"]
    assert "NoSuchRuleHere" in gateway.process.log()


def test_statements_of_one_shape_share_a_prepared_statement(start_gateway, pg):
    gateway = start_gateway({"pg": pg})
    with gateway.connect() as connection:
        for key in range(1, 30):
            sql = f"SELECT total FROM pg.public.plan_orders WHERE id = {key} AND shop < {key + 20}"
            assert connection.execute(sql).fetchall() == [(key,)]
    [(query,)] = pg.run("SELECT query FROM pg_stat_activity WHERE query LIKE '%plan_orders%shop%'"
                        " AND pid <> pg_backend_pid() ORDER BY query_start DESC LIMIT 1")
    assert "$2" in query


def test_a_cached_plan_follows_arguments_and_the_clock(gateway):
    with gateway.connect() as connection:
        for keys in ([1], [2, 3], [], [None, 4]):
            rows = connection.execute(
                "SELECT id FROM mysql.test.items WHERE id = ANY (%s) ORDER BY 1", [keys]).fetchall()
            assert rows == [(key,) for key in keys if key]
        for key in (1, None, 2):
            rows = connection.execute("SELECT id FROM mysql.test.items WHERE id = %s::int", [key])
            assert rows.fetchall() == ([(key,)] if key else [])
        times = {connection.execute("SELECT now()").fetchone() for _ in range(3)}
        assert len(times) == 3


def test_a_cached_plan_does_not_outlive_its_table(gateway, pg):
    sql = "SELECT * FROM pg.public.plan_changing WHERE a = 1"
    pg.run("CREATE TABLE plan_changing AS SELECT 1 AS a")
    assert gateway.run(sql) == [(1,)]
    pg.run("ALTER TABLE plan_changing ADD b text DEFAULT 'new'")
    time.sleep(1.1)
    assert gateway.run(sql) == [(1, "new")]
