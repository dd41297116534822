import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { runPi } from "../support/child.ts";
import { PLANS } from "../support/plans.ts";
import { createProject } from "../support/project.ts";
import { HANG, ScriptedModel } from "../support/script.ts";
import { startServer } from "../support/server.ts";
import { demoModel, stepOf } from "./model.ts";

const project = createProject();
const model = new ScriptedModel();
const server = await startServer(model);
let running;

const say = (text) => console.log(`\n== ${text}`);
const show = (text) => process.stdout.write(text.replace(/^(?=.)/gm, "   "));

async function pi(prompt) {
	console.log(`$ pi -c -p "${prompt}"`);
	running = runPi(project, server.url, ["-c", "-p", prompt], { onStderr: show });
	const result = await running.done;
	show(`${result.stdout}[${result.signal ?? `exit ${result.code}`}]\n`);
	return result;
}

try {
	console.log("The model in this demo is SCRIPTED. pi, its tools, the Prolog engine and the kill are real.");
	model.otherwise = demoModel;

	say("Plan");
	assert.equal((await pi("/dc-plan write a slugify function with tests --yes")).code, 0);
	say("The plan is a program");
	show(project.read(`${PLANS}/slugify.dml`));

	say("Run it, and kill pi in the middle of step 2");
	model.reply(demoModel, () => {
		running.child.kill("SIGKILL");
		return HANG;
	});
	assert.equal((await pi("/dc-run plans/slugify.dml --yes")).signal, "SIGKILL");
	await pi("/waymark status");

	say("Resume. In step 3 the model claims that the tests pass, and they do not");
	const resumed = await pi("/waymark resume");
	assert.equal(resumed.code, 0);
	assert.match(resumed.stderr, /The check failed[^]*1 verified/);
	await pi("/waymark report");

	say("Check the result from outside");
	const timesSent = model.requests.filter((request) => stepOf(request) === "Write the module").length;
	assert.equal(timesSent, 1);
	show(`Step 1 was sent to the model ${timesSent} time.\n`);
	const report = execFileSync(process.execPath, ["--test", "--test-reporter=tap"], {
		cwd: project.cwd,
		encoding: "utf8",
	});
	show(
		`node --test in the new project: ${report
			.match(/^# (pass|fail) \d+$/gm)
			.join(", ")
			.replaceAll("# ", "")}\n`,
	);
} finally {
	await server.close();
	project.remove();
}
