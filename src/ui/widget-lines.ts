import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import type { TaskStatus } from "../../machines/plan.ts";
import { stepProgress } from "../../machines/progress.ts";
import type { Host } from "../host/host.ts";
import { oneLine } from "../text.ts";
import { formatSpend, STATUS_MARKS } from "./format.ts";
import { describeOutage, nextMove, planName, stageWords } from "./standing.ts";

/** pi cuts a widget at ten lines. */
const MAX_STEP_LINES = 6;

export interface WidgetLine {
	readonly text: string;
	readonly tone: ThemeColor;
}

const TONES: Record<TaskStatus, ThemeColor> = {
	pending: "dim",
	in_progress: "text",
	done: "success",
	blocked: "warning",
	failed: "error",
	skipped: "dim",
};

export function widgetLines(host: Host): WidgetLine[] {
	const { state, status } = host;
	if (status.state !== "planning" && status.state !== "running" && status.state !== "paused") return [];
	const steps = state.execution.hasTag("open") ? stepProgress(state) : [];
	const finished = steps.filter((step) => step.status === "done" || step.status === "skipped").length;
	const current = steps.findLastIndex((step) => step.status !== "pending");
	const first = Math.max(0, Math.min(current - 2, steps.length - MAX_STEP_LINES));
	const { outage } = state.execution.context;
	const hint =
		outage && state.execution.matches({ active: "waiting" }) ? describeOutage(outage) : nextMove(host, status);
	// The figures come first, so that a narrow terminal cuts the name.
	const heading = [
		stageWords(state, status),
		steps.length > 0 && `${finished}/${steps.length}`,
		formatSpend(host.spend),
		planName(state),
	];
	return [
		{ text: heading.filter(Boolean).join(" · "), tone: status.state === "paused" ? "warning" : "accent" },
		...steps.slice(first, first + MAX_STEP_LINES).map(({ title, status: stepStatus }, offset) => ({
			text: `${STATUS_MARKS[stepStatus]} ${first + offset + 1}. ${oneLine(title)}`,
			tone: TONES[stepStatus],
		})),
		...(hint ? [{ text: hint, tone: "muted" as const }] : []),
	];
}
