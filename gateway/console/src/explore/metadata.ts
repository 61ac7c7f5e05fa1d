/** What the sources hold, read when first needed and kept for the tree and for completion. */
import { signal } from "@preact/signals";
import { get } from "../api/http";
import { ask } from "../api/query";
import type { Upload } from "../api/types";
import { holds } from "../ui/format";
import { loadCatalogs } from "./catalogs";
import { type Path, qualify, TEMPORARY, withSchema } from "./names";

export const LEVELS = ["catalog", "schema", "table", "column"] as const;

export interface Entry {
	name: string;
	/** A catalog's connector, or a column's type. */
	detail?: string;
	comment?: string;
}

export const SEARCH_LIMIT = 300;

/** The gateway's own catalogs.  Its views are in `ferryql.public`. */
const VIEWS = ["ferryql", "public"] as const;
const BUILT_IN: Entry[] = [
	{ name: VIEWS[0], detail: "views" },
	{ name: "system", detail: "built in" },
];

const LISTINGS = ["SHOW SCHEMAS FROM", "SHOW TABLES FROM", "SHOW COLUMNS FROM"];

/** Counts the times that everything was forgotten. */
export const generation = signal(0);
const cache = new Map<string, Promise<unknown>>();

export function refreshMetadata(): void {
	cache.clear();
	generation.value++;
}

/** A failure is not kept. */
function cached<T>(key: string, load: () => Promise<T>): Promise<T> {
	if (!cache.has(key)) {
		const loading = load();
		cache.set(key, loading);
		loading.catch(() => cache.delete(key));
	}
	return cache.get(key) as Promise<T>;
}

async function temporaryEntries([, , table]: Path): Promise<Entry[]> {
	const tables = await cached("uploads", () => get<Upload[]>("uploads"));
	if (table === undefined) return tables.map(({ name }) => ({ name }));
	const columns = tables.find(({ name }) => name === table)?.columns ?? [];
	return columns.map(({ name, type }) => ({ name, detail: type }));
}

export function childrenOf(path: Path): Promise<Entry[]> {
	if (path[0] === TEMPORARY) return temporaryEntries(path);
	return cached(JSON.stringify(path), async () => {
		if (!path.length)
			return [
				...((await childrenOf([TEMPORARY])).length
					? [{ name: TEMPORARY, detail: "your tables" }]
					: []),
				...(await loadCatalogs()).map(({ name, connector }) => ({
					name,
					detail: connector ?? "",
				})),
				...BUILT_IN,
			];
		if (path.join() === VIEWS[0]) return [{ name: VIEWS[1] }];
		const rows = await ask<[string, string?, string?, string?] & string[]>(
			`${LISTINGS[path.length - 1]} ${qualify(path)}`,
		);
		return rows.map(([name, detail, , comment]) => ({ name, detail, comment }));
	});
}

/** pg_catalog calls a source's schema `catalog__schema`, and no catalog's name holds `__`. */
function splitSchema(joined: string): Path {
	if (joined === TEMPORARY) return withSchema([joined]);
	const at = joined.indexOf("__");
	return at < 0 ? [...VIEWS] : [joined.slice(0, at), joined.slice(at + 2)];
}

/** Not information_schema, which leaves out materialized views. */
const RELATIONS = "pg_class c JOIN pg_namespace n ON n.oid = relnamespace";
const IS_LISTED =
	"relkind IN ('r', 'v', 'm') AND nspname NOT IN ('pg_catalog', 'information_schema')";

export function allTables(): Promise<Path[]> {
	return cached("tables", async () => {
		const rows = await ask<[string, string]>(
			`SELECT nspname, relname FROM ${RELATIONS} WHERE ${IS_LISTED} ORDER BY 1, 2`,
		);
		return rows.map(([schema, table]) => [...splitSchema(schema), table]);
	});
}

export interface Match {
	path: Path;
	detail?: string;
}

export async function findTables(text: string): Promise<Match[]> {
	const found = (await allTables()).filter((path) => holds(path.join("."), text));
	return found.slice(0, SEARCH_LIMIT).map((path) => ({ path }));
}

export async function findColumns(text: string): Promise<Match[]> {
	const rows = await ask<[string, string, string, string]>(
		`SELECT nspname, relname, attname, format_type(atttypid, NULL)
		FROM ${RELATIONS} JOIN pg_attribute ON attrelid = c.oid
		WHERE ${IS_LISTED} AND attnum > 0 AND strpos(lower(attname), lower($1)) > 0
		ORDER BY 1, 2, attnum LIMIT ${SEARCH_LIMIT}`,
		[text],
	);
	return rows.map(([schema, table, column, detail]) => ({
		path: [...splitSchema(schema), table, column],
		detail,
	}));
}

/** Each function's name, and its signatures. */
export function allFunctions(): Promise<Map<string, string[]>> {
	return cached("functions", async () => {
		const functions = new Map<string, string[]>();
		for (const [name, result, takes] of await ask<[string, string, string]>("SHOW FUNCTIONS"))
			functions.set(name, [...(functions.get(name) ?? []), `(${takes}) → ${result}`]);
		return functions;
	});
}
