import { writeFileSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { hasConsent, setConsent } from "../host/consent.ts";
import { readObject } from "../host/settings-file.ts";
import { configFile } from "./config.ts";
import { ensureLibrary } from "./library.ts";

const KEY = "modelToolEnabled";
const TOOL = "dc_run";

/** A project's file can ask for `dc_run`, but only the user can turn it on. */
export function modelToolState(ctx: ExtensionContext): "enabled" | "unconfirmed" | "disabled" {
	if (readObject(configFile(ctx.cwd))[KEY] !== true) return "disabled";
	return hasConsent(ctx.cwd, KEY, true) ? "enabled" : "unconfirmed";
}

/** A file that cannot be read turns it off. `/dc-run` and `/dc-tool` say what is wrong with it. */
export function isModelToolEnabled(ctx: ExtensionContext): boolean {
	try {
		return modelToolState(ctx) === "enabled";
	} catch {
		return false;
	}
}

export function setModelTool({ cwd }: ExtensionContext, isEnabled: boolean): void {
	ensureLibrary(cwd);
	const file = configFile(cwd);
	writeFileSync(file, `${JSON.stringify({ version: 1, ...readObject(file), [KEY]: isEnabled }, null, 2)}\n`);
	setConsent(cwd, KEY, true, isEnabled);
}

export function applyModelTool(pi: ExtensionAPI, ctx: ExtensionContext): void {
	const active = pi.getActiveTools();
	const isWanted = isModelToolEnabled(ctx);
	if (isWanted !== active.includes(TOOL))
		pi.setActiveTools(isWanted ? [...active, TOOL] : active.filter((name) => name !== TOOL));
}
