import { headline } from "../../text.ts";

const LABEL_LENGTH = 100;

export interface Box {
	readonly id: string;
	readonly kind: "task" | "check" | "audit";
	/** Plain text, from anyone. */
	readonly label: string;
	readonly group?: string | undefined;
}

export interface Arrow {
	readonly from: string;
	readonly to: string;
	readonly kind: "next" | "check" | "fallback";
}

export interface Chart {
	readonly groups: readonly { readonly id: string; readonly label: string }[];
	readonly boxes: readonly Box[];
	readonly arrows: readonly Arrow[];
}

const SHAPES: Record<Box["kind"], readonly [string, string]> = {
	task: ["[", "]"],
	check: ["([", "])"],
	audit: ["{{", "}}"],
};
const LINKS: Record<Arrow["kind"], string> = { next: "-->", check: "-.-", fallback: "-.->|else|" };

/** Only these entities read the same in Mermaid and in pi's renderer. The rest are look-alikes. */
const STAND_INS: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "`": "'", "*": "∗" };
/** Within quotes too, Mermaid acts on directives, maths, entity codes, icons, links, `\n` and `direction`. */
const ACTIVE_START = /%(?=%)|\$(?=\$)|#(?=\w+;)|:(?=fa-|\/\/)|\](?=\()|\\|directio(?=n\s)/g;
const WORD_JOINER = "\u2060";

export function toMermaid({ groups, boxes, arrows }: Chart, direction: "TD" | "LR" = "TD"): string {
	const byGroup = Map.groupBy(boxes, ({ group }) => group);
	const declare = (group: string | undefined): string[] =>
		(byGroup.get(group) ?? []).map(({ id, kind, label }) => `${id}${SHAPES[kind].join(quoted(label))}`);
	return [
		`flowchart ${direction}`,
		...groups.flatMap(({ id, label }) => [
			`subgraph ${id}[${quoted(label)}]`,
			...declare(id).map((line) => `  ${line}`),
			"end",
		]),
		...declare(undefined),
		...new Set(arrows.map(({ from, to, kind }) => `${from} ${LINKS[kind]} ${to}`)),
	].join("\n  ");
}

function quoted(label: string): string {
	const inert = headline(label, LABEL_LENGTH).replace(ACTIVE_START, `$&${WORD_JOINER}`);
	return `"${inert.replace(/[&<>"`*]/g, (char) => STAND_INS[char] ?? "")}"`;
}
