import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { expect, onTestFinished } from "vitest";
import waymark from "../../src/index.ts";
import { scriptedProvider } from "./faux-provider.ts";
import { scratchEnv, writeSettings } from "./pi-config.ts";
import { createProject } from "./project.ts";
import { bindExtensions, createRuntime } from "./runtime.ts";
import { ScriptedModel } from "./script.ts";
import { ScriptedUi } from "./ui.ts";

const BUSY_STATES = ["running", "planning"];
// With a developer's own key in sight, pi would fall back to a real model.
const PROVIDER_VARIABLE = /_(KEY|TOKEN)$|^(PI|ANTHROPIC|AWS|GOOGLE)_/;

/**
 * Real pi with Waymark in this process, until the test ends. The test fails if `errors` or `model.unexpected` holds
 * anything by then, so a test that expects an entry there must take it out.
 *
 * Options: `files`, `project` (the caller removes it), `model`, `extensions` and `after` (factories loaded before and
 * after Waymark), `tools`, `settings`, `contextWindow`, `cheapWindow`, `compat`, `noModel`, `noUI` (print mode), `sessionFile`,
 * `withSignals` (requests carry their abort signal) and `onFinished` (takes the clean-ups, to run them last to first).
 */
export async function startPi(options = {}) {
	const { model = new ScriptedModel(), extensions = [], after = [], tools, sessionFile } = options;
	const { onFinished = onTestFinished } = options;
	const project = enterProject(options);
	const errors = [];
	const onError = (error) => errors.push(error);
	const ui = new ScriptedUi(onError);
	const quitting = new AbortController();
	const statusLines = [];
	let statusesAwaited = 0;
	let disposed;

	const runtime = await createRuntime({
		project,
		provider: options.noModel ? undefined : scriptedProvider(model, options),
		extensions: [...extensions, { name: "waymark", factory: waymark }, ...after],
		tools,
		sessionFile,
	});
	onFinished(async () => {
		await dispose();
		expect(errors, "errors in extensions or dialog answers").toEqual([]);
		const unexpected = model.unexpected.map(({ last, cause }) => `${cause}; last message: ${last}`);
		expect(unexpected, "unexpected model requests").toEqual([]);
	});
	await bindExtensions(runtime, { ui: options.noUI ? undefined : uiMethods(ui, notify, quitting.signal), onError });

	function notify(message) {
		const isStatus = statusesAwaited > statusLines.length && message.startsWith("{");
		(isStatus ? statusLines : ui.notices).push(message);
	}

	function dispose() {
		const wasBusy = !runtime.session.isIdle;
		disposed ??= runtime.dispose();
		// pi waits for the run to end, which a dialog could block. An idle pi quits with its dialogs unanswered.
		if (wasBusy) quitting.abort();
		return disposed;
	}

	function send(text) {
		return new Promise((resolve, reject) => {
			let onFailure = reject;
			const preflightResult = () => {
				onFailure = onError;
				resolve();
			};
			runtime.session
				.prompt(text, { source: "rpc", streamingBehavior: "steer", preflightResult })
				.catch((error) => onFailure(error));
		});
	}

	async function status() {
		if (options.noUI) throw new Error("status() reads a notice, so it needs a UI. Use journal() instead.");
		statusesAwaited++;
		await send("/waymark status --json").finally(() => statusesAwaited--);
		if (statusLines.length === 0) throw new Error(`No status arrived: ${show({ notices: ui.notices, errors })}`);
		return JSON.parse(statusLines.shift());
	}

	async function until(state, timeout = Number(process.env.UNTIL_MS ?? 15_000)) {
		const deadline = Date.now() + timeout;
		for (;;) {
			// Read first: pi could go idle in a later state than the one that status() saw.
			const isSettled = BUSY_STATES.includes(state) || runtime.session.isIdle;
			const current = await status();
			if (current.state === state && isSettled) return current;
			if (Date.now() > deadline) {
				const seen = { status: current, idle: runtime.session.isIdle, notices: ui.notices, open: ui.open, errors };
				throw new Error(`Waymark did not settle in "${state}": ${show(seen)}`);
			}
			await sleep(5);
		}
	}

	return {
		project,
		model,
		runtime,
		ui,
		errors,
		get session() {
			return runtime.session;
		},
		send,
		status,
		until,
		/** Sorted: pi appends a tool that comes back. */
		activeTools: () => runtime.session.getActiveToolNames().toSorted(),
		journal: () =>
			runtime.session.sessionManager
				.getBranch()
				.filter((entry) => entry.type === "custom" && entry.customType === "waymark")
				.map((entry) => entry.data),
		/** Quits, and returns a new pi with a new `ui` on the same session file. */
		reopen: async (overrides) => {
			const { sessionFile } = runtime.session;
			await dispose();
			return startPi({ ...options, files: {}, project, model, sessionFile, ...overrides });
		},
	};
}

/** Points this process at the project until the test ends. */
function enterProject({ files = {}, project: given, settings, onFinished = onTestFinished }) {
	const project = given ?? createProject();
	for (const [path, text] of Object.entries(files)) project.write(path, text);
	const compaction = { enabled: false, keepRecentTokens: 1, ...settings?.compaction };
	writeSettings(project, { ...settings, compaction });

	const hidden = Object.entries(process.env).filter(([name]) => name === "HOME" || PROVIDER_VARIABLE.test(name));
	const { exitCode } = process;
	for (const [name] of hidden) delete process.env[name];
	Object.assign(process.env, scratchEnv(project));
	onFinished(() => {
		for (const name of Object.keys(scratchEnv(project))) delete process.env[name];
		Object.assign(process.env, Object.fromEntries(hidden));
		process.exitCode = exitCode;
		if (!given) project.remove();
	});
	return project;
}

function uiMethods(ui, notify, quitting) {
	const ask = (dialog, { signal, timeout } = {}) =>
		ui.ask(dialog, { signal: signal ? AbortSignal.any([signal, quitting]) : quitting, timeout });
	return {
		notify,
		confirm: async (title, message, limits) => (await ask({ kind: "confirm", title, message }, limits)) ?? false,
		select: (title, options, limits) => ask({ kind: "select", title, options }, limits),
		input: (title, placeholder, limits) => ask({ kind: "input", title, placeholder }, limits),
		editor: (title, prefill) => ask({ kind: "editor", title, prefill }),
		setWidget: (_key, content) => {
			// As in RPC mode, which cannot forward components.
			if (typeof content !== "function") ui.widget = content;
		},
	};
}

function show(value) {
	return inspect(value, { depth: 6 });
}
