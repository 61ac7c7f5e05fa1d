/** The line below a result: how the run stands, and what each source has sent. */
import { SourceFigures } from "../explore/Source";
import { counted, duration } from "../ui/format";
import type { Run } from "./run";

function outcome(run: Run): string {
	const rows = counted(run.rowCount.value, "row");
	const after = run.rowCount.value ? ` after ${rows}` : "";
	return {
		running: run.rowCount.value ? `Running, ${rows} so far` : "Running",
		finished: run.partial ? `The first ${rows}` : run.columns.value.length ? rows : run.deed,
		failed: `Failed${after}`,
		canceled: `Canceled${after}`,
	}[run.state.value];
}

export function Progress({ run }: { run: Run }) {
	const state = run.state.value;
	return (
		<footer class="row wrap progress">
			<span class="row wrap figure outcome" role="status" aria-busy={state === "running"}>
				{state === "running" && <span class="spinner" />}
				<strong>{outcome(run)}</strong>
				<span class="muted">{duration(run.elapsed.value)}</span>
				{run.partial && run.rowCount.value > 0 && (
					<span class="badge warning">
						{state === "finished" ? "There are more: download them all" : "Incomplete"}
					</span>
				)}
			</span>
			{run.sources.value.map((source) => (
				<SourceFigures source={source} />
			))}
		</footer>
	);
}
