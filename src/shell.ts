import { homedir } from "node:os";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** pi gives extensions the setting as it was written, and expands `~` only for itself. */
export function shellPathOf(pi: ExtensionAPI): string | undefined {
	return pi.getSettings().shellPath?.replace(/^~(?=[/\\]|$)/, homedir);
}
