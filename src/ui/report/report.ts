import { INITIAL_STATE, type State } from "../../../machines/state.ts";
import { lifecycle } from "../../../machines/status.ts";
import type { Cost, Spend } from "../../host/ledger.ts";
import { lines } from "../../text.ts";
import type { FileChange } from "../../verify/checkpoints.ts";
import { formatSpend, KIND_NAMES } from "../format.ts";
import { countGrades } from "../grades.ts";
import { blocks, bullets, type Pen, section } from "../markdown.ts";
import type { Decision } from "./history.ts";
import { describeOverrides } from "./overrides.ts";
import { type Row, rowsOf, tasksSection } from "./tasks.ts";
import { auditsSection, checksSection } from "./verdicts.ts";

/** The first line of every report. It does not show, and tells a file that may be replaced. */
export const REPORT_MARK = "<!-- Waymark report -->";

const MAX_FILES = 100;
const MAX_ITEMS = 50;
const PROSE_LENGTH = 3000;

export interface ReportFacts {
	readonly state: State;
	readonly spend: Spend;
	readonly decisions: readonly Decision[];
	/** Absent without checkpoints. `isPresent`: compared with the files as they are now, and not as the plan left them. */
	readonly files: { readonly changes: readonly FileChange[]; readonly isPresent: boolean } | undefined;
	readonly changedTests: readonly string[];
	readonly damage?: string | undefined;
}

/** Markdown for a pull request. What a reviewer must not miss comes before the tasks. */
export function writeReport(facts: ReportFacts, pen: Pen): string {
	const { state, decisions, changedTests, spend } = facts;
	const { plan } = state.execution.context;
	const rows = rowsOf(state);
	const overrides = decisions.flatMap((decision) => describeOverrides(decision, pen));
	return blocks(
		REPORT_MARK,
		`# ${pen.text(plan.objective) || KIND_NAMES[plan.kind]}`,
		overview(facts, rows, pen),
		pen.quote(plan.description, PROSE_LENGTH),
		outcomeSection(state, pen),
		section(
			"For the user to review",
			bullets(plan.contract?.userReviewItems ?? [], MAX_ITEMS, (item) => pen.text(item)),
		),
		section(
			"The user's decisions",
			bullets(overrides, MAX_ITEMS, (override) => override),
		),
		section(
			"Existing tests that were changed or deleted",
			bullets(changedTests, MAX_FILES, (path) => pen.code(path)),
		),
		tasksSection(state, rows, pen),
		checksSection(plan, pen),
		auditsSection(plan, pen),
		filesSection(facts, pen),
		section(
			"Cost by model",
			bullets([...spend.byModel], MAX_ITEMS, ([model, cost]) => `${pen.code(model)}: ${exactCost(cost)}`),
		),
	);
}

function overview({ state, spend, damage }: ReportFacts, rows: readonly Row[], pen: Pen): string {
	const { plan, program, pause } = state.execution.context;
	// The next plan may be in the making already.
	const stage = lifecycle({ ...state, planning: INITIAL_STATE.planning });
	return lines(
		`- **State:** ${stage}${pause ? ` (${pause.reason.replace("_", " ")})` : ""}`,
		damage && `- **Incomplete:** ${pen.text(damage)}`,
		`- **Kind:** ${KIND_NAMES[plan.kind]}${program.path && ` ${pen.code(program.path)}`}`,
		rows.length > 0 && `- **Tasks:** ${countGrades(rows)}`,
		`- **Time and cost:** ${formatSpend(spend)}`,
	);
}

function outcomeSection({ execution }: State, pen: Pen): string {
	const { plan, pause, result } = execution.context;
	if (pause) return section("Why it is paused", pen.quote(pause.detail, PROSE_LENGTH));
	if (execution.matches({ closed: "failed" })) return section("Why it failed", pen.quote(result, PROSE_LENGTH));
	if (!execution.matches({ closed: "done" })) return "";
	const verification = pen.text(plan.claim?.verification ?? "");
	return section(
		"Result",
		pen.quote(result, PROSE_LENGTH),
		verification && `How the model says it checked: ${verification}`,
	);
}

function filesSection({ state: { execution }, files }: ReportFacts, pen: Pen): string {
	if (!files) return section("Changed files", "Not known: there is no checkpoint to compare with.");
	const caveat = files.isPresent
		? execution.matches("closed") && "The plan left no checkpoint at its end, so this includes any later edits."
		: !execution.matches({ closed: "done" }) && "As of the plan's last checkpoint. Unfinished work may be missing.";
	const list = bullets(files.changes, MAX_FILES, ({ path, change }) => `${pen.code(path)} (${change})`);
	return section("Changed files", caveat, list || "None.");
}

function exactCost({ dollars, tokens }: Cost): string {
	return `${tokens.toLocaleString("en")} tokens, ${dollars > 0 ? `$${dollars.toFixed(4)}` : "no price"}`;
}
