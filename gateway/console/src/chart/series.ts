/** Turns columns of a result into the numbers that a chart draws. */
import type { Column, Row } from "../api/types";

export const KINDS = ["Bar", "Line", "Scatter"] as const;

export interface Choice {
	kind: (typeof KINDS)[number];
	x: number;
	ys: number[];
}

export interface Series {
	/** On the axis "labels", x is a position in `labels`.  On "time", it is seconds since 1970. */
	axis: "labels" | "time" | "number";
	xs: number[];
	ys: (number | null)[][];
	labels: string[];
	/** Why some rows are not drawn, if so. */
	omission?: string;
}

const MAX_BARS = 200;
const USUAL_KINDS = { labels: "Bar", time: "Line", number: "Scatter" } as const;

function axisOf({ kind, type }: Column): Series["axis"] {
	if (kind === "number") return "number";
	return kind === "time" && /^(date|timestamp)/.test(type) ? "time" : "labels";
}

export function numberColumns(columns: Column[]): number[] {
	return [...columns.keys()].filter((i) => columns[i]!.kind === "number");
}

/** The first column that is no number, against the last that is. */
export function firstChoice(columns: Column[]): Choice {
	const x = Math.max(
		0,
		columns.findIndex((column) => column.kind !== "number"),
	);
	const kind = USUAL_KINDS[axisOf(columns[x]!)];
	return { kind, x, ys: numberColumns(columns).slice(-1) };
}

function asNumber(text?: string | null): number | null {
	return text && Number.isFinite(Number(text)) ? Number(text) : null;
}

/** Reads the date and time as they are written, which the axis then shows without a zone. */
function asSeconds(text?: string | null): number | null {
	const parts = /^(\d{4}-\d\d-\d\d)(?: ([\d:.]+)[-+\d:]*)?$/.exec(text ?? "");
	return parts && Date.parse(`${parts[1]}T${parts[2] ?? "00:00"}Z`) / 1000;
}

export function seriesOf(columns: Column[], rows: Row[], { kind, x, ys }: Choice): Series {
	const column = columns[x]!;
	const axis = kind === "Bar" ? "labels" : axisOf(column);
	const read = axis === "time" ? asSeconds : asNumber;
	const points = (kind === "Bar" ? rows.slice(0, MAX_BARS) : rows)
		.flatMap((row, position) => {
			const at = axis === "labels" ? position : read(row[x]);
			return at === null ? [] : [{ at, row }];
		})
		.sort((a, b) => a.at - b.at);
	const omission =
		kind === "Bar"
			? `Only the first ${MAX_BARS} rows are drawn.`
			: `Rows without a finite ${column.name} are not drawn.`;
	return {
		axis,
		xs: points.map(({ at }) => at),
		ys: ys.map((y) => points.map(({ row }) => asNumber(row[y]))),
		labels: points.map(({ row }) => row[x] ?? "NULL"),
		omission: points.length < rows.length ? omission : undefined,
	};
}
