import { expect, test } from "vitest";
import { engineInput } from "./engine.ts";
import { report, startProgram } from "./inputs.ts";
import { Session } from "./session.ts";

const MEGABYTE = 1024 * 1024;
const WRAPPING = JSON.stringify({ ok: true, value: "" }).length;

function givenProgram(kind, length) {
	return new Session().given(startProgram(Array.from({ length }, () => ({ kind }))));
}

function settle(session, value) {
	return session.dispatch(engineInput(session, { result: { ok: true, value } }));
}

const filling = (bytes) => "x".repeat(bytes - WRAPPING);
const failedAt = (limit) => ({ state: "failed", error: expect.stringContaining(limit) });

test("a plan holds 2,000 tasks, can resume the last of them, and fails at the next", () => {
	const session = givenProgram("step", 2001);
	for (let task = 1; task < 2000; task++) session.given(engineInput(session), report("done"));
	session.given(engineInput(session), { type: "pause", pause: { reason: "user", detail: "" } });
	session.given({ type: "resume", grants: [] });
	session.given(engineInput(session), report("done"));
	expect(session.status.state).toBe("running");

	session.given(engineInput(session));
	expect(session.status).toMatchObject(failedAt("2000 tasks"));
	expect(session.status.tasks.map(({ status }) => status)).toEqual(Array(2000).fill("done"));
});

test("a result of 4 MB is kept, and one byte more fails the run without being stored", () => {
	const session = givenProgram("exec", 2);
	settle(session, filling(4 * MEGABYTE));
	expect(session.status.state).toBe("running");

	settle(session, filling(4 * MEGABYTE + 1));
	expect(session.status).toMatchObject(failedAt("4 MB for one effect"));
	expect(session.branch.at(-1).json.length).toBeLessThan(1000);
});

test("a result is measured in bytes, not characters", () => {
	const session = givenProgram("exec", 1);
	settle(session, "é".repeat(2 * MEGABYTE));
	expect(session.status).toMatchObject(failedAt("4 MB for one effect"));
});

test("a run keeps 64 MB of results, counted across a restart, and fails at the next", () => {
	const session = givenProgram("exec", 17);
	settle(session, filling(4 * MEGABYTE));
	session.open(session.branch).given({ type: "resume", grants: [] });
	for (let effect = 1; effect < 16; effect++) settle(session, filling(4 * MEGABYTE));
	expect(session.status.state).toBe("running");

	settle(session, "");
	expect(session.status).toMatchObject(failedAt("64 MB"));
});
