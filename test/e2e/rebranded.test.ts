import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PI_PACKAGE } from "../support/child.ts";
import { childScene } from "../support/child-scene.ts";
import { write } from "../support/goals.ts";
import { blocked, part, programFile } from "../support/plans.ts";

/** A distribution renames pi's project folder in its package.json. */
function rebrand({ home, write }, configDir) {
	const manifest = JSON.parse(readFileSync(join(PI_PACKAGE, "package.json"), "utf8"));
	write(join(home, "brand", "package.json"), JSON.stringify({ ...manifest, piConfig: { configDir } }));
	symlinkSync(join(PI_PACKAGE, "dist"), join(home, "brand", "dist"));
	return { env: { PI_PACKAGE_DIR: join(home, "brand") } };
}

test("a rebranded pi's project folder holds the settings, and neither a program nor a rollback changes it", async () => {
	const body = `catch(write_file(".brand/extensions/mine.ts", "x"), _, true), \\+ with_rollback(${part(1)}), answer("ok")`;
	const files = { ...programFile(body), ".brand/waymark.json": '{"maxAttempts": 7}' };
	const { project, model, print } = await childScene(files);
	const options = rebrand(project, ".brand");
	const config = await print("/waymark config", options);
	expect(config.stdout + config.stderr).toMatch(/maxAttempts.*7 \(.*\.brand.waymark\.json\)/);

	model.reply([write("junk"), write(".brand/notes.md"), blocked("No")]);
	expect(await print("/dc-run job --yes --allow-writes", options)).toMatchObject({ code: 0 });
	expect(["junk", ".brand/extensions/mine.ts", ".brand/notes.md"].map(project.exists)).toEqual([false, false, true]);
});
