import { clampThinkingLevel } from "@earendil-works/pi-ai";
import { type ExtensionContext, estimateTokens, SettingsManager } from "@earendil-works/pi-coding-agent";
import { wantedSelection } from "../../machines/decide-handoff.ts";
import { isSameSelection } from "../../machines/handoff.ts";
import { Selection } from "../../machines/schemas.ts";
import { errorMessage } from "../text.ts";
import type { Candidate } from "../verify/audit-types.ts";
import type { Host } from "./host.ts";

const THINKING_SUFFIX = new RegExp(`^(.*):(${Selection.properties.thinking.enum.join("|")})$`);
/** The API of a virtual model, which routes each request to a real one. pi does not export it. */
const ROUTER_API = "pi-virtual";

/** `name` is `provider/model[:thinking]`. Undefined if it is unknown or has no credentials. */
export function findModel(
	{ modelRegistry }: ExtensionContext,
	name: string,
	thinking: Selection["thinking"],
): Candidate | undefined {
	const [provider = "", ...rest] = name.split("/");
	const id = rest.join("/");
	// A model's own id can end in what looks like a thinking level.
	const exact = modelRegistry.find(provider, id);
	const [, bareId = id, level = thinking] = (!exact && THINKING_SUFFIX.exec(id)) || [];
	const model = exact ?? modelRegistry.find(provider, bareId);
	if (!model || !modelRegistry.hasConfiguredAuth(model)) return undefined;
	return { model, thinking: clampThinkingLevel(model, level as Selection["thinking"]) };
}

export function selectionOf({ model, thinking }: Candidate): Selection {
	return { model: `${model.provider}/${model.id}`, thinking };
}

export function activeSelection({ ctx, pi }: Host): Selection | undefined {
	return ctx.model && selectionOf({ model: ctx.model, thinking: pi.getThinkingLevel() });
}

/** What was selected at the branch's leaf. A reply names the real model, so it does not count under a router. */
export function recordedSelection({ ctx: { sessionManager, modelRegistry } }: Host): Selection | undefined {
	const { model: replied, thinkingLevel } = sessionManager.buildSessionProjection();
	const chosen = sessionManager.getBranch().findLast((entry) => entry.type === "model_change");
	const model = chosen && modelRegistry.find(chosen.provider, chosen.modelId)?.api === ROUTER_API ? chosen : replied;
	if (!model) return undefined;
	return { model: `${model.provider}/${model.modelId}`, thinking: thinkingLevel as Selection["thinking"] };
}

/** Keeps pi's model the one that the handoff calls for, and tells the handoff when the user picks another. */
export class Models {
	readonly #host: Host;
	#queue: Promise<unknown> = Promise.resolve();
	#pending = 0;

	constructor(host: Host) {
		this.#host = host;
		// pi does not say who chose, but a choice of ours ends on the model that is wanted.
		const noteChange = (): void => {
			if (this.#pending === 0) this.noteUsersChoice();
		};
		host.pi.on("model_select", noteChange);
		host.pi.on("thinking_level_select", noteChange);
	}

	/** Await it before a request. */
	get settled(): Promise<unknown> {
		return this.#queue;
	}

	noteUsersChoice(): void {
		const selection = activeSelection(this.#host);
		if (selection) this.#host.dispatch({ type: "chooseModel", selection });
	}

	/** Goes to the wanted model, or else to `fallback`. If that cannot be done, prewalk turns off and says why. */
	reconcile(fallback?: Selection): Promise<unknown> {
		const host = this.#host;
		this.#pending++;
		this.#queue = this.#queue
			.then(() => (host.isClosed ? undefined : this.#select(wantedSelection(host.state) ?? fallback)))
			.catch((error: unknown) => {
				if (host.isClosed) return;
				host.dispatch({ type: "disarm", why: errorMessage(error) });
				host.tell(`Prewalk stays on ${activeSelection(host)?.model}. ${errorMessage(error)}`, "warning");
			})
			.finally(() => this.#pending--);
		return this.#queue;
	}

	async #select(selection: Selection | undefined): Promise<void> {
		const host = this.#host;
		const { pi, ctx } = host;
		if (!selection || isSameSelection(selection, activeSelection(host))) return;
		if (selection.model !== activeSelection(host)?.model) {
			const found = findModel(ctx, selection.model, selection.thinking);
			if (found) demandRoom(host, found);
			if (!found || !(await pi.setModel(found.model)))
				throw new Error(`${selection.model} is unknown or has no credentials.`);
		}
		// Second, because a change of model resets it.
		pi.setThinkingLevel(selection.thinking);
		host.tell(`Prewalk: ${selection.model} takes over.`);
	}
}

/** With less room than the active model, it would have to compact at once, and lose what it was handed. */
function demandRoom({ ctx, pi }: Host, candidate: Candidate): void {
	const settings = SettingsManager.inMemory(pi.getSettings());
	const roomIn = (model: ExtensionContext["model"], window: number): number =>
		window - (settings.getCompactionEnabled() ? settings.getCompactionReserveTokens(model) : 0);
	const { contextWindow } = candidate.model;
	// A router need not declare a window. For the active one, pi gives that of the model which last replied.
	if (contextWindow <= 0) return;
	const usage = ctx.getContextUsage();
	const room = roomIn(candidate.model, contextWindow);
	if (usage && room >= roomIn(ctx.model, usage.contextWindow)) return;
	const { messages } = ctx.sessionManager.buildSessionProjection();
	const estimate = messages.reduce((sum, message) => sum + estimateTokens(message), 0);
	const tokens = Math.max(estimate, usage?.tokens ?? 0);
	if (tokens <= room) return;
	const { model } = selectionOf(candidate);
	throw new Error(
		`The conversation, about ${tokens} tokens, does not fit ${model}, which has room for ${Math.max(0, room)}.`,
	);
}
