import { onTestFinished } from "vitest";
import { runPi, startRpc } from "./child.ts";
import { createProject } from "./project.ts";
import { ScriptedModel } from "./script.ts";
import { startServer } from "./server.ts";

/** A project and a scripted server for child pi processes, until the test ends. */
export async function childScene(files, { onFinished = onTestFinished } = {}) {
	const project = createProject(files);
	const model = new ScriptedModel();
	const server = await startServer(model);
	const children = [];
	const track = (running) => {
		children.push(running);
		return running;
	};
	onFinished(async () => {
		for (const { child } of children) child.kill("SIGKILL");
		await Promise.all(children.map(({ done }) => done));
		await server.close();
		project.remove();
	});
	const start = (args, options) => track(runPi(project, server.url, args, options));
	return {
		project,
		model,
		start,
		/** `pi -c -p <prompt>`, to its end. */
		print: (prompt, options) => start(["-c", "-p", prompt], options).done,
		rpc: (args, options) => track(startRpc(project, server.url, args, options)),
	};
}
