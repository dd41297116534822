import assert from "node:assert/strict";
import { runPi, startRpc } from "../support/child.ts";
import { createProject } from "../support/project.ts";
import { ScriptedModel } from "../support/script.ts";
import { startServer } from "../support/server.ts";

/** Large enough that pi never compacts. */
const CONTEXT_WINDOW = 100_000_000;
const CHILD_LIFE_MS = 400_000;

/** Gives `work` a project and a scripted server for child pi processes, and clears them away after it. */
export async function inScene(files, work) {
	const project = createProject(files);
	const model = new ScriptedModel();
	/** When each request came. */
	const arrivals = [];
	const server = await startServer({
		respond(request) {
			arrivals.push(performance.now());
			return model.respond(request);
		},
	});
	const children = [];
	const launch = (start, args, options) => {
		const running = start(project, server.url, args, { contextWindow: CONTEXT_WINDOW, ...options });
		// A stalled workload must fail its row, and not hang the run.
		setTimeout(() => running.child.kill("SIGKILL"), CHILD_LIFE_MS).unref();
		children.push(running);
		return running;
	};

	/** `pi -p`, which must succeed and ask for exactly these replies. Resolves to what it printed. */
	async function play(prompts, replies, options) {
		const expected = model.requests.length + replies.length;
		model.reply(...replies);
		const { code, stdout, stderr } = await launch(runPi, ["-p", ...prompts], options).done;
		if (model.unexpected.length > 0) throw model.unexpected[0].cause;
		assert.equal(code, 0, `pi ended with ${code}\n${stderr}`);
		assert.equal(model.requests.length, expected, `pi stopped before the end of the script\n${stderr}`);
		return stdout.trim();
	}

	try {
		return await work({ project, model, arrivals, play, rpc: (args, options) => launch(startRpc, args, options) });
	} finally {
		for (const { child } of children) child.kill("SIGKILL");
		await Promise.all(children.map(({ done }) => done));
		await server.close();
		project.remove();
	}
}

/** Sends a command over RPC, and waits for a notice that matches. */
export async function untilNotice(pi, command, pattern) {
	const seen = pi.notices.length;
	const noticed = Promise.withResolvers();
	const look = () => pi.notices.slice(seen).some((notice) => pattern.test(notice)) && noticed.resolve();
	const ended = pi.done.then(() => assert.fail(`${command} never gave ${pattern}:\n${pi.notices.join("\n")}`));
	pi.child.stdout.on("data", look);
	await Promise.race([Promise.all([pi.prompt(command), noticed.promise]), ended]);
	pi.child.stdout.off("data", look);
}
