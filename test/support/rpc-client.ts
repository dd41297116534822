import { randomUUID } from "node:crypto";
import { ScriptedUi } from "./ui.ts";

const DIALOG_KINDS = ["confirm", "select", "input", "editor"];

/** Speaks pi's RPC protocol to a child. pi does not say when it withdraws a dialog, so such a dialog stays open. */
export function connectRpc({ child, done }) {
	const events = [];
	const badAnswers = [];
	const responders = new Map();
	const ui = new ScriptedUi((error) => badAnswers.push(error));
	const write = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);

	async function show({ type: _type, id, method, timeout, ...fields }) {
		if (method === "notify") ui.notices.push(fields.message);
		if (method === "setWidget") ui.widget = fields.widgetLines;
		if (!DIALOG_KINDS.includes(method)) return;
		const value = await ui.ask({ kind: method, ...fields }, { timeout });
		const answer = method === "confirm" ? { confirmed: value } : { value };
		write({ type: "extension_ui_response", id, ...(value === undefined ? { cancelled: true } : answer) });
	}

	onLines(child.stdout, (line) => {
		const message = JSON.parse(line);
		if (message.type === "response") responders.get(message.id)?.(message);
		else events.push(message);
		if (message.type === "extension_ui_request") void show(message);
	});

	function send(command) {
		const id = randomUUID();
		return new Promise((resolve, reject) => {
			responders.set(id, resolve);
			done.then(({ code, signal, stderr }) => {
				reject(new Error(`pi ended (${signal ?? code}) before it answered ${command.type}\n${stderr}`));
			}, reject);
			write({ ...command, id });
		});
	}

	async function ended() {
		const result = await done;
		if (badAnswers.length > 0) throw badAnswers[0];
		return result;
	}

	return {
		child,
		done,
		events,
		notices: ui.notices,
		dialogs: ui.dialogs,
		answer: ui.answer,
		get open() {
			return ui.open;
		},
		get widget() {
			return ui.widget;
		},
		send,
		prompt: (message) => send({ type: "prompt", message, streamingBehavior: "steer" }),
		kill: (signal = "SIGKILL") => {
			child.kill(signal);
			return ended();
		},
		close: () => {
			child.stdin.end();
			return ended();
		},
	};
}

// Not readline, which also splits at U+2028 and U+2029: JSON strings may contain those.
function onLines(stream, listener) {
	let partial = "";
	stream.on("data", (text) => {
		const lines = (partial + text).split("\n");
		partial = lines.pop();
		for (const line of lines) listener(line);
	});
}
