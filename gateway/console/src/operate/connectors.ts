/** The keys that the catalog form shows first for each connector, with a sample of each value. */
const LOGIN = { "connection-user": "", "connection-password": "" };

const withUrl = (sample: string) => ({ "connection-url": sample, ...LOGIN });

const search = (name: string) => ({
	[`${name}.host`]: "search.example.com",
	[`${name}.port`]: "9200",
	[`${name}.auth.user`]: "",
	[`${name}.auth.password`]: "",
});

export const MAIN_KEYS: Record<string, Record<string, string>> = {
	postgresql: withUrl("jdbc:postgresql://localhost:5432/crm"),
	mysql: withUrl("jdbc:mysql://localhost:3306"),
	mariadb: withUrl("jdbc:mariadb://localhost:3306"),
	sqlite: { "connection-url": "jdbc:sqlite:/var/lib/app/orders.db" },
	odbc: withUrl("odbc:DSN=shop"),
	trino: withUrl("jdbc:trino://localhost:8080/hive"),
	kylin: withUrl("jdbc:kylin://localhost:7070/learn_kylin"),
	ferryql: withUrl("jdbc:ferryql://east.example.com:5433"),
	files: { "files.location": "/srv/lake" },
	hive: { "hive.metastore.uri": "thrift://localhost:9083" },
	mongodb: { "mongodb.connection-url": "mongodb://db.example.com:27017/" },
	redis: { "redis.nodes": "cache.example.com:6379", "redis.password": "" },
	kafka: { "kafka.nodes": "broker.example.com:9092" },
	hbase: { "hbase.zookeeper.quorum": "zk1.example.com,zk2.example.com" },
	elasticsearch: search("elasticsearch"),
	opensearch: search("opensearch"),
};
