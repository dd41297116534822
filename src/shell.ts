import { type ExtensionAPI, SettingsManager } from "@earendil-works/pi-coding-agent";

/** pi gives extensions the setting as it was written. Its own reader turns that into a path. */
export function shellPathOf(pi: ExtensionAPI): string | undefined {
	return SettingsManager.inMemory(pi.getSettings()).getShellPath();
}
