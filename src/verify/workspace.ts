import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { currentPhase } from "../../machines/plan.ts";
import type { Files } from "../../machines/schemas.ts";
import { isInside } from "../files.ts";
import { shortHash } from "../hash.ts";
import type { Host } from "../host/host.ts";
import { isSwitchedOn } from "../host/settings.ts";
import { Checkpoints } from "./checkpoints.ts";
import { hashDeliverables } from "./deliverables.ts";
import { editedPaths, mayHaveChangedFiles, rewrittenInPlan } from "./session-edits.ts";
import type { Tampering } from "./tampering.ts";

/** Only the first checkpoint of a very large tree takes longer. The work then goes ahead without one. */
const MAX_WAIT_MS = 20_000;

/** What the files are like now, and what has changed. */
export class Workspace {
	readonly #host: Host;
	readonly checkpoints: Checkpoints;
	whyNoCheckpoints = "They are turned off in waymark.json.";
	readonly #warnings = new Set<string>();
	#marking: Promise<void> | undefined;

	constructor(host: Host) {
		this.#host = host;
		this.checkpoints = new Checkpoints(host.ctx.cwd, getAgentDir());
		host.pi.on("session_shutdown", () => this.checkpoints.close());
	}

	async tree(): Promise<string | undefined> {
		if (this.#host.isClosed || !isSwitchedOn(this.#host.ctx, "checkpoints")) return undefined;
		const taken = await this.checkpoints.take();
		if ("tree" in taken) return taken.tree;
		this.whyNoCheckpoints = `The cause: ${taken.unavailable}.`;
		if (this.#host.isLive) this.#warnOnce(`Waymark works without checkpoints here. ${this.whyNoCheckpoints}`);
		return undefined;
	}

	/** A checkpoint that work waits for. */
	async checkpoint(): Promise<string | undefined> {
		const patience = new AbortController();
		const tooLate = sleep(MAX_WAIT_MS, undefined, { signal: patience.signal }).catch(() => undefined);
		return Promise.race([this.tree(), tooLate]).finally(() => patience.abort());
	}

	/** Records where a task begins, while the model's request is on its way. */
	mark(): void {
		const host = this.#host;
		const { attempt } = host.state.execution.context;
		const signal = host.runSignal;
		const marking = this.checkpoint()
			.then((tree) => {
				if (tree && !signal.aborted) host.dispatch({ type: "markWorkspace", attempt, tree });
			})
			// The next decision meets the same failure, and reports it.
			.catch(() => {})
			.finally(() => {
				if (this.#marking === marking) this.#marking = undefined;
			});
		this.#marking = marking;
	}

	/** Resolves once a tool may change files without spoiling the mark. */
	async marked(): Promise<void> {
		await this.#marking;
	}

	/** Lets a program that may roll back tell its own changes from other people's. */
	async watch(when: "beforeWork" | "afterWork"): Promise<void> {
		const { attempt, program } = this.#host.state.execution.context;
		const tree = program.watch && this.#host.isLive && (await this.tree());
		if (tree) this.#host.dispatch({ type: "seeWorkspace", attempt, tree, isAfterWork: when === "afterWork" });
	}

	async files(): Promise<Files> {
		const { ctx, state } = this.#host;
		const { plan, program } = state.execution.context;
		// What a later phase will deliver is nothing to this one.
		const reached = currentPhase(plan)?.id ?? Number.POSITIVE_INFINITY;
		const tasks = plan.tasks.filter(({ phase = 0 }) => phase <= reached);
		const targets = tasks.flatMap(({ deliverables = [] }) => deliverables.map(({ target }) => target.trim()));
		const lastChange = ctx.sessionManager.getBranch().findLast(mayHaveChangedFiles)?.id;
		const [tree, deliverables] = await Promise.all([this.tree(), hashDeliverables(ctx.cwd, targets)]);
		const fingerprint = `${tree ?? `after ${lastChange}`} ${deliverables}`;
		return tree
			? { fingerprint, tree, stamp: shortHash([fingerprint, lastChange, program.intent]) }
			: { fingerprint };
	}

	async tampering(): Promise<Tampering> {
		const { context } = this.#host.state.execution;
		const [{ findTampering }, tree] = await Promise.all([import("./tampering.ts"), this.tree()]);
		return findTampering(this.checkpoints, context, tree, (suspects) => rewrittenInPlan(this.#host.ctx, suspects));
	}

	async changedTests(): Promise<string[]> {
		return (await this.tampering()).changedTests;
	}

	async changedSince(tree: string | undefined): Promise<string[] | undefined> {
		const now = tree && (await this.tree());
		return tree && now ? this.checkpoints.changedFiles(tree, now) : undefined;
	}

	changedSinceFingerprint(fingerprint: string): Promise<string[] | undefined> {
		return this.changedSince(/^[0-9a-f]{40,}/.exec(fingerprint)?.[0]);
	}

	async diff(from: string | undefined, to: string | undefined): Promise<string | undefined> {
		return from && to ? this.checkpoints.diff(from, to) : undefined;
	}

	/** Files that the model edited where checkpoints do not reach, such as another work tree. */
	async editedElsewhere(): Promise<string[]> {
		const { cwd, sessionManager } = this.#host.ctx;
		const edited = sessionManager.getBranch().flatMap(editedPaths);
		const root = await this.checkpoints.root();
		return [...new Set(edited.map((path) => resolve(cwd, path)))].filter(
			(path) => existsSync(path) && !isInside(root, path),
		);
	}

	#warnOnce(text: string): void {
		if (!this.#warnings.has(text)) this.#host.tell(text, "warning");
		this.#warnings.add(text);
	}
}
