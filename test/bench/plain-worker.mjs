// Not TypeScript: stripping the types would add to the baseline's start.
import { createRequire } from "node:module";
import { parentPort, workerData } from "node:worker_threads";

const createModule = createRequire(import.meta.url)("swipl-wasm/dist/swipl-node.js");
const { FS, prolog } = await createModule({ arguments: ["-q"] });
FS.writeFile("/program.pl", workerData);
prolog.query("consult('/program.pl')").once();
const start = performance.now();
const { Answer } = prolog.query("solve(Answer)").once();
parentPort.postMessage({ answer: Answer, solvingMs: performance.now() - start });
