/** One execution of a statement: its rows so far, its progress, and how it ended. */
import { batch, signal } from "@preact/signals";
import { asFailure, type Failure } from "../api/failure";
import { get } from "../api/http";
import { streamQuery } from "../api/query";
import type { Column, Query, Row, SourceProgress, Summary } from "../api/types";
import type { Excerpt } from "../editor/statements";
import { counted } from "../ui/format";

const MAX_ROWS = 100_000;
/** So that a result of long values cannot exhaust the page's memory. */
const MAX_CHARACTERS = 200_000_000;
const TICK_MS = 100;
const POLL_MS = 250;

export class Run {
	readonly state = signal<"running" | "finished" | "failed" | "canceled">("running");
	readonly columns = signal<Column[]>([]);
	/** Grows in place; `rowCount` follows it a few times a second. */
	readonly rows: Row[] = [];
	readonly rowCount = signal(0);
	readonly elapsed = signal(0);
	readonly sources = signal<SourceProgress[]>([]);
	summary?: Summary;
	failure?: Failure;
	readonly ended: Promise<void>;

	private readonly ref = crypto.getRandomValues(new Uint32Array(2)).join("-");
	private readonly started = performance.now();
	private readonly aborter = new AbortController();
	private characters = 0;

	/** `prefix` is what the console puts before the user's text. */
	constructor(
		readonly excerpt: Excerpt,
		private readonly prefix: string,
		history: boolean,
	) {
		this.ended = this.receive(history);
		void this.followProgress();
	}

	get sql(): string {
		return this.prefix + this.excerpt.sql;
	}

	/** Whether the statement has more rows than are here. */
	get partial(): boolean {
		return this.state.value !== "running" && (this.summary?.more ?? true);
	}

	/** What a statement without a result has done, as in "INSERT: 3 rows" or "DROP TABLE". */
	get deed(): string {
		const command = this.summary?.command || "Done";
		const [, verb, count] = /^(\D+?)(?: 0)? (\d+)$/.exec(command) ?? [];
		if (!verb) return command;
		// This is the tag of CREATE ... AS, as in PostgreSQL.
		return `${verb === "SELECT" ? "Created" : verb}: ${counted(Number(count), "row")}`;
	}

	/** Where in the excerpt the failure points.  The server counts code points, from 1. */
	get failureOffset(): number | undefined {
		const position = this.failure?.position;
		const offset = position
			? [...this.sql].slice(0, position - 1).join("").length - this.prefix.length
			: -1;
		return offset < 0 ? undefined : offset;
	}

	/** The server stops a statement whose connection closes. */
	cancel(): void {
		this.aborter.abort();
	}

	private addRow(row: Row): void {
		this.rows.push(row);
		for (const value of row) this.characters += value?.length ?? 0;
		if (this.characters > MAX_CHARACTERS) this.cancel();
	}

	private publish(): void {
		this.rowCount.value = this.rows.length;
		this.elapsed.value = this.summary?.elapsed_ms ?? performance.now() - this.started;
	}

	private async receive(history: boolean): Promise<void> {
		const ticker = setInterval(() => this.publish(), TICK_MS);
		const { signal } = this.aborter;
		try {
			this.summary = await streamQuery(
				{ sql: this.sql, ref: this.ref, max_rows: MAX_ROWS, history },
				{
					signal,
					onColumns: (columns) => (this.columns.value = columns),
					onRow: (row) => this.addRow(row),
				},
			);
		} catch (error) {
			if (!signal.aborted) this.failure = asFailure(error);
		}
		clearInterval(ticker);
		batch(() => {
			this.publish();
			const canceled = signal.aborted && this.characters <= MAX_CHARACTERS;
			this.state.value = this.failure ? "failed" : canceled ? "canceled" : "finished";
		});
	}

	/** Asks once more after the end, for the final figures. */
	private async followProgress(): Promise<void> {
		for (let last = false; !last;) {
			await Promise.race([
				this.ended,
				new Promise((resolve) => setTimeout(resolve, POLL_MS)),
			]);
			last = this.state.value !== "running";
			const [query] = await get<Query[]>(`queries?ref=${this.ref}`).catch(() => []);
			if (query) this.sources.value = query.sources;
		}
	}
}
