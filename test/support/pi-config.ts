import { join } from "node:path";

export const PROVIDER = "scripted";

/** Prices are in dollars per million tokens. */
export function scriptedModels({ contextWindow = 200_000, cheapWindow = contextWindow, compat }) {
	return [
		{ id: "scripted-model", cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 } },
		{
			id: "scripted-cheap",
			contextWindow: cheapWindow,
			cost: { input: 0.3, output: 1.5, cacheRead: 0.03, cacheWrite: 0.375 },
		},
	].map((model) => ({ contextWindow, compat, ...model }));
}

export function writeSettings(project, overrides) {
	const settings = {
		defaultProvider: PROVIDER,
		defaultModel: "scripted-model",
		// Both would make requests that no script asked for.
		retry: { enabled: false },
		cacheWarming: "off",
		...overrides,
	};
	project.write(join(project.agentDir, "settings.json"), JSON.stringify(settings));
}

export function scratchEnv(project) {
	return { HOME: project.home, PI_CODING_AGENT_DIR: project.agentDir, PI_OFFLINE: "1" };
}
