/** The login's temporary tables: sending a CSV file for one, and removing one. */
import { signal } from "@preact/signals";
import { Failure } from "../api/failure";
import { send } from "../api/http";
import type { Upload } from "../api/types";
import { refreshMetadata } from "../explore/metadata";
import { bytes } from "../ui/format";

/** The server would close the connection on more, and the browser then hides why. */
const MAX_BYTES = 32 * 1024 ** 2;
const MAX_NAME_LENGTH = 40;

/** The file that the dialog is about. */
export const chosenFile = signal<File | undefined>(undefined);

/** Options that are empty are inferred. */
export type CsvOptions = Record<string, string>;

const pathOf = (name: string) => `uploads/${encodeURIComponent(name)}`;

async function sendFile(method: string, path: string, file: File, options: CsvOptions) {
	if (file.size > MAX_BYTES)
		throw new Failure({
			sqlstate: "54000",
			message: `the file has ${bytes(file.size)}, and the limit is ${bytes(MAX_BYTES)}`,
			hint: "Use \\copy in psql, or put the file in the folder of a files catalog.",
		});
	const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value));
	const response = await send(method, `${path}?${query}`, {
		body: file,
		headers: { "Content-Type": "text/csv" },
	});
	return (await response.json()) as Upload;
}

export function preview(file: File, options: CsvOptions): Promise<Upload> {
	return sendFile("POST", `${pathOf("file")}/preview`, file, options);
}

export async function upload(name: string, file: File, options: CsvOptions): Promise<void> {
	await sendFile("PUT", pathOf(name), file, options);
	refreshMetadata();
}

export async function removeUpload(name: string): Promise<void> {
	await send("DELETE", pathOf(name));
	refreshMetadata();
}

/** A name that needs no quotes, unless it is a keyword. */
export function nameFor(file: File): string {
	const stem = file.name.replace(/\.[^.]*$/, "").toLowerCase();
	const words = stem.match(/[\p{L}\d]+/gu) ?? ["upload"];
	return words.join("_").replace(/^\d/, "t_$&").slice(0, MAX_NAME_LENGTH);
}

export function chooseFile(): void {
	const input = document.createElement("input");
	input.type = "file";
	input.accept = ".csv,.tsv,.txt,text/csv";
	input.onchange = () => (chosenFile.value = input.files?.[0]);
	input.click();
}

/** Takes a file that is dropped anywhere, before the editor could paste its text. */
export function listenForDrops(): void {
	function take(event: DragEvent) {
		if (!event.dataTransfer?.types.includes("Files")) return;
		event.preventDefault();
		event.stopPropagation();
		if (event.type === "drop") chosenFile.value = event.dataTransfer.files[0];
	}
	addEventListener("dragover", take, true);
	addEventListener("drop", take, true);
}
