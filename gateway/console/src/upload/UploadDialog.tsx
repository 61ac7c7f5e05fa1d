/** Shows how a CSV file reads, and makes a temporary table of it. */
import { useState } from "preact/hooks";
import type { Upload } from "../api/types";
import { childrenOf } from "../explore/metadata";
import { TEMPORARY, withSchema } from "../explore/names";
import { setUnfolded } from "../explore/outline";
import { Table, type TableColumn } from "../operate/Table";
import { useAction, useLoad } from "../ui/async";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { counted } from "../ui/format";
import { Callout, FailureNote, Loading } from "../ui/states";
import { type CsvOptions, nameFor, preview, upload } from "./uploads";
import "./UploadDialog.css";

/** Each option's values, with their labels.  The server's hints call the options by these names. */
const CHOICES: Record<string, Record<string, string>> = {
	delimiter: { "": "Inferred", ",": "Comma", ";": "Semicolon", tab: "Tab", "|": "Bar" },
	header: { "": "Inferred", true: "Has names", false: "Has none" },
	encoding: {
		"": "UTF-8",
		...Object.fromEntries(
			"windows-1252 windows-1250 windows-1251 UTF-16 MACINTOSH CP932 GB18030 BIG5 CP949"
				.split(" ")
				.map((name) => [name, name]),
		),
	},
	"date-order": { "": "Inferred", dmy: "Day first (dmy)", mdy: "Month first (mdy)" },
	"decimal-separator": { "": "Inferred", ".": "Point", ",": "Comma" },
	"pad-short-rows": { "": "No", true: "Yes, with NULL" },
};

const COLUMNS: TableColumn<Upload["columns"][number]>[] = [
	{ heading: "Column", show: (column) => column.name },
	{ heading: "Type", show: (column) => column.type, look: "muted" },
	{ heading: "First value", show: (column) => column.example, look: "fill" },
];

function Options(props: { options: CsvOptions; onChange: (options: CsvOptions) => void }) {
	return (
		<div class="csv-options">
			{Object.entries(CHOICES).map(([name, choices]) => (
				<label class="field">
					{name}
					<select
						value={props.options[name] ?? ""}
						onChange={(event) =>
							props.onChange({ ...props.options, [name]: event.currentTarget.value })
						}
					>
						{Object.entries(choices).map(([value, label]) => (
							<option value={value}>{label}</option>
						))}
					</select>
				</label>
			))}
		</div>
	);
}

function Columns({ table }: { table: Upload }) {
	return (
		<>
			<small role="status">
				{counted(table.rows, "row")}, {counted(table.columns.length, "column")}. Only you
				will see the table, until you log out.
			</small>
			<Table label="Columns" columns={COLUMNS} items={table.columns} keyOf={(c) => c.name} />
		</>
	);
}

export function UploadDialog({ file, onClose }: { file: File; onClose: () => void }) {
	const [name, setName] = useState(nameFor(file));
	const [options, setOptions] = useState<CsvOptions>({});
	const read = useLoad(() => preview(file, options), { when: options });
	const taken = useLoad(() => childrenOf([TEMPORARY])).value?.some((t) => t.name === name);
	const { busy, failure = read.failure, act } = useAction();

	async function add() {
		await upload(name, file, options);
		await setUnfolded([TEMPORARY], true);
		await setUnfolded([...withSchema([TEMPORARY]), name], true);
		onClose();
	}

	return (
		<Dialog
			title={`Upload ${file.name}`}
			onClose={onClose}
			onSubmit={() => act(add)}
			actions={
				<Button
					type="submit"
					look="primary"
					disabled={busy || !read.value || !!read.failure}
				>
					Add table
				</Button>
			}
		>
			<label class="field">
				Table name
				<input
					required
					autofocus
					pattern="[^\/.]+"
					title="Any name without a slash or a full stop"
					spellcheck={false}
					value={name}
					onInput={(event) => setName(event.currentTarget.value)}
				/>
			</label>
			{taken && !busy && <Callout tone="warning">This replaces your table {name}.</Callout>}
			<Options options={options} onChange={setOptions} />
			{failure && <FailureNote failure={failure} />}
			{!read.failure &&
				(read.value ? <Columns table={read.value} /> : <Loading what="Reading" />)}
		</Dialog>
	);
}
