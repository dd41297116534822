import type { Host } from "../host/host.ts";
import { headline } from "../text.ts";
import type { Effect, EffectResult, TurnValue } from "./engine/types.ts";

const MAX_EVENT_LENGTH = 300;
const LINES_ON_SCREEN = 20;

/** What `--verbose` and `--debug` show: log lines and the model's tool calls, and with `--debug` every effect. */
export class Trace {
	readonly #host: Host;
	readonly #level: "quiet" | "verbose" | "debug";
	#recent: string[] = [];

	constructor(host: Host) {
		const { verbose, debug } = host.state.execution.context.program;
		this.#host = host;
		this.#level = debug ? "debug" : verbose ? "verbose" : "quiet";
	}

	log(text: string): void {
		if (this.#level === "quiet") return;
		// In the TUI a notice takes the place of the one before it.
		this.#recent = this.#host.ctx.mode === "tui" ? [...this.#recent, text].slice(-LINES_ON_SCREEN) : [text];
		this.#host.tell(this.#recent.join("\n"));
	}

	asked({ index, request }: Effect): void {
		if (this.#level === "quiet" || (this.#level === "verbose" && !["task", "exec"].includes(request.kind))) return;
		if (request.kind === "task") this.#event(index, `task, turn ${request.turns.length + 1}: ${request.text}`);
		else if (request.kind === "exec") this.#event(index, `exec ${request.operation} ${JSON.stringify(request.args)}`);
		else this.#event(index, JSON.stringify(request));
	}

	answered({ index, request }: Effect, result: EffectResult): void {
		if (!result.ok || this.#level === "quiet") return;
		const turn = request.kind === "task" ? (result.value as TurnValue) : undefined;
		if (turn && "calls" in turn) {
			for (const { name, args } of turn.calls) this.#event(index, `tool ${name} ${JSON.stringify(args)}`);
		} else if (this.#level === "debug") this.#event(index, `gave ${JSON.stringify(result.value)}`);
	}

	#event(index: number, text: string): void {
		this.log(`[${index + 1}] ${headline(text, MAX_EVENT_LENGTH)}`);
	}
}
