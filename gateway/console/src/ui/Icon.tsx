/** The icons, as strokes on a 16 by 16 square, and the logo. */
const STROKES = {
	alert: "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.01",
	chart: "M2.5 2.5v11h11M6 11V7.5M9 11V4.5M12 11V8.5",
	check: "m3 8.5 3.2 3.2L13 4.5",
	chevron: "m6 4 4 4-4 4",
	close: "m4 4 8 8M12 4l-8 8",
	column: "M3.5 4.5h9v7h-9zM6.5 4.5v7M9.5 4.5v7",
	copy: "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
	down: "M8 3v10M4.5 9.5 8 13l3.5-3.5",
	download: "M8 2.5v8M4.5 7.5 8 11l3.5-3.5M3 13.5h10",
	fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
	history: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 4.8V8l2.2 1.5",
	keyboard: "M1.5 4h13v8h-13zM4.5 6.7h.01M8 6.7h.01M11.5 6.7h.01M5.5 9.5h5",
	leave: "M6.5 2.5H3v11h3.5M7 8h7M11.5 5.5 14 8l-2.5 2.5",
	lower: "m4 6 4 4 4-4",
	minus: "M3 8h10",
	moon: "M13.5 9.5a5.8 5.8 0 1 1-7-7 4.8 4.8 0 0 0 7 7",
	plan: "M6 2h4v3.5H6zM2 10.5h4V14H2zM10 10.5h4V14h-4zM8 5.5V8M4 10.5V8h8v2.5",
	play: "M4.5 3v10l8-5z",
	plus: "M8 3v10M3 8h10",
	raise: "m4 10 4-4 4 4",
	refresh: "M13.3 9.5a5.5 5.5 0 1 1-.8-4.7M13 2v3.2H9.8",
	save: "M4 2.5h8v11l-4-3-4 3z",
	schema: "M2 3.5h4l1.5 1.7H14v7.3H2z",
	search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5l3 3",
	sidebar: "M2 3h12v10H2zM6 3v10",
	source: "M3 4c0-2.6 10-2.6 10 0S3 6.6 3 4v8c0 2.6 10 2.6 10 0V4M3 8c0 2.6 10 2.6 10 0",
	stop: "M4 4h8v8H4z",
	sun: "M8 5.3a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
	table: "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13",
	trash: "M3 4.5h10M6.5 4.5v-2h3v2M4.3 4.5l.5 9h6.4l.5-9",
	up: "M8 13V3M4.5 6.5 8 3l3.5 3.5",
	upload: "M8 11V3M4.5 6 8 2.5 11.5 6M3 13.5h10",
};

export type IconName = keyof typeof STROKES;

export function Icon({ name }: { name: IconName }) {
	return (
		<svg width="16" height="16" aria-hidden="true" fill="none" stroke="currentColor">
			<path
				d={STROKES[name]}
				stroke-width="1.3"
				stroke-linecap="round"
				stroke-linejoin="round"
			/>
		</svg>
	);
}

export function Logo({ size }: { size: number }) {
	return (
		<svg width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
			<rect width="24" height="24" rx="6" fill="var(--accent)" />
			<path
				d="M4 13h16l-2.5 5h-11zM7.5 8.5h9l1 3.3h-11zM10.5 5h3v2.3h-3z"
				fill="var(--on-accent)"
			/>
		</svg>
	);
}
