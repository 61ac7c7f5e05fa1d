/** Labelled figures.  One that is false or undefined is left out. */
import type { ComponentChildren } from "preact";

export function Facts(props: {
	facts: Record<string, string | false | undefined>;
	children?: ComponentChildren;
}) {
	return (
		<dl class="facts">
			{Object.entries(props.facts).map(
				([label, fact]) =>
					fact && (
						<div>
							<dt>{label}</dt>
							<dd>{fact}</dd>
						</div>
					),
			)}
			{props.children}
		</dl>
	);
}
