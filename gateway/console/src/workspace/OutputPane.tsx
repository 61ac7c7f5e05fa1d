/** Below the editor: the result as rows or a chart, or the plan. */
import { download } from "../api/query";
import { Chart } from "../chart/Chart";
import { Grid } from "../grid/Grid";
import { PlanView } from "../plan/PlanView";
import { useAction } from "../ui/async";
import { Button, IconButton } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { Callout, Empty, FailureNote, Loading } from "../ui/states";
import { Tabs } from "../ui/Tabs";
import { Progress } from "./Progress";
import type { Run } from "./run";
import { OUTPUTS, type Sheet } from "./sheet";
import { Welcome } from "./Welcome";
import "./OutputPane.css";

const DOWNLOADS = [
	{ format: "csv", label: "CSV", note: "Every value exactly as it is" },
	{
		format: "spreadsheet",
		label: "CSV for spreadsheets",
		note: "Text that starts like a formula stays text",
	},
	{ format: "json", label: "JSON", note: "Columns, then rows" },
] as const;

function Messages({ sheet, run }: { sheet: Sheet; run: Run }) {
	if (run.state.value === "running") return null;
	const offset = run.failureOffset;
	return (
		<>
			{run.failure && (
				<FailureNote failure={run.failure}>
					<span class="row">
						<span class="badge">SQLSTATE {run.failure.sqlstate}</span>
						{offset !== undefined && (
							<Button onClick={() => sheet.editor.goTo(run.excerpt, offset)}>
								Go to the error
							</Button>
						)}
					</span>
				</FailureNote>
			)}
			{run.summary?.notices?.map((notice) => (
				<Callout tone="warning">{notice.message}</Callout>
			))}
		</>
	);
}

function Content({ sheet, run }: { sheet: Sheet; run: Run }) {
	const state = run.state.value;
	const columns = run.columns.value;
	const output = sheet.output.value;
	if (output === "Plan" && state === "finished")
		return <PlanView json={run.rows[0]![0]!} onAnalyze={() => sheet.measure()} />;
	if (output === "Rows" && (run.rowCount.value || (state === "finished" && columns.length)))
		return <Grid key={run} columns={columns} rows={run.rows} count={run.rowCount.value} />;
	if (state === "running") return <Loading what="Running" />;
	if (output === "Chart" && run.rows.length)
		return <Chart key={run} columns={columns} rows={run.rows} />;
	if (state === "canceled") return <Empty icon="stop" title="Canceled" />;
	return state === "finished" ? (
		<Empty icon="check" title={columns.length ? "No rows" : run.deed} />
	) : null;
}

export function OutputPane({ sheet }: { sheet: Sheet }) {
	const { failure, act } = useAction();
	const output = sheet.output.value;
	const enlarged = sheet.enlarged.value;
	const result = sheet.result.value;
	const run = output === "Plan" ? sheet.plan.value : result;
	if (!result && !sheet.plan.value) return <Welcome />;
	const downloads = DOWNLOADS.map((item) => ({
		...item,
		act: () => act(() => download(result!.sql, item.format)),
	}));
	return (
		<section class="output" aria-label="Output">
			<div class="bar">
				<Tabs
					label="Output"
					items={OUTPUTS}
					selected={output}
					onSelect={(next) => sheet.show(next)}
				/>
				<span class="push" />
				{output !== "Plan" &&
					!!result?.columns.value.length &&
					result.state.value !== "failed" && (
						<Menu label="Download" icon="download" items={downloads} />
					)}
				<IconButton
					icon={enlarged ? "lower" : "raise"}
					label={enlarged ? "Show the editor" : "Hide the editor"}
					onClick={() => (sheet.enlarged.value = !enlarged)}
				/>
			</div>
			<div class="output-body" role="tabpanel" aria-label={output}>
				{failure && <FailureNote failure={failure} />}
				{run && <Messages sheet={sheet} run={run} />}
				{run ? (
					<Content sheet={sheet} run={run} />
				) : (
					<Empty icon="play" title="Run the statement to see its result" />
				)}
			</div>
			{run && (output !== "Plan" || run.state.value === "running") && <Progress run={run} />}
		</section>
	);
}
