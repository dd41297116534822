import { relative } from "node:path";
import type { TObject } from "typebox";
import { configFile, DEFAULT_DML_CONFIG, loadDmlConfig } from "../dml/config.ts";
import { isInside } from "../files.ts";
import type { Host } from "../host/host.ts";
import {
	AUDIT_SETTINGS,
	configuredCap,
	DEFAULTS,
	type Layered,
	PREWALK_SETTINGS,
	sourcedSetting,
	WAYMARK_SETTINGS,
} from "../host/settings.ts";
import { readObject } from "../host/settings-file.ts";
import { errorMessage, lines } from "../text.ts";
import { formatCap } from "../ui/format.ts";
import type { Reply } from "./handler.ts";

/** Each setting as it applies now, and where it comes from. */
export function showConfig({ ctx }: Host): Reply {
	const defaults: Readonly<Record<string, unknown>> = DEFAULTS;
	const layered = (file: Layered<TObject>): string[] =>
		Object.keys(file.schema.properties).map((key) =>
			row(key, () => {
				const { value, path } = sourcedSetting(ctx, file, key);
				if (key === "budget" && value)
					return `${formatCap(configuredCap(ctx)) || "none"} (the lower of yours and the project's)`;
				return value === undefined
					? `${JSON.stringify(defaults[key]) ?? "not set"} (default)`
					: `${JSON.stringify(value)} (${path && shortPath(ctx.cwd, path)})`;
			}),
		);
	const dmlFile = configFile(ctx.cwd);
	const dml = Object.keys(DEFAULT_DML_CONFIG).map((key) =>
		row(key, () => {
			const values: Record<string, unknown> = { ...loadDmlConfig(ctx.cwd) };
			return `${JSON.stringify(values[key])} (${key in readObject(dmlFile) ? shortPath(ctx.cwd, dmlFile) : "default"})`;
		}),
	);
	const files = [WAYMARK_SETTINGS, PREWALK_SETTINGS, AUDIT_SETTINGS].flatMap((file) => [file.name, ...layered(file)]);
	return { kind: "text", text: lines(...files, ".pi/deepclause/config.json", ...dml) };
}

function shortPath(cwd: string, file: string): string {
	return isInside(cwd, file) ? relative(cwd, file) : file;
}

function row(key: string, describe: () => string): string {
	try {
		return `  ${key}: ${describe()}`;
	} catch (error) {
		return `  ${key}: ${errorMessage(error)}`;
	}
}
