import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { createFile } from "../../dml/library.ts";
import { REPORT_MARK } from "./report.ts";

/** False if the name is taken by anything but an earlier report. A link is never followed. */
export function saveReport(file: string, markdown: string): boolean {
	const text = `${markdown}\n`;
	const found = lstatSync(file, { throwIfNoEntry: false });
	if (!found) {
		mkdirSync(dirname(file), { recursive: true });
		return createFile(file, text);
	}
	const isReport = found.isFile() && readFileSync(file).toString("utf8", 0, REPORT_MARK.length) === REPORT_MARK;
	if (isReport) writeFileSync(file, text);
	return isReport;
}
