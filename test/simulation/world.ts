import { join } from "node:path";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { currentPause } from "../../machines/state.ts";
import { startPi } from "../support/in-process.ts";
import { createProject } from "../support/project.ts";
import { ScriptedModel } from "../support/script.ts";
import { honestReply, roleOf } from "./honest-model.ts";
import { filesFor, PREWALK } from "./jobs.ts";
import { assertAllowed, assertVerifiedIsTrue } from "./promises.ts";
import { isWaymarkAtRest, Witness } from "./witness.ts";

const PATIENCE_MS = 20_000;
const QUIET_TICKS = 4;

/** Real pi with a job to do. Requests and dialogs wait for a move to answer them, so a history replays. */
export class World {
	/** What happened, in words, for reading a failure. */
	story = [];
	reached = new Set();
	/** The user changed the budget or the model when a request may already have been on its way. */
	hasChangedTerms = false;
	witness = new Witness((before, after, events) => {
		this.story.push(
			`    journal: ${events.map(({ type, pause }) => [type, pause?.reason].join(" ").trim()).join(", ")}`,
		);
		for (const { type } of events) this.reached.add(type);
		this.reached.add(`pause ${currentPause(after.state)?.reason}`);
		this.#guard(() => assertVerifiedIsTrue(this, before, after));
	});
	#requests = [];
	#approvals = [];
	#commands = new Set();
	#failures = [];
	#cleanUps = [];

	async open(job) {
		this.job = job;
		this.project = createProject({ README: "A project.", ...filesFor(job) });
		this.project.write(join(this.project.agentDir, "prewalk.json"), JSON.stringify(PREWALK));
		this.project.write(
			join(this.project.agentDir, "waymark.json"),
			JSON.stringify({ checkpoints: job.hasCheckpoints }),
		);
		const model = new ScriptedModel();
		model.otherwise = (request) => this.#receive(request);
		this.pi = await startPi({
			project: this.project,
			model,
			extensions: [this.witness.extension],
			settings: { compaction: { enabled: true } },
			withSignals: true,
			onFinished: (cleanUp) => this.#cleanUps.unshift(cleanUp),
		});
	}

	async close() {
		const errors = [];
		for (const cleanUp of this.#cleanUps)
			await Promise.resolve()
				.then(cleanUp)
				.catch((error) => errors.push(error));
		this.project.remove();
		return errors;
	}

	/** The request that waits for the model, with `answer`. */
	get request() {
		this.#requests = this.#requests.filter(({ signal, isAnswered }) => !signal?.aborted && !isAnswered);
		return this.#requests[0];
	}

	get dialog() {
		return this.pi.ui.open[0];
	}

	/** A rate limit is being waited out, for longer than any test lasts. */
	get isInOutage() {
		const { planning, execution } = this.witness.state;
		const isWaiting = planning.matches("waiting") || execution.matches({ active: "waiting" });
		const { outage } = planning.matches("waiting") ? planning.context : execution.context;
		return isWaiting && outage.retryAt > Date.now() + PATIENCE_MS;
	}

	hasApproved(check) {
		return this.#approvals.some((text) => text.includes(check) || text === "/dc-run job --yes");
	}

	/** It does not wait, since a command can be held up by its dialog. */
	type(text) {
		this.story.push(`  user types: ${text}`);
		if (text.startsWith("/dc-run")) this.#approvals.push(text);
		const command = this.pi
			.send(text)
			.catch((error) => this.#failures.push(error))
			.finally(() => this.#commands.delete(command));
		this.#commands.add(command);
	}

	choose(choice) {
		const { title, message = "" } = this.dialog;
		this.story.push(`  user answers ${choice} to: ${title.split("\n")[0]}`);
		if ([true, "Yes", "Start", "Save and run"].includes(choice)) this.#approvals.push(`${title}\n${message}`);
		this.pi.ui.answer(choice);
	}

	/** Waits until someone else must move or, in haste, until that many more entries are written. Says if at rest. */
	async settle(haste = Number.POSITIVE_INFINITY) {
		const enough = this.witness.entries + haste;
		const deadline = Date.now() + PATIENCE_MS;
		for (let quiet = 0; quiet < QUIET_TICKS; quiet = this.#isQuiet() ? quiet + 1 : 0) {
			if (this.#failures.length > 0) throw this.#failures[0];
			if (this.witness.entries >= enough) return false;
			if (Date.now() > deadline) throw new Error("A dead end: nothing moves, and no one is asked to.");
			await (quiet > 0 ? setImmediate() : sleep(1));
		}
		if (this.#failures.length > 0) throw this.#failures[0];
		this.hasChangedTerms = false;
		return true;
	}

	#isQuiet() {
		if (this.dialog) return true;
		// Resuming a planner waits for the user's own turn to end.
		if (this.request) return this.#commands.size === 0 || this.witness.state.planning.hasTag("open");
		return this.#commands.size === 0 && this.pi.session.isIdle && (isWaymarkAtRest() || this.isInOutage);
	}

	#receive(request) {
		this.story.push(
			`    request: ${roleOf(request)} on ${request.model}: ${JSON.stringify(request.last.slice(0, 160))}`,
		);
		this.reached.add(`${roleOf(request)} on ${request.model}`);
		this.#guard(() => assertAllowed(this, request));
		if (roleOf(request) === "summarizer") return honestReply(this.job, request);
		return new Promise((resolve) => {
			const held = {
				...request,
				answer(reply) {
					held.isAnswered = true;
					resolve(reply);
				},
			};
			this.#requests.push(held);
		});
	}

	/** Thrown inside pi, a failure would be taken for the extension's or the provider's. */
	#guard(assertion) {
		try {
			assertion();
		} catch (error) {
			this.story.push("    ^ this broke a promise");
			this.#failures.push(error);
		}
	}
}
