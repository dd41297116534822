import { expect, test } from "vitest";
import { consentNeeded } from "../../machines/consent.ts";
import { engineInput } from "./engine.ts";
import { startProgram } from "./inputs.ts";
import { Session } from "./session.ts";

const running = (grants = []) => new Session().given(startProgram([{ kind: "exec" }, { kind: "exec" }], { grants }));

function begin(session, needs, consented = false) {
	const { attempt, program } = session.state.execution.context;
	const intent = { index: program.effects.length, label: "it", needs };
	return session.dispatch({ type: "beginEffect", attempt, intent, consented });
}

const pauseOf = (session) => session.state.execution.context.pause;

test("a command pauses for approval unless it has a grant", () => {
	const [asked, granted] = [running(["yes", "allow-writes"]), running(["allow-bash"])];
	expect(begin(granted, "allow-bash").entry.events).toMatchObject([{ type: "effect.began" }]);
	expect(consentNeeded(asked.state.execution.context, "allow-bash")).toBe("grant");
	begin(asked, "allow-bash");
	expect(pauseOf(asked)).toEqual({
		reason: "approval",
		flag: "--allow-bash",
		detail: "The program needs your approval for: it",
	});
});

test("consent to a write holds for the run, and consent to a command for that command", () => {
	const flags = ["allow-writes", "allow-bash"].map((needs) => {
		const session = running();
		begin(session, needs, true);
		session.given(engineInput(session));
		begin(session, needs);
		return pauseOf(session)?.flag;
	});
	expect(flags).toEqual([undefined, "--allow-bash"]);
});

test("no grant covers repeating an interrupted command", () => {
	const session = running(["allow-bash"]);
	begin(session, "allow-bash");
	session.open(session.branch).given({ type: "resume", grants: ["allow-bash"] });
	begin(session, "allow-bash");
	expect(pauseOf(session)).toEqual({
		reason: "approval",
		flag: "--redo",
		detail: "This was interrupted and may have taken effect (--no-redo fails it instead): it",
	});

	const declined = session.copy().given({ type: "resume", grants: [], redo: false });
	expect(begin(declined, "allow-bash").refusal).toBe("The user chose not to repeat it.");
	session.given({ type: "resume", grants: [], redo: true });
	expect(begin(session, "allow-bash").entry.events).toMatchObject([{ type: "effect.began" }]);
});
