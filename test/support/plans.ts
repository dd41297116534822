import { call } from "./script.ts";

export const PLANS = ".pi/deepclause/plans";
export const SKILLS = ".pi/deepclause/skills";
export const DEFAULT_TOOLS = ["bash", "edit", "plan_create", "plan_read", "plan_update", "read", "task_plan", "write"];
export const defaultToolsAnd = (...names) => [...DEFAULT_TOOLS, ...names].sort();

export const done = (summary = "Done.", outputs?) => call("dc_step_report", { status: "done", summary, outputs });
export const blocked = (summary) => call("dc_step_report", { status: "blocked", summary });

export function step(id, overrides = {}) {
	const spec = { title: `Title ${id}`, instruction: `Do ${id}.`, expectedResult: `${id} is done` };
	return { id, ...spec, executor: "pi", requiredTools: ["read"], ...overrides };
}

export function commit(overrides = {}) {
	const spec = { slug: "demo", title: "Demo plan", objective: "Show it", failureMessage: "The demo failed." };
	return call("dc_plan_commit", { ...spec, steps: [step("a")], ...overrides });
}

/** A plan with one pi step for each list of tools. Step N's instruction is `Do part N.` */
export function planSource(...toolLists) {
	const steps = toolLists.map(
		(tools, index) => `
    output("Step ${index + 1}/${toolLists.length}: Part ${index + 1}"),
    once(exec(pi_agent_step(instruction: "Do part ${index + 1}.", tools: ${JSON.stringify(tools)}), S${index + 1})),`,
	);
	const summaries = toolLists.map((_, index) => `{S${index + 1}}`).join(" ");
	return `agent_main :-${steps.join("")}\n    answer("${summaries}").\nagent_main :- give_up("It failed.").\n`;
}

/** `pi_agent_step` for part N, with more of its arguments as DML text. */
export function part(number, more = "", result = "_") {
	const tools = more.includes("tools:") ? "" : ", tools: [write, bash]";
	return `exec(pi_agent_step(instruction: "Do part ${number}."${tools}${more && `, ${more}`}), ${result})`;
}

export const programFile = (body, header = "") => ({ [`${PLANS}/job.dml`]: `${header}\nagent_main :- ${body}.\n` });

export const planFile = (...toolLists) => ({ [`${PLANS}/job.dml`]: planSource(...toolLists) });

/** The number of the step that a request is about. */
export const partOf = (request) => Number([...request.text.matchAll(/Do part (\d+)\./g)].at(-1)?.[1]);

/** Reports every step done at once, with its number. */
export const finishPart = (request) => done(`r${partOf(request)}`);

/** An extension that adds one tool. */
export function toolExtension(name, { onCall = () => {}, ...definition } = {}) {
	return (pi) =>
		pi.registerTool({
			name,
			label: name,
			description: `The ${name} tool.`,
			parameters: { type: "object", properties: {} },
			execute: async (_id, args, _signal, _update, ctx) => {
				const text = onCall(args, ctx, pi) ?? `${name} ran`;
				return { content: [{ type: "text", text }], details: undefined };
			},
			...definition,
		});
}

/** A reply that the test releases, to act while a request is in flight. */
export function heldReply() {
	const asked = Promise.withResolvers();
	const released = Promise.withResolvers();
	const reply = () => {
		asked.resolve();
		return released.promise;
	};
	return Object.assign(reply, { asked: asked.promise, release: released.resolve });
}
