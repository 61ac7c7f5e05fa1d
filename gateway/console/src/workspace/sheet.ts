/** One tab: its text, its settings, and its last result and plan. */
import { type Signal, signal } from "@preact/signals";
import type { NamedQuery } from "../api/types";
import { Editor } from "../editor/editor";
import { type Excerpt, splitStatements } from "../editor/statements";
import { refreshMetadata } from "../explore/metadata";
import { Run } from "./run";

export const OUTPUTS = ["Rows", "Chart", "Plan"] as const;
export type Output = (typeof OUTPUTS)[number];

/** Counts the runs that have ended, each of which adds to the history. */
export const runsEnded = signal(0);

const SETTING = /^(set|reset|use)\s/i;
/** May change what tables there are.  The result tells only of the last statement. */
const DEFINITION = /\b(create|drop|alter|into|discard)\b/i;
const EXPLAIN = /^explain\s*(\([^)]*\)\s*(?=[\w(]))?((analy[sz]e|verbose)\s+)*/i;

let lastKey = 0;

export class Sheet {
	readonly key = ++lastKey;
	readonly name: Signal<string>;
	readonly sql: Signal<string>;
	readonly output = signal<Output>("Rows");
	/** The output has the editor's room as well. */
	readonly enlarged = signal(false);
	readonly result = signal<Run | undefined>(undefined);
	readonly plan = signal<Run | undefined>(undefined);
	/** Each request is a new session, so the SET and USE statements that ran are sent again. */
	readonly settings = signal<string[]>([]);
	private explained?: Excerpt;
	private madeEditor?: Editor;

	constructor({ name, sql }: NamedQuery) {
		this.name = signal(name);
		this.sql = signal(sql);
	}

	get editor(): Editor {
		return (this.madeEditor ??= new Editor(this.sql.value, (text) => (this.sql.value = text)));
	}

	get running(): boolean {
		return [this.result.value, this.plan.value].some((run) => run?.state.value === "running");
	}

	run(): void {
		const excerpt = this.editor.excerptToRun();
		if (!excerpt) return;
		this.cancel();
		const run = (this.result.value = this.start(excerpt, [""], true));
		this.plan.value = undefined;
		if (this.output.value === "Plan") this.output.value = "Rows";
		void run.ended.then(() => {
			runsEnded.value++;
			if (DEFINITION.test(excerpt.sql) && run.summary) refreshMetadata();
			const [first, second] = splitStatements(excerpt);
			if (run.summary && first && !second && SETTING.test(first.sql))
				this.keepSetting(first.sql.trimEnd());
		});
	}

	/** Shows the last statement's plan, under the settings before it: as estimated, or as measured. */
	explain(analyze: boolean, excerpt = this.editor.excerptToRun()): void {
		if (!excerpt) return;
		this.explained = excerpt;
		const statements = splitStatements(excerpt);
		const { sql, from } = statements.pop() ?? excerpt;
		const settings = statements.map((each) => each.sql).filter((text) => SETTING.test(text));
		const skipped = EXPLAIN.exec(sql)?.[0].length ?? 0;
		const statement = { sql: sql.slice(skipped), from: from + skipped };
		this.plan.value?.cancel();
		this.plan.value = this.start(
			statement,
			[...settings, `EXPLAIN (FORMAT JSON${analyze ? ", ANALYZE" : ""}) `],
			false,
		);
		this.output.value = "Plan";
	}

	measure(): void {
		this.explain(true, this.explained);
	}

	show(output: Output): void {
		if (output === "Plan" && !this.plan.value) this.explain(false, this.result.value?.excerpt);
		else this.output.value = output;
	}

	cancel(): void {
		this.result.value?.cancel();
		this.plan.value?.cancel();
	}

	dropSetting(setting: string): void {
		this.settings.value = this.settings.value.filter((other) => other !== setting);
	}

	private keepSetting(setting: string): void {
		this.dropSetting(setting);
		this.settings.value = [...this.settings.value, setting];
	}

	/** `before` are statements, of which the excerpt continues the last. */
	private start(excerpt: Excerpt, before: string[], history: boolean): Run {
		const run = new Run(excerpt, [...this.settings.value, ...before].join("\n;"), history);
		this.editor.closeCompletion();
		this.editor.clearError();
		void run.ended.then(() => {
			if (run.failure && run.failureOffset !== undefined)
				this.editor.showError(excerpt, run.failureOffset, run.failure.message);
		});
		return run;
	}
}
