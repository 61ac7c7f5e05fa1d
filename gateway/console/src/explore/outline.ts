/** The lines of the tree of sources: what is unfolded, and the matches of a search. */
import { computed, effect, signal } from "@preact/signals";
import { asFailure, Failure } from "../api/failure";
import { childrenOf, type Entry, generation, LEVELS, type Match } from "./metadata";
import { type Path, TEMPORARY, withSchema } from "./names";

export interface Line {
	key: string;
	path: Path;
	entry: Entry;
	/** Absent for a line that cannot unfold. */
	open?: boolean;
	/** For a line that only says how its parent fares. */
	note?: "waiting" | "empty" | "failure";
}

const keyOf = (path: Path) => JSON.stringify(path);
const ROOT = keyOf([]);

const unfolded = signal<ReadonlySet<string>>(new Set([ROOT]));
const listings = signal<ReadonlyMap<string, Entry[] | Failure>>(new Map());

export const roots = computed(() => listings.value.get(ROOT));

async function load(key: string): Promise<Entry[] | Failure> {
	const listing = await childrenOf(JSON.parse(key) as Path).catch(asFailure);
	listings.value = new Map(listings.value).set(key, listing);
	return listing;
}

/** Loads the catalogs now, and all that is unfolded after each refresh. */
export function followMetadata(): void {
	effect(() => {
		void generation.value;
		for (const key of unfolded.peek()) void load(key);
	});
}

export async function setUnfolded(path: Path, open: boolean): Promise<void> {
	const keys = new Set(unfolded.value);
	keys[open ? "add" : "delete"](keyOf(path));
	unfolded.value = keys;
	const listing = open && (await load(keyOf(path)));
	const hasSchemas = path.length === 1 && path[0] !== TEMPORARY;
	if (hasSchemas && Array.isArray(listing) && listing.length === 1)
		await setUnfolded([...path, listing[0]!.name], true);
}

function linesBelow(parent: Path): Line[] {
	const listing = listings.value.get(keyOf(parent));
	const note = (kind: Line["note"], name: string): Line[] => [
		{ key: `${keyOf(parent)} note`, path: [...parent, ""], entry: { name }, note: kind },
	];
	if (!listing) return note("waiting", "Loading…");
	if (listing instanceof Failure) return note("failure", listing.message);
	if (!listing.length) return note("empty", `No ${LEVELS[parent.length]}s`);
	return listing.flatMap((entry) => {
		const path = [...(parent.length === 1 ? withSchema(parent) : parent), entry.name];
		const key = keyOf(path);
		const open = path.length < LEVELS.length ? unfolded.value.has(key) : undefined;
		return [{ key, path, entry, open }, ...(open ? linesBelow(path) : [])];
	});
}

export const browsedLines = computed(() => linesBelow([]));

/** The matches under their ancestors.  A table without matching columns unfolds as usual. */
export function matchedLines(matches: Match[]): Line[] {
	const lines = new Map<string, Line>();
	for (const match of [...matches].sort((a, b) =>
		keyOf(a.path.slice(0, 3)).localeCompare(keyOf(b.path.slice(0, 3))),
	))
		match.path.forEach((name, depth) => {
			const path = match.path.slice(0, depth + 1);
			const detail = path.length === match.path.length ? match.detail : undefined;
			if (name) lines.set(keyOf(path), { key: keyOf(path), path, entry: { name, detail } });
		});
	return [...lines.values()].flatMap((line, at, all) => {
		if (line.path.length !== 3 || all[at + 1]?.path.length === 4) return [line];
		const open = unfolded.value.has(line.key);
		return [{ ...line, open }, ...(open ? linesBelow(line.path) : [])];
	});
}
