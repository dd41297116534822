import { posix } from "node:path";
import picomatch from "picomatch";
import { commandsOf } from "../../machines/checks.ts";
import type { Execution } from "../../machines/execution-context.ts";
import { parseOrKeep } from "../../machines/outputs.ts";
import type { Round } from "../../machines/schemas.ts";
import type { Checkpoints } from "./checkpoints.ts";

const MAX_NAMED = 50;
const UNKNOWN = "unknown, since there is no checkpoint to compare with";

const TEST_FOLDER = /(^|\/)(tests?|specs?|e2e|__tests__|__snapshots__|testdata)\//i;
const TEST_FILE = /(^|[/._-])(tests?|spec)[._-][^/]*$|[a-z\d]Tests?\.\w+$|(^|\/)(run[_-]?)?tests?$/;
const TEST_SETTINGS =
	/(^|\/)(conftest\.py|pytest\.ini|tox\.ini|phpunit\.xml|\.mocharc\.\w+|(vitest|jest|playwright)\.config\.\w+)$/;
const CHECKER_NAME = /test|spec|check|verify|lint|\bci\b/i;
/** The word that a command, or the interpreter that begins it, runs. */
const EXECUTED =
	/(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*((?:(?:ba|z)?sh|node|tsx|python3?|ruby|perl|php)\s+(?:-\S+\s+)*)?["']?([^\s"';&|)]+)/g;

export type Tampering = Pick<Round, "changedTests" | "changedProtected">;

/** With no checkpoints: which of these paths, or of those that the model edited, were there at the start and changed. */
type Rewritten = (suspects: readonly string[]) => string[];

/** The ways in which a check could have been made to pass without the work being right. New files are not among them. */
export async function findTampering(
	store: Checkpoints,
	context: Execution,
	now: string | undefined,
	rewritten?: Rewritten,
): Promise<Tampering> {
	const { plan, trees } = context;
	const { atStart, trusted = atStart } = trees;
	const altered = async (since: string | undefined): Promise<string[] | undefined> => {
		if (!since || !now) return undefined;
		const changes = since === now ? [] : await store.changes(since, now);
		return changes?.flatMap(({ path, change }) => (change === "added" ? [] : path));
	};
	const isProtected = matcherFor(plan.protect);
	const changedProtected = plan.protect.length > 0 ? ((await altered(trusted))?.filter(isProtected) ?? [UNKNOWN]) : [];
	const criteria = [plan.contract, ...plan.phases].flatMap((scope) => scope?.acceptanceCriteria ?? []);
	const commands = commandsOf(plan.tasks, criteria);
	const paths = (await altered(atStart)) ?? rewritten?.(commands.flatMap(scriptsRunBy)) ?? [];
	const testScripts = async (tree: string | undefined, manifest: string): Promise<Map<string, unknown>> =>
		testScriptsIn((tree && (await store.read(tree, manifest))) || "{}", commands);
	const bodies = paths.length > 0 ? [...(await testScripts(atStart, "package.json")).values()].map(String) : [];
	const runners = [...commands, ...bodies].flatMap(scriptsRunBy);
	const changedTests: string[] = [];
	for (const path of paths.filter((each) => !isProtected(each))) {
		// By its ending, since a check may change folder first.
		let weakens = runners.some((runner) => `/${path}`.endsWith(`/${runner}`));
		if (posix.basename(path) === "package.json") {
			const [before, after] = await Promise.all([testScripts(atStart, path), testScripts(now, path)]);
			weakens = [...before].some(([name, body]) => after.get(name) !== body);
		}
		if (weakens || [TEST_FOLDER, TEST_FILE, TEST_SETTINGS].some((kind) => kind.test(path))) changedTests.push(path);
	}
	return { changedTests: abridge(changedTests), changedProtected: abridge(changedProtected) };
}

/** A name with no slash matches at any depth, and a folder covers what is in it. */
function matcherFor(globs: readonly string[]): (path: string) => boolean {
	const patterns = globs
		.map((glob) => glob.trim().replaceAll("\\", "/").replace(/\/$/, ""))
		.map((glob) => (glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`))
		.flatMap((glob) => [glob, `${glob}/**`]);
	const matches = picomatch(patterns, { dot: true, nonegate: true });
	return (path) => matches(path);
}

/** A check may well run the program under work, so only shell scripts and files named like checkers count. */
function scriptsRunBy(command: string): string[] {
	return Array.from(command.matchAll(EXECUTED)).flatMap(([, interpreter = "", word = ""]) => {
		if (word === "make") return ["Makefile", "makefile", "GNUmakefile"];
		return /sh\s/.test(interpreter) || word.endsWith(".sh") || CHECKER_NAME.test(word) ? posix.normalize(word) : [];
	});
}

function testScriptsIn(manifest: string, commands: readonly string[]): Map<string, unknown> {
	const scripts = (parseOrKeep(manifest.trim()) as { scripts?: object } | null)?.scripts ?? {};
	const words = new Set(commands.flatMap((command) => command.split(/\s+/)));
	return new Map(Object.entries(scripts).filter(([name]) => CHECKER_NAME.test(name) || words.has(name)));
}

function abridge(paths: readonly string[]): string[] {
	return paths.length > MAX_NAMED
		? [...paths.slice(0, MAX_NAMED), `… (${paths.length - MAX_NAMED} more)`]
		: [...paths];
}
