/** The shapes of gateway/http/openapi.yaml that the console uses. */
export interface Fault {
	sqlstate: string;
	message: string;
	hint?: string;
	position?: number;
}

export interface Me {
	user: string;
	admin: boolean;
	trust: boolean;
	version: string;
}

export interface QueryRequest {
	sql: string;
	params?: string[];
	max_rows?: number;
	ref?: string;
	history?: boolean;
}

export interface Column {
	name: string;
	type: string;
	kind: "number" | "boolean" | "time" | "text" | "json" | "other";
}

/** Each value is in PostgreSQL's text form, so no digit is lost. */
export type Row = (string | null)[];

export interface Summary {
	row_count: number;
	more: boolean;
	command: string;
	elapsed_ms: number;
	notices?: { severity: string; message: string }[];
}

export interface Upload {
	name: string;
	rows: number;
	columns: { name: string; type: string; example?: string }[];
}

export interface SourceProgress {
	catalog: string;
	rows: number;
	bytes: number;
}

export interface Query {
	id: number;
	user: string;
	address: string;
	sql: string;
	state: "queued" | "running" | "finished" | "failed" | "canceled";
	started: string;
	elapsed_ms: number;
	rows: number;
	peak_memory: number;
	error: string | null;
	sources: SourceProgress[];
}

export interface NamedQuery {
	name: string;
	sql: string;
}

export interface SavedQuery extends NamedQuery {
	id: number;
	time: string;
}

export interface HistoryEntry {
	id: number;
	sql: string;
	time: string;
	elapsed_ms: number;
	rows: number;
	error: string | null;
}

export interface Catalog {
	name: string;
	connector: string | null;
	blacklist: string[];
}

export interface Health {
	ok: boolean;
	elapsed_ms: number;
	schemas?: number;
	warnings?: string[];
	error?: Fault;
}

/** Null stands for a saved secret. */
export type Properties = Record<string, string | null>;

export interface ConnectorKey {
	name: string;
	kind: "text" | "secret" | "bool" | "integer" | "duration" | "size";
	default: string | null;
}

export interface Connector {
	name: string;
	keys: ConnectorKey[];
}

export interface Status {
	uptime_seconds: number;
	sessions: number;
	queries_running: number;
	queries_finished: number;
	queries_failed: number;
	memory_bytes: number;
	memory_limit_bytes: number;
	resident_bytes: number;
}
