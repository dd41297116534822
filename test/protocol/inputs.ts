export const TOOLS = ["bash", "edit", "read", "search"].map((name) => ({ name, schema: "v1", availability: "active" }));

const TERMS = { checks: [], protect: [], criteria: [], mayRollBack: false };
export const DRAFT = { slug: "work", title: "Work", source: "", outline: [], terms: TERMS };

/** The script stands in for DML source, so it too is read back from the journal. */
export function launch(script, { path = "plans/work.dml", grants = ["yes"], approved, ...terms } = {}) {
	const approvedTools = approved?.map((name) => ({ name, schema: "v1" }));
	const settings = { args: [], seed: 0, gasLimit: 1, maxTokens: 1, verbose: false, memory: [], outline: [] };
	return {
		objective: "Work",
		description: "",
		grants,
		program: { ...settings, path, source: JSON.stringify(script), approvedTools },
		approvedChecks: terms.approvedChecks ?? [],
		protect: terms.protect ?? [],
	};
}

export function startProgram(script, options) {
	return { type: "startProgram", ...launch(script, options) };
}

export function report(status, { summary = `It is ${status}.`, failedSibling } = {}) {
	return { type: "reportStep", status, summary, failedSibling };
}

export function reply(ending, { asksQuestion = false, couldReport = true } = {}) {
	return { type: "endReply", reply: { ending, text: ending === "text" ? "Words." : "", couldReport }, asksQuestion };
}

export function failure(kind, details) {
	return { kind, message: `A ${kind} error.`, at: 0, afterSuccess: false, ...details };
}
