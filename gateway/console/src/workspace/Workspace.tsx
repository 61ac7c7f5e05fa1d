/** The Query view: the side bar, the tabs, the editor and its output. */
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, IconButton, InnerButton } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Splitter } from "../ui/Splitter";
import { storedSignal } from "../ui/stored";
import { Tabs } from "../ui/Tabs";
import { OutputPane } from "./OutputPane";
import { SaveDialog } from "./Saved";
import type { Sheet } from "./sheet";
import {
	activeSheet,
	closeSheet,
	drawerOpen,
	editQuery,
	focusEditor,
	selectSheet,
	sheets,
} from "./sheets";
import { Sidebar } from "./Sidebar";
import "./Workspace.css";

const sidebarWidth = storedSignal("sidebar-width", 272);
const editorHeight = storedSignal("editor-height", 210);
export const saving = signal(false);

function SheetLabel({ sheet }: { sheet: Sheet }) {
	return (
		<>
			{sheet.running && <span class="spinner" />}
			<span class="clip">{sheet.name}</span>
			<InnerButton icon="close" title="Close (Delete)" onClick={() => closeSheet(sheet)} />
		</>
	);
}

function Toolbar({ sheet }: { sheet: Sheet }) {
	return (
		<div class="bar toolbar">
			<span class="narrow-only">
				<IconButton
					icon="sidebar"
					label="Side bar"
					aria-expanded={drawerOpen.value}
					onClick={() => (drawerOpen.value = !drawerOpen.value)}
				/>
			</span>
			<Tabs
				label="Open queries"
				items={sheets.value}
				selected={sheet}
				onSelect={selectSheet}
				onClose={closeSheet}
				show={(item) => <SheetLabel sheet={item} />}
			/>
			<IconButton icon="plus" label="New tab" onClick={() => editQuery()} />
			<span class="push" />
			<Button
				icon="save"
				look="quiet"
				aria-label="Save"
				title="Ctrl+S"
				onClick={() => (saving.value = true)}
			>
				<span class="wide-only">Save</span>
			</Button>
			<Button
				icon="plan"
				look="quiet"
				aria-label="Explain"
				title="Ctrl+Shift+Enter"
				onClick={() => sheet.explain(false)}
			>
				<span class="wide-only">Explain</span>
			</Button>
			{sheet.running ? (
				<Button icon="stop" look="danger" title="Ctrl+." onClick={() => sheet.cancel()}>
					Cancel
				</Button>
			) : (
				<Button icon="play" look="primary" title="Ctrl+Enter" onClick={() => sheet.run()}>
					Run
				</Button>
			)}
		</div>
	);
}

function Settings({ sheet }: { sheet: Sheet }) {
	if (!sheet.settings.value.length) return null;
	return (
		<div class="row wrap settings">
			<small>In force in this tab</small>
			{sheet.settings.value.map((setting) => (
				<button
					type="button"
					class="badge active row"
					aria-label={`Undo ${setting}`}
					onClick={() => sheet.dropSetting(setting)}
				>
					{setting}
					<Icon name="close" />
				</button>
			))}
		</div>
	);
}

function EditorPane({ sheet }: { sheet: Sheet }) {
	const pane = useRef<HTMLDivElement>(null);
	useLayoutEffect(() => pane.current!.replaceChildren(sheet.editor.element), [sheet]);
	return <div class="editor" ref={pane} style={{ height: `${editorHeight.value}px` }} />;
}

export function Workspace({ hidden }: { hidden: boolean }) {
	const sheet = activeSheet.value;
	return (
		<main class="workspace" hidden={hidden}>
			<aside
				onKeyDown={(event) => event.key === "Escape" && drawerOpen.value && focusEditor()}
				class={drawerOpen.value ? "open" : ""}
				style={{ width: `${sidebarWidth.value}px` }}
			>
				<Sidebar />
			</aside>
			<Splitter label="Width of the side bar" axis="x" size={sidebarWidth} />
			<div class={`sheet ${sheet.enlarged.value ? "enlarged" : ""}`}>
				<Toolbar sheet={sheet} />
				<Settings sheet={sheet} />
				<EditorPane sheet={sheet} />
				<Splitter label="Height of the editor" axis="y" size={editorHeight} />
				<OutputPane key={sheet.key} sheet={sheet} />
			</div>
			{saving.value && <SaveDialog sheet={sheet} onClose={() => (saving.value = false)} />}
		</main>
	);
}
