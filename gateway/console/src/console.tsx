/** Starts the console. */
import "./ui/base.css";
import { render } from "preact";
import { asFailure } from "./api/failure";
import { get } from "./api/http";
import type { Me } from "./api/types";
import { loadReservedWords } from "./explore/names";
import { followMetadata } from "./explore/outline";
import { view } from "./shell/route";
import { Shell } from "./shell/Shell";
import { listenForShortcuts } from "./shell/shortcuts";
import { FailureNote } from "./ui/states";
import { applyTheme } from "./ui/theme";
import { listenForDrops } from "./upload/uploads";
import { focusEditor, restoreSheets } from "./workspace/sheets";

function start(me: Me): void {
	restoreSheets(me.user);
	render(<Shell me={me} />, document.body);
	listenForShortcuts();
	listenForDrops();
	if (view.value === "Query") focusEditor();
}

const asked = get<Me>("me");
applyTheme();
followMetadata();
loadReservedWords().catch(console.warn);
asked.then(start, (error) => render(<FailureNote failure={asFailure(error)} />, document.body));
