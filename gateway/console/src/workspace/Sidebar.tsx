/** Sources, saved queries and history, under one search box. */
import { useState } from "preact/hooks";
import { refreshMetadata } from "../explore/metadata";
import { Sources } from "../explore/Sources";
import { RemovalDialog } from "../explore/Tree";
import { IconButton } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Tabs } from "../ui/Tabs";
import { chooseFile } from "../upload/uploads";
import { History } from "./History";
import { Saved } from "./Saved";
import { drawerOpen } from "./sheets";
import "./Sidebar.css";

const PANELS = {
	Sources: { Panel: Sources, prompt: "Search tables and columns" },
	Saved: { Panel: Saved, prompt: "Search saved queries" },
	History: { Panel: History, prompt: "Search history" },
};
const NAMES = Object.keys(PANELS) as (keyof typeof PANELS)[];

export function focusSearch(): void {
	drawerOpen.value = true;
	requestAnimationFrame(() =>
		document.querySelector<HTMLInputElement>(".search input")?.select(),
	);
}

export function Sidebar() {
	const [name, setName] = useState(NAMES[0]!);
	const [search, setSearch] = useState("");
	const { Panel, prompt } = PANELS[name];

	function onKeyDown(event: KeyboardEvent) {
		if (event.key === "ArrowDown")
			document.querySelector<HTMLElement>(".side-panel :is(.tree, button)")?.focus();
	}

	return (
		<>
			<div class="bar">
				<Tabs
					label="Side bar"
					items={NAMES}
					selected={name}
					onSelect={(next) => {
						setName(next);
						setSearch("");
					}}
				/>
				<span class="push" />
				{name === "Sources" && (
					<>
						<IconButton icon="upload" label="Upload a CSV file" onClick={chooseFile} />
						<IconButton
							icon="refresh"
							label="Refresh sources"
							onClick={refreshMetadata}
						/>
					</>
				)}
			</div>
			<div class="search">
				<Icon name="search" />
				<input
					type="search"
					aria-label={prompt}
					placeholder={prompt}
					value={search}
					spellcheck={false}
					onInput={(event) => setSearch(event.currentTarget.value)}
					onKeyDown={onKeyDown}
				/>
			</div>
			<div class="side-panel" role="tabpanel" aria-label={name}>
				<Panel search={search.trim()} />
			</div>
			<RemovalDialog />
		</>
	);
}
