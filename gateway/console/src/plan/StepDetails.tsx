/** All that the plan says of one step. */
import { IconButton } from "../ui/Button";
import { Facts } from "../ui/Facts";
import { bytes, duration, whole } from "../ui/format";
import { Callout } from "../ui/states";
import type { Step } from "./model";

export function StepDetails({ step, onClose }: { step: Step; onClose: () => void }) {
	const { measured, estimate } = step;
	const figures = {
		"Estimated rows": estimate !== undefined && whole(estimate),
		Rows: measured && whole(step.rows),
		Time: measured && duration(measured.milliseconds),
		Received: measured?.bytes !== undefined && bytes(measured.bytes),
	};
	const texts = [
		...(step.request ? [[`Sent to ${step.catalog}`, step.request]] : []),
		...step.details,
		...step.filters.map(({ text }) => ["Dynamic filter", text]),
	];
	return (
		<section class="step-details stack" aria-label="Step" tabIndex={0}>
			<div class="row">
				<h2 class="clip">{step.title}</h2>
				<span class="push" />
				<IconButton icon="close" label="Close" onClick={onClose} />
			</div>
			{step.notes.map((note) => (
				<Callout tone="warning">{note}</Callout>
			))}
			{texts.map(([label, text]) => (
				<div class="field">
					<h3>{label}</h3>
					<pre class="code">{text}</pre>
				</div>
			))}
			<Facts facts={figures} />
		</section>
	);
}
