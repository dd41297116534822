import type { Fold } from "../../machines/journal.ts";
import type { State } from "../../machines/state.ts";
import type { Host } from "../host/host.ts";
import { formatModels, formatSpend } from "./format.ts";
import { nextCommand } from "./next-command.ts";
import { stageWords } from "./standing.ts";

/** All that the widget and the browser draw from. */
export interface Scene {
	readonly state: State;
	readonly stage?: string;
	readonly spend?: string;
	readonly models?: string | undefined;
	readonly activity?: string | undefined;
	/** The commands that continue a plan at rest. */
	readonly hint?: string | undefined;
}

/** The reader gives the same object until something on show has changed, so displays can cache by it. */
export function sceneReader(host: Host): () => Scene {
	let last: { fold: Fold; isLive: boolean; scene: Scene } | undefined;
	return () => {
		const { isLive, activity } = host;
		const { fold } = host.journal.cursor;
		const spend = formatSpend(host.spend);
		const models = formatModels(host.spend);
		if (last?.fold !== fold || last.isLive !== isLive) {
			const { state, status } = host;
			const hint = isLive ? undefined : nextCommand(host, status);
			const scene = { state, stage: stageWords(state, status), hint, spend, models, activity };
			last = { fold, isLive, scene };
		} else if (last.scene.spend !== spend || last.scene.activity !== activity) {
			last.scene = { ...last.scene, spend, models, activity };
		}
		return last.scene;
	};
}

/** Calls `update` when the host changes, and each second while the clock runs. Gives a way to stop. */
export function follow(host: Host, update: () => void): () => void {
	let ticker: NodeJS.Timeout | undefined;
	const stopTicking = (): void => {
		clearInterval(ticker);
		ticker = undefined;
	};
	const keepTime = (): void => {
		if (host.isLive && !host.isClosed) ticker ??= setInterval(tick, 1000).unref();
		else stopTicking();
	};
	const tick = (): void => {
		keepTime();
		quietly(update);
	};
	const unsubscribe = host.subscribe(tick);
	keepTime();
	return () => {
		unsubscribe();
		stopTicking();
	};
}

/** Drawing never changes the state, so its errors are dropped: thrown, they would stop the plan or end pi. */
export function quietly<Result>(draw: () => Result): Result | undefined {
	try {
		return draw();
	} catch {
		return undefined;
	}
}
