import { homedir } from "node:os";
import { resolve } from "node:path";
import { damageToReport } from "../../machines/journal.ts";
import { union } from "../../machines/plan.ts";
import { isJournalEntry, REPORT_ENTRY } from "../host/entry-types.ts";
import type { Services } from "../host/services.ts";
import { Pen } from "../ui/markdown.ts";
import { saveReport } from "../ui/report/file.ts";
import { readHistory } from "../ui/report/history.ts";
import { pathConcealer } from "../ui/report/paths.ts";
import { type ReportFacts, writeReport } from "../ui/report/report.ts";
import { findTampering } from "../verify/tampering.ts";
import { type Reply, refuseIf } from "./handler.ts";

export async function report(services: Services, file: string | undefined): Promise<Reply> {
	const { host } = services;
	const { cwd, mode } = host.ctx;
	refuseIf(
		host.state.execution.matches("idle") && "No plan has run in this session. Start one with /dc-run or /dgoal.",
	);
	// pi's editor completes a path after an @, and no shell has expanded a ~.
	const target = file && resolve(cwd, file.replace(/^@/, "").replace(/^~(?=[\\/])/, homedir));
	const markdown = writeReport(await gatherFacts(services, target), new Pen(pathConcealer(cwd)));
	if (target) {
		refuseIf(!saveReport(target, markdown) && `${file} exists and is not a Waymark report. Give another name.`);
		return { kind: "text", text: `Wrote the report to ${file}` };
	}
	if (mode !== "tui") return { kind: "text", text: markdown };
	host.pi.appendEntry(REPORT_ENTRY, markdown);
	return { kind: "announced", text: "" };
}

async function gatherFacts({ host, workspace }: Services, target: string | undefined): Promise<ReportFacts> {
	// The plan may be running, so all that comes from the journal is read before anything is awaited.
	const { state, journal, ctx } = host;
	const { cwd } = ctx;
	const { plan, trees } = state.execution.context;
	const isOpen = state.execution.hasTag("open");
	const spend = isOpen ? host.spend : journal.spend(plan.id, undefined);
	const damage = damageToReport(journal.cursor.fold);
	const { decisions, lastTree } = readHistory(ctx.sessionManager.getBranch().filter(isJournalEntry));

	const end = isOpen ? undefined : lastTree;
	const tree = trees.atStart && (end ?? (await workspace.tree()));
	const [changes, { changedTests }] = await Promise.all([
		trees.atStart && tree ? workspace.checkpoints.changes(trees.atStart, tree) : undefined,
		findTampering(workspace.checkpoints, state.execution.context, tree),
	]);
	const files = changes && { changes: changes.filter(({ path }) => resolve(cwd, path) !== target), isPresent: !end };
	return { state, spend, decisions, damage, files, changedTests: union(changedTests, plan.changedTests) };
}
