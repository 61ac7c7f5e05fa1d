/** The frame around the views. */
import { LOGIN_PAGE, send } from "../api/http";
import type { Me } from "../api/types";
import { Activity } from "../operate/Activity";
import { Catalogs } from "../operate/Catalogs";
import { IconButton } from "../ui/Button";
import { Logo } from "../ui/Icon";
import { theme, toggleTheme } from "../ui/theme";
import { UploadDialog } from "../upload/UploadDialog";
import { chosenFile } from "../upload/uploads";
import { Workspace } from "../workspace/Workspace";
import { Help } from "./Help";
import { addressOf, view, VIEWS } from "./route";
import { helpOpen } from "./shortcuts";
import "./Shell.css";

function logOut(): void {
	void send("POST", "logout").finally(() => location.assign(LOGIN_PAGE));
}

function Header({ me }: { me: Me }) {
	const dark = theme.value === "dark";
	return (
		<header class="top">
			<span class="row brand">
				<Logo size={22} />
				<span class="wide-only">FerryQL</span>
			</span>
			<nav aria-label="Views">
				{VIEWS.map((name) => (
					<a
						href={addressOf(name)}
						aria-current={name === view.value ? "page" : undefined}
					>
						{name}
					</a>
				))}
			</nav>
			<span class="push" />
			<span class="wide-only">
				<IconButton icon="keyboard" label="Keys" onClick={() => (helpOpen.value = true)} />
			</span>
			<IconButton
				icon={dark ? "sun" : "moon"}
				label={dark ? "Light theme" : "Dark theme"}
				onClick={toggleTheme}
			/>
			<span class="clip user wide-only">{me.user}</span>
			{!me.trust && <IconButton icon="leave" label="Log out" onClick={logOut} />}
		</header>
	);
}

/** The workspace is only hidden, so that it is as it was left. */
export function Shell({ me }: { me: Me }) {
	const file = chosenFile.value;
	return (
		<>
			<Header me={me} />
			<Workspace hidden={view.value !== "Query"} />
			{view.value === "Activity" && <Activity me={me} />}
			{view.value === "Catalogs" && <Catalogs me={me} />}
			{file && (
				<UploadDialog
					key={file}
					file={file}
					onClose={() => (chosenFile.value = undefined)}
				/>
			)}
			{helpOpen.value && (
				<Help version={me.version} onClose={() => (helpOpen.value = false)} />
			)}
		</>
	);
}
