// Asks through node-postgres, and prints the answers as JSON.  Takes three queries.
import pg from "pg";
import Cursor from "pg-cursor";

const [join, large, slow] = process.argv.slice(2);
const client = new pg.Client();
await client.connect();

const rows = async (text, values, name) =>
	(await client.query({ text, values, name, rowMode: "array" })).rows;
const stateOf = (answer) => answer.then(() => "no error", (error) => error.code);

async function countRows() {
	const cursor = client.query(new Cursor(large));
	let count = 0;
	for (let some; (some = await cursor.read(3000)).length; ) count += some.length;
	return count;
}

async function cancelled() {
	const query = new pg.Query(slow);
	const ended = new Promise((resolve, reject) => query.on("end", resolve).on("error", reject));
	client.query(query);
	const timer = setInterval(() => new pg.Client().cancel(client, query), 100);
	return stateOf(ended).finally(() => clearInterval(timer));
}

const columns = `SELECT column_name FROM information_schema.columns
	WHERE table_schema = $1 AND table_name = $2 ORDER BY ordinal_position`;
const tables = "SELECT tablename FROM pg_tables WHERE schemaname = $1 ORDER BY 1";
console.log(JSON.stringify({
	schemas: (await rows("SELECT nspname FROM pg_namespace WHERE nspname ~ '__' ORDER BY 1")).flat(),
	tables: (await rows(tables, ["shop__public"])).flat(),
	columns: (await rows(columns, ["shop__public", "customers"])).flat(),
	error: await stateOf(rows("SELECT nothing, $1", [1])),
	join: await rows(join, [2, "Zoë 🚢"], "named"),
	large: await countRows(),
	cancel: await cancelled(),
}));
await client.end();
