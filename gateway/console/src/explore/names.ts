/** Names as SQL needs them written. */
import { ask } from "../api/query";

/** A catalog, then a schema, a table and a column, as far as it goes. */
export type Path = readonly string[];

/** The login's own tables.  In a path they have a schema too, which SQL and the tree leave out. */
export const TEMPORARY = "pg_temp";

export function withSchema(written: Path): Path {
	return written[0] === TEMPORARY ? [TEMPORARY, "", ...written.slice(1)] : written;
}

let reserved: Set<string> | undefined;

/** Until this has succeeded, every name is quoted, which is never wrong. */
export async function loadReservedWords(): Promise<void> {
	const rows = await ask<[string]>("SELECT word FROM pg_get_keywords() WHERE catcode <> 'U'");
	reserved = new Set(rows.flat());
}

export function quote(name: string): string {
	const plain = /^[a-z_][a-z0-9_]*$/.test(name) && reserved?.has(name) === false;
	return plain ? name : `"${name.replaceAll('"', '""')}"`;
}

export function unquote(written: string): string {
	return written.startsWith('"')
		? written.slice(1).replace(/"$/, "").replaceAll('""', '"')
		: written.toLowerCase();
}

export function qualify(path: Path): string {
	return path
		.filter((name, depth) => name || depth !== 1)
		.map(quote)
		.join(".");
}
