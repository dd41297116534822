import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";

/** These can bind more loosely than what they replace. */
const NEEDS_BRACKETS = ["LogicalOperator", "ArithmeticOperator"];

/** The mutants that the type checker rejects. Each is checked as a file of its own, beside the sound machines. */
export function withTypeErrors(mutants) {
	const folder = mkdtempSync(".stryker-types-");
	try {
		cpSync("machines", folder, { recursive: true });
		const files = mutants.map(({ id, file, before, replacement, after, mutatorName }) => {
			const name = `mutant-${id}-${basename(file)}`;
			const code = NEEDS_BRACKETS.includes(mutatorName) ? `(${replacement})` : replacement;
			writeFileSync(join(folder, name), before + code + after);
			return name;
		});
		writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ extends: "../tsconfig.json", include: [], files }));
		const tsc = resolve("node_modules/typescript/bin/tsc");
		const options = { cwd: folder, encoding: "utf8", maxBuffer: 2 ** 28 };
		const { stdout } = spawnSync(process.execPath, [tsc, "--pretty", "false"], options);
		const rejected = new Set(stdout.matchAll(/^mutant-(\d+)-.*: error TS(2|7|18)\d{3}:/gm).map(([, id]) => id));
		return new Set(mutants.filter(({ id }) => rejected.has(id)));
	} finally {
		rmSync(folder, { recursive: true });
	}
}
