import { billing, masking } from "./billing.ts";
import { counts } from "./counts.ts";
import { latency } from "./latency.ts";
import { logic } from "./logic.ts";
import { programs } from "./programs.ts";
import { scale } from "./scale.ts";
import { startup } from "./startup.ts";
import { printHeading, printRow } from "./table.ts";

// A row is { name, unit, target, measure }, and `measure` resolves to [Waymark's figure, the baseline's].
const groups = { counts, billing, masking, startup, latency, logic, programs, scale };
const word = process.argv.slice(2).join(" ").toLowerCase();
const rows = Object.entries(groups).flatMap(([group, members]) =>
	members.filter(({ name }) => group === word || name.toLowerCase().includes(word)),
);
if (rows.length === 0) {
	console.error(`No row matches "${word}". Give part of a row's name, or one of: ${Object.keys(groups).join(", ")}.`);
	process.exit(1);
}

const nameWidth = Math.max(...rows.map(({ name }) => name.length));
printHeading(nameWidth);
for (const row of rows) {
	try {
		printRow(nameWidth, row, await row.measure());
	} catch (error) {
		// A miss is a result. Only a workload that did not finish fails the run.
		console.error(`${row.name}: failed`, error);
		process.exitCode = 1;
	}
}
