import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

/** @import { SWIPLModule } from "swipl-wasm" */
/** @typedef {Record<string, (...args: number[]) => unknown>} Imports */
/** @typedef {{ write(bytes: Buffer): void, read?(target: Buffer): number }} Device */

const MAX_HEAP_BYTES = 256 * 1024 * 1024;
/** Where the pinned build keeps its one harmless piece of inline JavaScript, which flushes a standard stream. */
const FLUSH_SNIPPET = 418902;
const DEVICE_MAJOR = 128;
const require = createRequire(import.meta.url);
// The WebAssembly types come only with the DOM library.
const { Instance, Module } = Reflect.get(globalThis, "WebAssembly");

/** @returns {object} Code only, with no state. */
export function compileProlog() {
	return new Module(readFileSync(require.resolve("swipl-wasm/dist/swipl/swipl-web.wasm")));
}

/**
 * Boots SWI-Prolog with no way out but the devices added later.
 * @param {(message: string) => never} stop Ends the run. No Prolog `catch/3` can intercept it.
 * @param {object} compiled What `compileProlog` gave, in this thread or another.
 * @returns {Promise<SWIPLModule>}
 */
export function bootProlog(stop, compiled) {
	/** @type {(options: object) => Promise<SWIPLModule>} */
	const createModule = require("swipl-wasm/dist/swipl-node.js");
	return createModule({
		arguments: ["-q", "-f", "none", "--no-packs", "--no-tty"],
		// The defaults are the terminal that pi is drawing on.
		stdin: () => null,
		print: () => {},
		printErr: () => {},
		preRun: [dropJavaScriptLibrary],
		/** @type {(imports: { a: Imports }, receive: (instance: object) => void) => void} */
		instantiateWasm(imports, receive) {
			guardImports(imports.a, stop);
			receive(new Instance(compiled, imports));
		},
	});
}

/**
 * The glue always loads library(wasm), which is slow and only serves to call JavaScript.
 * @param {SWIPLModule & { onRuntimeInitialized(): void }} module
 */
function dropJavaScriptLibrary(module) {
	const startProlog = module.onRuntimeInitialized.bind(module);
	module.onRuntimeInitialized = () => {
		module.FS.unlink("/swipl/library/wasm.qlf");
		module.FS.writeFile("/swipl/library/wasm.pl", ":- module(wasm, []).\n");
		startProlog();
	};
}

/**
 * @param {Imports} imports
 * @param {(message: string) => never} stop
 */
function guardImports(imports, stop) {
	/** @type {(name: string, check: (...args: number[]) => void) => void} */
	const guard = (name, check) => {
		// The keys are minified, but the functions keep their names.
		const entry = Object.entries(imports).find(([, original]) => original.name === name);
		if (!entry) throw new Error(`This build of swipl-wasm has no ${name}, so it cannot be confined.`);
		const [key, original] = entry;
		imports[key] = (...args) => {
			check(...args);
			return original(...args);
		};
	};
	const refuseJavaScript = () => stop("A DML program cannot run JavaScript.");
	guard("_emscripten_run_script", refuseJavaScript);
	guard("_emscripten_asm_const_ptr", refuseJavaScript);
	guard("_emscripten_asm_const_int", (snippet) => {
		if (snippet !== FLUSH_SNIPPET) refuseJavaScript();
	});
	guard("exitJS", () => stop("A DML program cannot exit the process. End it with answer/1 or give_up/1."));
	guard("_emscripten_resize_heap", (bytes) => {
		if (bytes >>> 0 > MAX_HEAP_BYTES) stop("The program reached the limit of 256 MB of memory.");
	});
}

/**
 * Adds a file whose reads and writes call `device`. The buffers are views of Prolog's heap: copy what you keep.
 * @param {SWIPLModule} module
 * @param {string} path
 * @param {Device} device
 */
export function addDevice({ FS }, path, device) {
	/** @type {(heap: Int8Array, offset: number, length: number) => Buffer} */
	const view = (heap, offset, length) => Buffer.from(heap.buffer, heap.byteOffset + offset, length);
	const id = FS.makedev(DEVICE_MAJOR, FS.readdir("/dev").length);
	/** @type {Record<string, (stream: unknown, heap: Int8Array, offset: number, length: number) => number>} */
	const operations = {
		read: (_stream, heap, offset, length) => device.read?.(view(heap, offset, length)) ?? 0,
		write(_stream, heap, offset, length) {
			device.write(view(heap, offset, length));
			return length;
		},
	};
	FS.registerDevice(id, operations);
	FS.mkdev(path, id);
}
