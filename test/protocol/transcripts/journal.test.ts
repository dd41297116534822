import { expect, test } from "vitest";
import { EVENT_SCHEMAS } from "../../../machines/events.ts";
import { foldEntry, noteLostLine } from "../../../machines/journal.ts";
import { RESUME, taskPlan } from "../graph/inputs.ts";
import { arm, DC_PLAN, REQUEST } from "../handoff/inputs.ts";
import { Session } from "../session.ts";
import { beginRestore, CANCEL, END_RESTORE } from "./controls.ts";
import { finish } from "./graph.ts";
import { run } from "./plans.ts";
import { transcript } from "./transcript.ts";
import { BEGIN_RUN } from "./turns.ts";
import { viewOf } from "./view.ts";

const [SPOKE, CANCELLED] = [{ type: "user.spoke", text: "Hello." }, { type: "plan.cancelled" }];
const entry = (seq, ...events) => ({ format: 1, seq, events });
const startOf = (input) => new Session().dispatch(input).entry.events[0];

function loseLine(t) {
	t.session.fold = noteLostLine(t.session.fold, "later");
	return t.note("after a lost line", () => t.session.status);
}

/** A schema in a line, as a type would be written. */
function outline({ type, properties, required = [], items, anyOf, patternProperties, ...limits }) {
	if (anyOf) return anyOf.map((one) => one.properties?.type?.const ?? outline(one)).join(" | ");
	if (items) return `[${outline(items)}]`;
	if ("const" in limits) return JSON.stringify(limits.const);
	if (!properties) return [type, ...Object.entries(limits).flat(2)].join(" ").trim() || "any";
	const field = ([name, schema]) => `${name}${required.includes(name) ? "" : "?"}: ${outline(schema)}`;
	return `{${Object.entries(properties).map(field).join(", ")}}`;
}

test("stored events keep their shapes, to which only events and optional fields may be added", () => {
	expect(EVENT_SCHEMAS.map(outline).join("\n")).toMatchSnapshot();
});

test("an empty journal holds no plan", () => {
	const parts = Object.entries(viewOf(new Session())).filter(([, part]) => part !== undefined);
	expect(parts.map(([name, part]) => `${name} = ${JSON.stringify(part)}`).join("\n")).toMatchSnapshot();
});

transcript("each kind of damage is named, with its entry", (t) => {
	t.given(taskPlan()).reopen();
	const damaged = [
		null,
		{ ...entry(2, SPOKE), format: 2 },
		{ ...entry(2, SPOKE), format: "2" },
		entry(2),
		entry(2, {}),
		entry(2, { type: "plan.sang" }),
		entry(2, { ...SPOKE, text: 3 }),
		entry(3, SPOKE),
		entry(1, SPOKE),
		entry(2, { type: "planning.answered" }),
		entry(2, startOf(taskPlan())),
	];
	for (const data of damaged) t.aside().reopen(data);
});

transcript("an entry that was written twice counts once, but the same event may come again", (t) => {
	t.given(taskPlan()).reopen(entry(2, SPOKE), entry(2, SPOKE), entry(3, SPOKE));
});

transcript("nothing after damage is trusted, and the first damage is the one that is reported", (t) => {
	t.given(taskPlan()).reopen(null, entry(2, CANCELLED), entry(9, SPOKE));
	loseLine(t).reopen(entry(2, { type: "journal.restarted", after: 7 }, CANCELLED));
});

transcript("only resume, cancel or a new plan gets past damage", (t) => {
	t.given(taskPlan()).reopen(null).either(arm(), REQUEST, finish(1), CANCEL, DC_PLAN);
	t.when(RESUME).reopen();
});

transcript("damage with no plan open is reported, and cancel clears it", (t) => {
	t.reopen(null).when(CANCEL, CANCEL);
});

transcript("damage does not reach past the start of a later plan", (t) => {
	t.given(taskPlan()).reopen(null);
	t.aside().reopen(entry(5, { type: "plan.superseded" }, startOf(DC_PLAN)), entry(6, { type: "planning.cancelled" }));
	t.aside().reopen(entry(5, startOf(DC_PLAN), SPOKE));
	t.aside().reopen(entry(5, { type: "handoff.stopped", why: "" }));
	t.reopen(entry(5, startOf(DC_PLAN)));
});

transcript("a lost line of chat matters only while a plan is open", (t) => {
	loseLine(t.aside()).when(REQUEST, DC_PLAN);
	loseLine(t.given(taskPlan())).when(RESUME);
});

transcript("an interruption is written with the next decision", (t) => {
	t.given(run()).reopen().when(BEGIN_RUN, BEGIN_RUN);
});

transcript("no plan starts or goes on while the files are half restored", (t) => {
	t.when(beginRestore("undo"), taskPlan(), arm(), END_RESTORE, END_RESTORE);
});

transcript("a lost line is remembered past later entries, until a new plan starts", (t) => {
	const lost = noteLostLine(t.given(taskPlan()).session.fold, "later");
	const damageAfter = (...events) => foldEntry(lost, "next", entry(2, ...events)).damage;
	t.note("a later entry", () => damageAfter(SPOKE));
	t.note("a new plan", () => damageAfter({ type: "plan.superseded" }, startOf(DC_PLAN)));
});
