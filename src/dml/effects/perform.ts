import type { Site } from "../../host/services.ts";
import { plainText } from "../../text.ts";
import type { Effect, TaskRequest } from "../engine/types.ts";
import { EffectCall } from "./effect-call.ts";
import { performFileEffect } from "./files.ts";
import { performOperation } from "./operations.ts";
import { takeTurn } from "./task-turn.ts";

/** Does what the engine asked for. Every permission is checked on this side: a program can forge any request. */
export async function performEffect(site: Site, effect: Effect, attempt: string, signal: AbortSignal): Promise<void> {
	if (signal.aborted) return;
	const call = new EffectCall(site, effect, attempt, signal);
	const { request } = effect;
	switch (request.kind) {
		case "clock":
			return call.settle("clock", "get_time", { ok: true, value: Date.now() / 1000 });
		case "task":
			return performTurn(call, request);
		case "input":
			return askForInput(call, request.prompt);
		case "file":
			return performFileEffect(call, request);
		case "exec":
			return performOperation(call, request);
		case "checkpoint":
		case "rollback":
			return (await import("./rollback.ts")).performRollback(call, request);
		default:
			throw new Error("The program made a request that DML does not have.");
	}
}

async function performTurn(call: EffectCall, request: TaskRequest): Promise<void> {
	const { host, attempt, signal } = call;
	host.dispatch({ type: "requestModel" });
	if (signal.aborted || call.lacksModel()) return;
	const outcome = await takeTurn(host, request, call.effect.index, signal);
	if ("ok" in outcome) call.settle("task", `Task "${request.text}"`, outcome);
	else if (!signal.aborted) host.dispatch({ type: "failModelCall", attempt, failure: outcome });
}

async function askForInput(call: EffectCall, prompt: string): Promise<void> {
	const { host, signal } = call;
	if (!host.ctx.hasUI) {
		const detail = `The program asks a question, which needs pi's UI (pi -c, then /waymark resume): ${prompt}`;
		host.dispatch({ type: "pause", pause: { reason: "approval", detail } });
		return;
	}
	const value = await host.ctx.ui.input(plainText(prompt), undefined, { signal });
	call.settle(
		"input",
		`Question "${prompt}"`,
		value === undefined ? { ok: false, reason: "The user cancelled it." } : { ok: true, value },
	);
}
