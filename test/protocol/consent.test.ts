import { expect, test } from "vitest";
import { engineInput } from "./engine.ts";
import { startProgram } from "./inputs.ts";
import { Session } from "./session.ts";

const running = (grants = []) => new Session().given(startProgram([{ kind: "exec" }, { kind: "exec" }], { grants }));

function begin(session, needs, consented = false) {
	const { attempt, program } = session.state.execution.context;
	const intent = { index: program.effects.length, label: "it", needs };
	return session.dispatch({ type: "beginEffect", attempt, intent, consented });
}

const pauseFlag = (session) => session.state.execution.context.pause?.flag;

test("consent to a write holds for the run, and consent to a command for that command", () => {
	const flags = ["allow-writes", "allow-bash"].map((needs) => {
		const session = running();
		begin(session, needs, true);
		session.given(engineInput(session));
		begin(session, needs);
		return pauseFlag(session);
	});
	expect(flags).toEqual([undefined, "--allow-bash"]);
});

test("no grant covers repeating an interrupted command", () => {
	const session = running(["allow-bash"]);
	begin(session, "allow-bash");
	session.open(session.branch).given({ type: "resume", grants: ["allow-bash"] });
	begin(session, "allow-bash");
	expect(pauseFlag(session)).toBe("--redo");

	const declined = session.copy().given({ type: "resume", grants: [], redo: false });
	expect(begin(declined, "allow-bash").refusal).toBe("The user chose not to repeat it.");
	session.given({ type: "resume", grants: [], redo: true });
	expect(begin(session, "allow-bash").entry.events).toMatchObject([{ type: "effect.began" }]);
});
