import type { ComponentProps } from "preact";
import { Icon, type IconName } from "./Icon";

type Props = ComponentProps<"button"> & { icon?: IconName; look?: "primary" | "danger" | "quiet" };

export function Button({ icon, look, children, ...rest }: Props) {
	return (
		<button type="button" class={`button ${look ?? ""}`} {...rest}>
			{icon && <Icon name={icon} />}
			{children}
		</button>
	);
}

export function IconButton({ icon, label, ...rest }: Props & { icon: IconName; label: string }) {
	return (
		<button type="button" class="button quiet icon" title={label} aria-label={label} {...rest}>
			<Icon name={icon} />
		</button>
	);
}

/** For the mouse alone, inside a tab or a line of the tree, whose own keys do the same. */
export function InnerButton(props: { icon: IconName; title: string; onClick: () => void }) {
	return (
		<span
			class="inner-button"
			aria-hidden="true"
			title={props.title}
			onClick={(event) => {
				event.stopPropagation();
				props.onClick();
			}}
		>
			<Icon name={props.icon} />
		</span>
	);
}
