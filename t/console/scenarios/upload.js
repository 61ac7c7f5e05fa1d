// Uploading a spreadsheet, and statements that write.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";

const TARGETS = "Targets for the summer\n\nroute;target;due\n1;1.200,50;01/06/2024\n2;900;02/06/2024\n";

export async function joinsAnUploadedFile(ui) {
	const choosing = ui.page.waitForEvent("filechooser");
	await ui.button("Upload a CSV file").click();
	const file = { name: "Route targets.csv", mimeType: "text/csv", buffer: Buffer.from(TARGETS) };
	await (await choosing).setFiles(file);
	await ui.sees(/date-order/, ui.dialog.getByRole("alert"));
	await ui.dialog.getByLabel("date-order").selectOption("dmy");
	await ui.sees("2 rows, 3 columns", ui.dialog);
	await ui.sees("2024-06-01", ui.dialog);
	await ui.button("Add table").click();
	await ui.sees("numeric", ui.line("target"));

	await ui.write("SELECT * FROM route_t");
	await ui.press("Control+Space");
	await ui.sees("pg_temp", ui.page.getByRole("option", { name: /route_targets/ }));
	await ui.run("SELECT name, target FROM route_targets JOIN fleet.main.routes ON id = route");
	assert.deepEqual(await ui.row(1), ["Helsinki - Tallinn", "1200.50"]);

	await ui.line("route_targets").getByTitle("Remove").click();
	await ui.button("Remove").click();
	await ui.line("pg_temp").waitFor({ state: "detached" });
}

export async function takesADroppedFile(ui) {
	const dataTransfer = await ui.page.evaluateHandle(() => {
		const transfer = new globalThis.DataTransfer();
		transfer.items.add(new globalThis.File(["<b>n</b>\n7\n"], "2024.csv"));
		return transfer;
	});
	await ui.editor.dispatchEvent("drop", { dataTransfer });
	await ui.sees("<b>n</b>", ui.dialog);
	await ui.button("Add table").click();
	await ui.line("t_2024").getByTitle("Preview").click();
	await ui.cell("7").waitFor();
}

export async function tellsWhatAStatementWrote(ui) {
	await ui.run("CREATE TEMP TABLE notes AS SELECT generate_series(1, 1200) AS n");
	await ui.sees("Created: 1,200 rows", ui.progress);
	await ui.line("pg_temp").click();
	await ui.line("notes").waitFor();
	await ui.run("INSERT INTO notes VALUES (0)");
	await ui.sees("INSERT: 1 row", ui.progress);
	await ui.run("DROP TABLE notes");
	await ui.sees("DROP TABLE", ui.progress);
	await ui.line("notes").waitFor({ state: "detached" });
}
