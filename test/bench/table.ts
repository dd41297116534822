const WIDTHS = [13, 13, 7, 16, 6];

export function printHeading(nameWidth) {
	printLine(nameWidth, "Row", ["Waymark", "Baseline", "Ratio", "Target", "Result"]);
}

export function printRow(nameWidth, { name, unit, target }, [value, baseline]) {
	const show = (figure) => {
		const maximumFractionDigits = figure < 10 ? 2 : figure < 100 ? 1 : 0;
		return `${figure.toLocaleString("en-US", { maximumFractionDigits })} ${unit}`.trim();
	};
	const ratio = baseline > 0 ? `${(value / baseline).toFixed(2)}x` : "-";
	const result = target ? (target.isMet(value, baseline) ? "met" : "missed") : "-";
	printLine(nameWidth, name, [show(value), show(baseline), ratio, target?.text(show) ?? "none", result]);
}

function printLine(nameWidth, name, cells) {
	console.log([name.padEnd(nameWidth), ...cells.map((cell, at) => cell.padStart(WIDTHS[at]))].join(" "));
}
