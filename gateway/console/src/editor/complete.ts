/** Completes catalogs, schemas, tables, columns, functions and keywords. */
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import { allFunctions, allTables, childrenOf, LEVELS } from "../explore/metadata";
import { type Path, qualify, quote, TEMPORARY, withSchema } from "../explore/names";
import { KEYWORDS } from "./language";
import {
	expectsTable,
	isName,
	qualifierBefore,
	type TableReference,
	tableReferences,
	tokensOf,
} from "./references";
import { statementAt } from "./statements";

const SIGNATURES_SHOWN = 8;

/** A source that is down, or a name that is misspelt, only has nothing to offer. */
const orNone = <T>(loading: Promise<T[]>): Promise<T[]> => loading.catch(() => []);

/** The tables that a name may mean, since a search path or `catalog__schema` can shorten it. */
async function tablesMeant(path: Path): Promise<Path[]> {
	if (path[0] === TEMPORARY) return [withSchema(path)];
	if (path.length === 3) return [await inSourceCase(path)];
	const written = path.join(".").replace("__", ".").toLowerCase();
	return (await allTables())
		.filter((table) => `.${table.join(".")}`.toLowerCase().endsWith(`.${written}`))
		.sort((a, b) => Number(b[0] === TEMPORARY) - Number(a[0] === TEMPORARY));
}

/** An unquoted name matches the source's in any letter case. */
async function inSourceCase(written: Path): Promise<Path> {
	const path: string[] = [];
	for (const name of written) {
		const names = (await childrenOf(path)).map((entry) => entry.name);
		path.push(
			names.includes(name)
				? name
				: (names.find((other) => other.toLowerCase() === name) ?? name),
		);
	}
	return path;
}

async function membersOf(path: Path): Promise<Completion[]> {
	const type = LEVELS[path.length];
	if (!type) return [];
	const entries = await childrenOf(await inSourceCase(path));
	return entries.map(({ name, detail }) => ({
		label: name,
		apply: quote(name),
		detail,
		type,
		boost: 2,
	}));
}

async function columnsOf({ path }: TableReference): Promise<Completion[]> {
	const [table] = await tablesMeant(path);
	return table ? membersOf(table) : [];
}

async function tableOptions(): Promise<Completion[]> {
	return (await allTables()).map((path) => ({
		label: path[2]!,
		apply: qualify(path),
		detail: path.slice(0, 2).filter(Boolean).join("."),
		type: "table",
	}));
}

async function functionOptions(): Promise<Completion[]> {
	return [...(await allFunctions())].map(([label, signatures]) => ({
		label,
		type: "function",
		boost: /^(_|pg_)/.test(label) ? -20 : -1,
		info: signatures
			.slice(0, SIGNATURES_SHOWN)
			.map((signature) => label + signature)
			.join("\n"),
	}));
}

function optionsFor(
	qualifier: Path,
	wantsTable: boolean,
	tables: TableReference[],
): Promise<Completion[]>[] {
	const aliased =
		!wantsTable && qualifier.length === 1 && tables.find(({ alias }) => alias === qualifier[0]);
	if (aliased) return [columnsOf(aliased)];
	if (qualifier.length) return [membersOf(withSchema(qualifier))];
	if (wantsTable) return [membersOf([]), tableOptions()];
	const words = [
		...tables.map(({ alias }) => ({
			label: alias,
			apply: quote(alias),
			type: "table",
			boost: 1,
		})),
		...KEYWORDS.map((keyword) => ({ label: keyword.toUpperCase(), type: "keyword" })),
	];
	return [...tables.map(columnsOf), Promise.resolve(words), functionOptions()];
}

export async function complete({
	state,
	pos,
	explicit,
}: CompletionContext): Promise<CompletionResult | null> {
	if (/String|Comment|Number/.test(syntaxTree(state).resolveInner(pos, -1).name)) return null;
	const statement = statementAt(state, pos);
	const tokens = statement ? tokensOf(state, statement) : [];
	const typed = tokens.find((token) => token.from < pos && pos <= token.to && isName(token));
	const at = tokens.filter((token) => token.to <= (typed?.from ?? pos)).length;
	const qualifier = qualifierBefore(tokens, at);
	// A single letter, or the word after AS, is most often a new alias.
	const mayBeAlias =
		!typed || typed.text.length < 2 || tokens[at - 1]?.text.toLowerCase() === "as";
	if (!explicit && mayBeAlias && !qualifier.path.length) return null;

	const groups = optionsFor(
		qualifier.path,
		expectsTable(tokens, qualifier.start),
		tableReferences(tokens),
	);
	const options = (await Promise.all(groups.map(orNone))).flat();
	if (!typed?.text.startsWith('"'))
		return { from: typed?.from ?? pos, options, validFor: /^[\p{L}\d_]*$/u };

	// Inside quotes, the name is matched without them, and they are replaced along with it.
	const to = state.sliceDoc(pos, pos + 1) === '"' ? pos + 1 : pos;
	const replacing = (option: Completion): Completion => ({
		...option,
		apply: (view) => {
			const insert = String(option.apply ?? option.label);
			view.dispatch({
				changes: { from: typed.from, to, insert },
				selection: { anchor: typed.from + insert.length },
			});
		},
	});
	return { from: typed.from + 1, options: options.map(replacing) };
}
