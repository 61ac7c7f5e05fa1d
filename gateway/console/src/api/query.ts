/** Running SQL. */
import { Failure } from "./failure";
import { post, send } from "./http";
import type { Column, Fault, QueryRequest, Row, Summary } from "./types";

/** Starts the statements that the console runs for itself, so that Activity can leave them out. */
export const OWN_MARK = "/* console */ ";

type Line = Row | { columns: Column[] } | { end: Summary } | { error: Fault };

interface Receiver {
	signal?: AbortSignal;
	onColumns?: (columns: Column[]) => void;
	onRow: (row: Row) => void;
}

/** Hands over rows as they come.  A result without its last line is a failure. */
export async function streamQuery(request: QueryRequest, receiver: Receiver): Promise<Summary> {
	const response = await send("POST", "query", {
		body: { ...request, text: true, keep_temporary: true },
		headers: { Accept: "application/x-ndjson" },
		signal: receiver.signal,
	});
	const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
	let summary: Summary | undefined;
	let unfinished = "";
	for (let chunk; !(chunk = await reader.read()).done;) {
		const texts = chunk.value.split("\n");
		texts[0] = unfinished + texts[0];
		unfinished = texts.pop()!;
		for (const text of texts) {
			const line = JSON.parse(text) as Line;
			if (Array.isArray(line)) receiver.onRow(line);
			else if ("columns" in line) receiver.onColumns?.(line.columns);
			else if ("end" in line) summary = line.end;
			else throw new Failure(line.error);
		}
	}
	if (!summary) throw new Error("the result was cut short");
	return summary;
}

/** The rows of one of the console's own statements. */
export async function ask<T extends Row>(sql: string, params?: string[]): Promise<T[]> {
	const rows: T[] = [];
	await streamQuery({ sql: OWN_MARK + sql, params }, { onRow: (row) => rows.push(row as T) });
	return rows;
}

/** Has the browser stream the whole result to a file.  It must not write to a source again. */
export async function download(sql: string, format: "csv" | "spreadsheet" | "json"): Promise<void> {
	const link = document.createElement("a");
	const settings = { default_transaction_read_only: "on" };
	link.href = (await post<{ url: string }>("downloads", { sql, format, settings })).url;
	link.download = "";
	link.click();
}
