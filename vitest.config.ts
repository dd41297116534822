import { defineConfig } from "vitest/config";

/** These replace modules, timers or the environment. The rest share workers, so that pi is loaded once in each. */
const ISOLATED = ["test/{ui,verify}/**/*.test.ts", "test/**/{engine-limits,leaving,pi-version,transitions}.test.ts"];

export default defineConfig({
	test: {
		maxWorkers: "100%",
		testTimeout: 60_000,
		expect: { poll: { timeout: 15_000, interval: 10 } },
		projects: [
			{ extends: true, test: { name: "shared", include: ["test/**/*.test.ts"], exclude: ISOLATED, isolate: false } },
			{ extends: true, test: { name: "isolated", include: ISOLATED } },
		],
	},
});
