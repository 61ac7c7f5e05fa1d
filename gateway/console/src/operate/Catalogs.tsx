/** The Catalogs view: each source's health, pool and rules. */
import { useState } from "preact/hooks";
import { ask } from "../api/query";
import type { Catalog, Me } from "../api/types";
import { catalogs, healths, loadCatalogs } from "../explore/catalogs";
import { SourceIcon } from "../explore/Source";
import { useLoad } from "../ui/async";
import { Button, IconButton } from "../ui/Button";
import { Facts } from "../ui/Facts";
import { bytes, duration, whole } from "../ui/format";
import { Empty, FailureNote } from "../ui/states";
import { CatalogDialog } from "./CatalogDialog";
import { Meter } from "./Meter";
import { RulesDialog } from "./Rules";
import "./operate.css";

const FIGURES = [
	"connections",
	"connections_in_use",
	"connections_limit",
	"waiting",
	"requests",
	"errors",
	"rows",
	"bytes",
] as const;

type Usage = Record<(typeof FIGURES)[number], number>;

async function loadUsage(): Promise<Map<string, Usage>> {
	const rows = await ask<[string, ...string[]]>(
		`SELECT name, ${FIGURES.join(", ")} FROM system.runtime.catalogs`,
	);
	return new Map(
		rows.map(([name, ...values]) => [
			name,
			Object.fromEntries(FIGURES.map((key, i) => [key, Number(values[i])])) as Usage,
		]),
	);
}

function UsageFacts({ usage }: { usage: Usage }) {
	const { connections, connections_in_use: inUse, connections_limit: limit, waiting } = usage;
	const facts = {
		Requests: whole(usage.requests),
		Errors: whole(usage.errors),
		Rows: whole(usage.rows),
		Received: bytes(usage.bytes),
	};
	return (
		<Facts facts={facts}>
			<div class="whole-line">
				<dt>Pool</dt>
				<dd>
					{limit ? (
						<Meter share={inUse / limit}>
							{inUse} of {limit} in use, {connections} open, {waiting} waiting
						</Meter>
					) : (
						"None"
					)}
				</dd>
			</div>
		</Facts>
	);
}

function CatalogCard({
	catalog,
	usage,
	onEdit,
}: {
	catalog: Catalog;
	usage?: Usage;
	onEdit?: () => void;
}) {
	const [showsRules, setShowsRules] = useState(false);
	const health = healths.value.get(catalog.name);
	return (
		<li class="catalog" aria-label={catalog.name}>
			<div class="row">
				<SourceIcon name={catalog.name} />
				<h2 class="clip">{catalog.name}</h2>
				<small>{catalog.connector}</small>
				<span class={`badge push ${health ? (health.ok ? "good" : "danger") : ""}`}>
					{health
						? health.ok
							? `up · ${duration(health.elapsed_ms)}`
							: "down"
						: "checking"}
				</span>
			</div>
			{health?.error && <FailureNote failure={health.error} />}
			{usage && <UsageFacts usage={usage} />}
			<div class="row last">
				<small class="clip">
					{catalog.blacklist.length
						? `Blacklist: ${catalog.blacklist.join(", ")}`
						: "No rule is blacklisted"}
				</small>
				<span class="push" />
				<Button onClick={() => setShowsRules(true)}>Rules</Button>
				{onEdit && <Button onClick={onEdit}>Edit</Button>}
			</div>
			{showsRules && <RulesDialog catalog={catalog} onClose={() => setShowsRules(false)} />}
		</li>
	);
}

export function Catalogs({ me }: { me: Me }) {
	const listing = useLoad(loadCatalogs);
	const usage = useLoad(async () => (me.admin ? loadUsage() : undefined), {
		interval: 5000,
		when: catalogs.value,
	});
	const [edited, setEdited] = useState<{ name?: string }>();
	const failure = listing.failure ?? usage.failure;
	return (
		<main class="page stack">
			<div class="row">
				<h1>Catalogs</h1>
				<span class="push" />
				<IconButton icon="refresh" label="Check again" onClick={listing.reload} />
				{me.admin && (
					<Button icon="plus" look="primary" onClick={() => setEdited({})}>
						Add catalog
					</Button>
				)}
			</div>
			{failure && <FailureNote failure={failure} />}
			{listing.value && !catalogs.value.length && (
				<Empty icon="source" title="No catalogs yet">
					A catalog names one source, such as a database or a folder of files.
				</Empty>
			)}
			<ul class="catalogs">
				{catalogs.value.map((catalog) => (
					<CatalogCard
						key={catalog.name}
						catalog={catalog}
						usage={usage.value?.get(catalog.name)}
						onEdit={me.admin ? () => setEdited(catalog) : undefined}
					/>
				))}
			</ul>
			{edited && (
				<CatalogDialog savedName={edited.name} onClose={() => setEdited(undefined)} />
			)}
		</main>
	);
}
