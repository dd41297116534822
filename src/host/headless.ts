import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { contentText } from "@earendil-works/pi-ai";
import type { Status } from "../../machines/status.ts";
import { plainText } from "../text.ts";
import { describeStanding } from "../ui/standing.ts";
import type { Delivery } from "./delivery.ts";
import { STATUS_MESSAGE } from "./entry-types.ts";
import type { Host } from "./host.ts";

const EXIT_CODES: Record<Status["state"], number> = {
	idle: 0,
	done: 0,
	failed: 1,
	cancelled: 1,
	paused: 2,
	planning: 2,
	running: 2,
};

/** Print and JSON modes, where pi exits as soon as the prompt returns, and the exit code is the verdict. */
export class Headless {
	readonly #host: Host;
	readonly #delivery: Delivery;
	#isFollowing = false;
	#isCutShort = false;
	/** The exit code says only that chat left the plan paused, which a later prompt can change. */
	#isExitProvisional = false;

	constructor(host: Host, delivery: Delivery) {
		this.#host = host;
		this.#delivery = delivery;
	}

	/** Waits for the plan that a command has started or resumed, and reports how it ended. */
	async follow(): Promise<void> {
		this.#isFollowing = true;
		await this.#host.until(() => this.#host.isAtRest);
		this.#isFollowing = false;
		await this.#conclude();
	}

	/** A plain prompt can lead to a Task Plan, or answer a plan's question. Then no command is there to wait. */
	followUserTurns(): void {
		const host = this.#host;
		if (host.ctx.hasUI) return;
		let hasRun = false;
		host.subscribe(() => {
			if (host.isClosed || this.#isFollowing || host.ctx.isIdle()) return;
			// A skill that the model ran is only a tool call, unless it is left waiting for the user.
			const { execution } = host.state;
			hasRun ||= execution.context.program.byModel ? execution.matches("paused") : host.isLive;
		});
		host.pi.on("agent_settled", async () => {
			if (!hasRun && !this.#isFollowing) await this.#concludeChat();
			if (!hasRun) return;
			// pi runs a prompt sent from here once this handler returns, and waits for it.
			await host.until(() => host.isAtRest || this.#delivery.hasHandedOver);
			if (host.isClosed || this.#delivery.hasHandedOver) return;
			hasRun = false;
			await this.#conclude();
		});
	}

	/** The model was stopped after closing its plan. After a Task Plan, it may have had more of the request to do. */
	noteStoppedEpilogue(why: string): void {
		this.#host.tell(`Stopped after the plan had closed. ${why}`, "warning");
		this.#isCutShort ||= this.#host.status.kind === "task";
	}

	async answer(text: string): Promise<void> {
		this.#dropProvisionalExit();
		if (this.#host.ctx.mode === "print") await writeStdout(text);
		else this.#host.tell(text);
		this.#end(this.#host.status);
	}

	refuse(reason: string): void {
		this.#host.tell(reason, "error");
		this.#dropProvisionalExit();
		process.exitCode = 1;
		this.#end({ ...this.#host.status, error: reason });
	}

	async #concludeChat(): Promise<void> {
		const { ctx, status, state } = this.#host;
		// The reply to a "go on" may well say that all is done.
		if (EXIT_CODES[status.state] === EXIT_CODES.paused) {
			this.#host.tell(describeStanding(this.#host));
			this.#isExitProvisional ||= !process.exitCode;
			process.exitCode ||= EXIT_CODES.paused;
			if (ctx.mode === "json") this.#end(status);
		}
		// pi prints only the last reply, and after prewalk's push that is not the answer.
		if (ctx.mode !== "print" || !state.handoff.matches("armed")) return;
		const messages = ctx.sessionManager
			.getBranch()
			.flatMap((entry) => (entry.type === "message" ? [entry.message] : []));
		const replies = messages.slice(
			messages.findLastIndex(({ role }) => role === "user" || role === "toolResult") + 1,
			-1,
		);
		for (const reply of replies) {
			if (reply.role === "assistant" && reply.stopReason === "stop") await writeStdout(contentText(reply.content));
		}
	}

	async #conclude(): Promise<void> {
		const host = this.#host;
		if (host.isClosed) return;
		const { status } = host;
		host.tell(describeStanding(host));
		this.#dropProvisionalExit();
		const exitCode = this.#isCutShort ? EXIT_CODES.paused : EXIT_CODES[status.state];
		// With several prompts on one command line, a later success must not hide an earlier failure.
		if (exitCode !== 0) process.exitCode = exitCode;
		const answer = answerOf(host, status);
		if (answer && host.ctx.mode === "print") await writeStdout(answer);
		this.#end(status);
	}

	#dropProvisionalExit(): void {
		if (this.#isExitProvisional) process.exitCode = undefined;
		this.#isExitProvisional = false;
	}

	/** Without a last message of ours, pi would print the model's previous reply and set the exit code by it. */
	#end(status: Status): void {
		this.#host.pi.sendMessage({ customType: STATUS_MESSAGE, content: [], display: false, details: status });
	}
}

/** After a plan that it led, the model has the last word. For a Task Plan that is all, as it would be in bare pi. */
function answerOf({ state, ctx }: Host, { kind, answer }: Status): string {
	if (kind === undefined || kind === "program") return state.planning.context.savedAs ?? answer;
	const last = ctx.sessionManager.getBranch().findLast((entry) => entry.type === "message")?.message;
	const reply = last?.role === "assistant" && last.stopReason === "stop" ? contentText(last.content).trim() : "";
	return kind === "task" ? reply || answer : [...new Set([answer, answer && reply])].filter(Boolean).join("\n\n");
}

/** pi sends `process.stdout` to standard error in these modes, and a pipe takes a large text only in parts. */
async function writeStdout(text: string): Promise<void> {
	const bytes = Buffer.from(`${process.stdout.isTTY ? plainText(text) : text}\n`);
	for (let written = 0; written < bytes.length; ) {
		try {
			written += writeSync(1, bytes, written);
		} catch (error) {
			const { code } = error as NodeJS.ErrnoException;
			if (code === "EPIPE") return;
			if (code !== "EAGAIN") throw error;
			await sleep(1);
		}
	}
}
