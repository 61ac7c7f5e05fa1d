/** Draws the lines of the tree that are in sight, and moves through them by keyboard. */
import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { InnerButton } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { clamp } from "../ui/format";
import { Icon } from "../ui/Icon";
import { rowsInSight, scrollToShow, useViewport } from "../ui/viewport";
import { removeUpload } from "../upload/uploads";
import { insertText, openSheet } from "../workspace/sheets";
import { LEVELS } from "./metadata";
import { qualify, quote, TEMPORARY } from "./names";
import { type Line, setUnfolded } from "./outline";
import { HealthDot, SourceIcon } from "./Source";
import "./Tree.css";

const LINE_HEIGHT = 26;
const INDENT = 12;
const PREVIEW_ROWS = 100;

const levelOf = (line: Line) => (line.note ? undefined : LEVELS[line.path.length - 1]);

const isRemovable = (line: Line) => levelOf(line) === "table" && line.path[0] === TEMPORARY;
/** The table whose removal waits to be confirmed. */
const doomed = signal<string | undefined>(undefined);

function remove(line: Line): void {
	if (isRemovable(line)) doomed.value = line.entry.name;
}

export function RemovalDialog() {
	const name = doomed.value;
	if (!name) return null;
	return (
		<Confirm
			title={`Remove ${name}`}
			verb="Remove"
			action={() => removeUpload(name)}
			onClose={() => (doomed.value = undefined)}
		>
			Queries will no longer find this temporary table.
		</Confirm>
	);
}

function toggle(line: Line): void {
	if (line.open !== undefined) void setUnfolded(line.path, !line.open);
}

function preview({ path, entry }: Line): void {
	openSheet({
		name: entry.name,
		sql: `SELECT * FROM ${qualify(path)} LIMIT ${PREVIEW_ROWS}`,
	}).run();
}

function insertName(line: Line): void {
	if (!line.note)
		insertText(levelOf(line) === "column" ? quote(line.entry.name) : qualify(line.path));
}

function activate(line: Line): void {
	const level = levelOf(line);
	(level === "table" ? preview : level === "column" ? insertName : toggle)(line);
}

function LineContent({ line }: { line: Line }) {
	const level = levelOf(line);
	const { name, detail } = line.entry;
	return (
		<>
			<span class="twisty">{line.open !== undefined && <Icon name="chevron" />}</span>
			{level === "catalog" ? <SourceIcon name={name} /> : level && <Icon name={level} />}
			<span class="clip name">{name}</span>
			<small class="clip push">{detail}</small>
			{level === "catalog" && <HealthDot name={name} />}
			{isRemovable(line) && (
				<InnerButton icon="trash" title="Remove (Delete)" onClick={() => remove(line)} />
			)}
			{level === "table" && (
				<InnerButton icon="play" title="Preview (Enter)" onClick={() => preview(line)} />
			)}
		</>
	);
}

export function Tree({ lines }: { lines: Line[] }) {
	const [scroller, viewport] = useViewport();
	const [currentKey, setCurrentKey] = useState("");
	const at = Math.max(
		0,
		lines.findIndex((line) => line.key === currentKey),
	);

	function moveTo(wanted: number) {
		const index = clamp(wanted, 0, lines.length - 1);
		const top = index * LINE_HEIGHT;
		setCurrentKey(lines[index]!.key);
		scroller.current!.scrollTop = scrollToShow(
			viewport.top,
			viewport.height,
			top,
			top + LINE_HEIGHT,
		);
	}

	function onKeyDown(event: KeyboardEvent) {
		const line = lines[at]!;
		const page = Math.floor(viewport.height / LINE_HEIGHT);
		const parent = () =>
			lines.findLastIndex((other, i) => i < at && other.path.length < line.path.length);
		const actions: Record<string, () => void> = {
			ArrowDown: () => moveTo(at + 1),
			ArrowUp: () => moveTo(at - 1),
			PageDown: () => moveTo(at + page),
			PageUp: () => moveTo(at - page),
			Home: () => moveTo(0),
			End: () => moveTo(Infinity),
			ArrowRight: () => (line.open === false ? toggle(line) : moveTo(at + 1)),
			ArrowLeft: () => (line.open ? toggle(line) : moveTo(parent())),
			Enter: () => (event.shiftKey ? insertName : activate)(line),
			Delete: () => remove(line),
			" ": () => toggle(line),
		};
		const action = actions[event.key];
		if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
		event.preventDefault();
		action();
	}

	function onClick(event: MouseEvent, line: Line) {
		setCurrentKey(line.key);
		(event.shiftKey || levelOf(line) === "column" ? insertName : toggle)(line);
	}

	return (
		<div
			class="tree"
			role="tree"
			aria-label="Sources"
			tabIndex={0}
			ref={scroller}
			aria-activedescendant={`tree-line-${at}`}
			onKeyDown={onKeyDown}
		>
			<div role="presentation" style={{ height: `${lines.length * LINE_HEIGHT}px` }}>
				{rowsInSight(viewport, LINE_HEIGHT, lines.length).map((index) => {
					const line = lines[index]!;
					const { name, detail, comment } = line.entry;
					const depth = line.path.length - Number(line.path[1] === "" && !line.note);
					return (
						<div
							key={line.key}
							id={`tree-line-${index}`}
							role="treeitem"
							class={line.note && `note ${line.note}`}
							aria-level={depth}
							aria-expanded={line.open}
							aria-selected={index === at}
							title={[name, detail, comment].filter(Boolean).join("\n")}
							style={{
								top: `${index * LINE_HEIGHT}px`,
								paddingLeft: `${depth * INDENT - 8}px`,
							}}
							onClick={(event) => onClick(event, line)}
						>
							<LineContent line={line} />
						</div>
					);
				})}
			</div>
		</div>
	);
}
