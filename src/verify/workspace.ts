import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getAgentDir, type SessionEntry } from "@earendil-works/pi-coding-agent";
import { currentPhase } from "../../machines/plan.ts";
import { isInside } from "../files.ts";
import type { Host } from "../host/host.ts";
import { isSwitchedOn } from "../host/settings.ts";
import { mayChangeFiles } from "../tools/declarations.ts";
import { Checkpoints } from "./checkpoints.ts";
import { hashDeliverables } from "./deliverables.ts";

/** A first checkpoint of a large tree takes longer, and is not worth holding up the work for. */
const MAX_MARK_WAIT_MS = 2000;

export interface Fingerprint {
	readonly value: string;
	/** Absent without checkpoints. An equal `value` then means only that no tool has been used since. */
	readonly tree: string | undefined;
}

/** What the files are like now, and what has changed. */
export class Workspace {
	readonly #host: Host;
	readonly #checkpoints: Checkpoints;
	readonly #warnings = new Set<string>();
	#marking: Promise<void> | undefined;

	constructor(host: Host) {
		this.#host = host;
		this.#checkpoints = new Checkpoints(host.ctx.cwd, getAgentDir());
		host.pi.on("session_shutdown", () => this.#checkpoints.close());
	}

	async tree(): Promise<string | undefined> {
		if (this.#host.isClosed || !isSwitchedOn(this.#host.ctx, "checkpoints", (text) => this.#warnOnce(text)))
			return undefined;
		const taken = await this.#checkpoints.take();
		if ("tree" in taken) return taken.tree;
		if (this.#host.isLive) this.#warnOnce(`Waymark works without checkpoints here. ${taken.unavailable}`);
		return undefined;
	}

	/** Records where a task begins, while the model's request is on its way. */
	mark(): void {
		const host = this.#host;
		const { attempt } = host.state.execution.context;
		const signal = host.runSignal;
		const marking = this.tree()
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
		if (this.#marking) await Promise.race([this.#marking, sleep(MAX_MARK_WAIT_MS, undefined, { ref: false })]);
		this.#marking = undefined;
	}

	async fingerprint(): Promise<Fingerprint> {
		const { ctx, state } = this.#host;
		const { plan } = state.execution.context;
		// What a later phase will deliver is nothing to this one.
		const reached = currentPhase(plan)?.id ?? Number.POSITIVE_INFINITY;
		const tasks = plan.tasks.filter(({ phase = 0 }) => phase <= reached);
		const targets = tasks.flatMap(({ deliverables = [] }) => deliverables.map(({ target }) => target.trim()));
		const lastChange = ctx.sessionManager.getBranch().findLast(mayHaveChangedFiles)?.id;
		const [tree, deliverables] = await Promise.all([this.tree(), hashDeliverables(ctx.cwd, targets)]);
		return { value: `${tree ?? `after ${lastChange}`} ${deliverables}`, tree };
	}

	async changedSince(tree: string | undefined): Promise<string[] | undefined> {
		const now = tree && (await this.tree());
		return tree && now ? this.#checkpoints.changedFiles(tree, now) : undefined;
	}

	changedSinceFingerprint(fingerprint: string): Promise<string[] | undefined> {
		return this.changedSince(/^[0-9a-f]{40,}/.exec(fingerprint)?.[0]);
	}

	async diff(from: string | undefined, to: string | undefined): Promise<string | undefined> {
		return from && to ? this.#checkpoints.diff(from, to) : undefined;
	}

	/** Files that the model edited where checkpoints do not reach, such as another work tree. */
	async editedElsewhere(): Promise<string[]> {
		const { cwd, sessionManager } = this.#host.ctx;
		const edited = sessionManager.getBranch().flatMap(editedPaths);
		const root = await this.#checkpoints.root();
		return [...new Set(edited.map((path) => resolve(cwd, path)))].filter(
			(path) => existsSync(path) && !isInside(root, path),
		);
	}

	#warnOnce(text: string): void {
		if (!this.#warnings.has(text)) this.#host.tell(text, "warning");
		this.#warnings.add(text);
	}
}

function mayHaveChangedFiles(entry: SessionEntry): boolean {
	if (entry.type !== "message") return false;
	const { message } = entry;
	return message.role === "bashExecution" || (message.role === "toolResult" && mayChangeFiles(message.toolName));
}

function editedPaths(entry: SessionEntry): string[] {
	if (entry.type !== "message" || entry.message.role !== "assistant") return [];
	return entry.message.content.flatMap((part) => {
		const path = part.type === "toolCall" && ["edit", "write"].includes(part.name) ? part.arguments.path : undefined;
		return typeof path === "string" ? [path] : [];
	});
}
