/** Running and recent queries of every interface. */
import { useState } from "preact/hooks";
import { get, send } from "../api/http";
import { OWN_MARK } from "../api/query";
import type { Query } from "../api/types";
import { SourceFigures, SourceIcon } from "../explore/Source";
import { useAction, useLoad } from "../ui/async";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Facts } from "../ui/Facts";
import { bytes, duration, holds, moment, whole } from "../ui/format";
import { Callout, Empty, FailureNote, Loading } from "../ui/states";
import { editQuery } from "../workspace/sheets";
import { Table, type TableColumn } from "./Table";

const TONES = {
	queued: "",
	running: "active",
	finished: "good",
	failed: "danger",
	canceled: "warning",
};
const MOST_SHOWN = 200;
/** The server keeps a statement's first 1,023 bytes, less a character that would be split. */
const CUT_BYTES = 1020;

const isUnderWay = ({ state }: Query) => state === "running" || state === "queued";

function QueryDialog({ query, onClose }: { query: Query; onClose: () => void }) {
	const isCut = new TextEncoder().encode(query.sql).length >= CUT_BYTES;
	const facts = {
		State: query.state,
		User: query.user,
		Address: query.address,
		Started: moment(query.started),
		Time: duration(query.elapsed_ms),
		Rows: whole(query.rows),
		"Peak memory": bytes(query.peak_memory),
	};
	return (
		<Dialog
			title={`Query ${query.id}`}
			onClose={onClose}
			actions={
				!isCut && (
					<Button
						onClick={() => editQuery({ name: `Query ${query.id}`, sql: query.sql })}
					>
						Open in the editor
					</Button>
				)
			}
		>
			<pre class="code">{query.sql}</pre>
			{isCut && <Callout tone="warning">Only the start of a long statement is kept.</Callout>}
			{query.error && <Callout tone="danger">{query.error}</Callout>}
			<Facts facts={facts} />
			{query.sources.map((source) => (
				<SourceFigures source={source} />
			))}
		</Dialog>
	);
}

function columnsFor(
	open: (query: Query) => void,
	kill: (query: Query) => void,
): TableColumn<Query>[] {
	return [
		{
			heading: "State",
			show: ({ state }) => <span class={`badge ${TONES[state]}`}>{state}</span>,
		},
		{
			heading: "Statement",
			look: "fill",
			show: (query) => (
				<button type="button" class="clip mono link" onClick={() => open(query)}>
					{query.sql}
				</button>
			),
		},
		{
			heading: "Sources",
			look: "wide-only",
			show: ({ sources }) => (
				<span class="row">
					{sources.map(({ catalog }) => (
						<span class="row source-figures">
							<SourceIcon name={catalog} />
							{catalog}
						</span>
					))}
				</span>
			),
		},
		{ heading: "User", look: "wide-only", show: (query) => query.user },
		{ heading: "Started", look: "number wide-only", show: (query) => moment(query.started) },
		{ heading: "Time", look: "number", show: (query) => duration(query.elapsed_ms) },
		{ heading: "Rows", look: "number wide-only", show: (query) => whole(query.rows) },
		{
			heading: "Memory",
			look: "number wide-only",
			show: (query) => (query.peak_memory ? bytes(query.peak_memory) : "–"),
		},
		{
			heading: "",
			show: (query) =>
				isUnderWay(query) && (
					<Button look="danger" onClick={() => kill(query)}>
						Kill
					</Button>
				),
		},
	];
}

export function Queries({ title }: { title: string }) {
	const { value, failure, reload } = useLoad(() => get<Query[]>("queries"), { interval: 1000 });
	const killing = useAction();
	const [search, setSearch] = useState("");
	const [withOwn, setWithOwn] = useState(false);
	const [opened, setOpened] = useState<Query>();
	const kill = (query: Query) =>
		killing.act(() => send("DELETE", `queries/${query.id}`).then(reload));
	// Anyone can write the mark, so it hides nothing that is still running after a second.
	const isOwn = (query: Query) => query.sql.startsWith(OWN_MARK) && query.elapsed_ms < 1000;
	const shown = value
		?.filter(
			(query) =>
				(withOwn || !isOwn(query)) &&
				holds(`${query.state} ${query.user} ${query.sql}`, search),
		)
		.sort((a, b) => Number(isUnderWay(b)) - Number(isUnderWay(a)));
	return (
		<section class="stack">
			<div class="row wrap">
				<h2>{title}</h2>
				<label class="row push muted">
					<input
						type="checkbox"
						checked={withOwn}
						onChange={() => setWithOwn(!withOwn)}
					/>
					Show the console's own
				</label>
				<input
					type="search"
					aria-label="Filter queries"
					placeholder="Filter by text, user or state"
					value={search}
					onInput={(event) => setSearch(event.currentTarget.value)}
				/>
			</div>
			{[failure, killing.failure].map((fault) => fault && <FailureNote failure={fault} />)}
			{!shown && !failure && <Loading what="Loading" />}
			{shown?.length === 0 && (
				<Empty icon="history" title={search ? "No match" : "No queries yet"} />
			)}
			{!!shown?.length && (
				<Table
					label={title}
					columns={columnsFor(setOpened, kill)}
					items={shown.slice(0, MOST_SHOWN)}
					keyOf={(query) => query.id}
				/>
			)}
			{shown && shown.length > MOST_SHOWN && (
				<small>
					The first {MOST_SHOWN} of {whole(shown.length)}. Filter to see others.
				</small>
			)}
			{opened && (
				<QueryDialog
					query={value?.find((query) => query.id === opened.id) ?? opened}
					onClose={() => setOpened(undefined)}
				/>
			)}
		</section>
	);
}
