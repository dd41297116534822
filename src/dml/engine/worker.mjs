// Plain JavaScript, because Node will not strip types from a worker under node_modules.
import { readdirSync, readFileSync } from "node:fs";
import { parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { addDevice, bootProlog, compileProlog } from "./swipl.mjs";

/** @import { Frame, ReplyMessage, StartMessage, WorkerData, WorkerMessage } from "./protocol.ts" */
/** @import { Effect, Outcome } from "./types.ts" */

const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
const MAX_PRINTED_BYTES = 16 * 1024 * 1024;
const MAX_PRINTED_LINES = 100_000;
const NEWLINE = 10;

if (!parentPort) throw new Error("This file runs only as a worker.");
const host = parentPort;
/** @type {WorkerData} */
const { source, isLocating, posted, progress } = workerData;

/** @type {StartMessage | undefined} */
let run;
let effectCount = 0;
let outputCount = 0;
const printed = { lines: 0, bytes: 0 };
let unreadReply = Buffer.alloc(0);

/** @param {WorkerMessage} message */
function post(message) {
	host.postMessage(message);
}

/**
 * Blocks the thread, and Prolog with it, so an effect works inside any goal.
 * @returns {unknown}
 */
function receive() {
	for (;;) {
		const seen = Atomics.load(posted, 0);
		const received = receiveMessageOnPort(host);
		if (received) return received.message;
		Atomics.wait(posted, 0, seen);
	}
}

/**
 * @param {Outcome} outcome
 * @returns {never}
 */
function end(outcome) {
	post({ type: "ended", outcome });
	// In a worker this ends only the thread.
	process.exit();
}

/**
 * @param {string} message
 * @returns {never}
 */
function stop(message) {
	end({ kind: "error", message });
}

function isReplaying() {
	return effectCount < (run?.replay.length ?? 0);
}

/** @param {string} term */
function replyToProlog(term) {
	unreadReply = Buffer.from(`${term} .\n`);
}

/**
 * Replayed lines count too, so a resumed run meets the limits where the first one would have.
 * @param {number} lines
 * @param {number} bytes
 */
function countPrinted(lines, bytes) {
	printed.lines += lines;
	printed.bytes += bytes;
	if (printed.lines > MAX_PRINTED_LINES) stop("The program reached the limit of 100,000 output and log lines.");
	if (printed.bytes > MAX_PRINTED_BYTES) stop("The program reached the limit of 16 MB of output and log lines.");
}

/** @param {string} text */
function log(text) {
	if (text && !isReplaying()) post({ type: "log", text });
}

/**
 * @param {Effect["request"]} request
 * @returns {string} The result, as Prolog text.
 */
function perform(request) {
	const json = JSON.stringify(request);
	if (Buffer.byteLength(json) > MAX_REQUEST_BYTES) stop("The program made a request over the limit of 4 MB.");
	// Loaded on first use: a program with no effects need not wait for it.
	const hash = process.getBuiltinModule("node:crypto").hash("sha256", json).slice(0, 16);
	const index = effectCount++;
	Atomics.add(progress, 0, 1);
	const recorded = run?.replay[index];
	if (recorded) return recorded.hash === hash ? recorded.term : end({ kind: "diverged", index });
	post({ type: "effect", effect: { index, hash, request } });
	return /** @type {ReplyMessage} */ (receive()).term;
}

/** @param {Frame} frame */
function handle(frame) {
	switch (frame.type) {
		case "loaded":
			post(frame);
			run = /** @type {StartMessage} */ (receive());
			return replyToProlog(run.term);
		case "refused":
		case "source":
		case "thrown":
			return post(frame);
		case "include":
			post(frame);
			return replyToProlog(/** @type {ReplyMessage} */ (receive()).term);
		case "output":
			countPrinted(1, Buffer.byteLength(frame.text));
			if (outputCount++ >= (run?.skipOutputs ?? 0)) post(frame);
			return;
		case "log":
			countPrinted(1, Buffer.byteLength(frame.text));
			return log(frame.text);
		case "request":
			return replyToProlog(perform(frame.request));
		case "sleep":
			if (!isReplaying()) Atomics.wait(progress, 0, Atomics.load(progress, 0), frame.seconds * 1000);
			return;
		case "ended":
			log(standardOutput.takeRest());
			if ("text" in frame.outcome) countPrinted(0, Buffer.byteLength(frame.outcome.text));
			// Ending with recorded effects left over is also a different path from the recorded one.
			if (isReplaying() && frame.outcome.kind !== "error") end({ kind: "diverged", index: effectCount });
			end(frame.outcome);
	}
}

/** @param {(line: string) => void} onLine */
function lineSplitter(onLine) {
	/** @type {Buffer[]} */
	const chunks = [];
	const takeRest = () => Buffer.concat(chunks.splice(0)).toString();
	/** @param {Buffer} bytes */
	const write = (bytes) => {
		let start = 0;
		for (let stop = bytes.indexOf(NEWLINE); stop >= 0; stop = bytes.indexOf(NEWLINE, start)) {
			chunks.push(bytes.subarray(start, stop));
			start = stop + 1;
			onLine(takeRest());
		}
		if (start < bytes.length) chunks.push(Buffer.from(bytes.subarray(start)));
	};
	return { write, takeRest };
}

const frames = lineSplitter((line) => handle(JSON.parse(line)));
const standardOutput = lineSplitter((line) => {
	countPrinted(1, 0);
	log(line);
});

const compiled = workerData.compiled ?? compileProlog();
if (!workerData.compiled) post({ type: "compiled", compiled });
const swipl = await bootProlog(stop, compiled);
addDevice(swipl, "/dev/host", {
	write: frames.write,
	read(target) {
		const length = unreadReply.copy(target);
		unreadReply = unreadReply.subarray(length);
		return length;
	},
});
addDevice(swipl, "/dev/log", {
	write(bytes) {
		countPrinted(0, bytes.length);
		standardOutput.write(bytes);
	},
});

const runtime = new URL("./prolog/", import.meta.url);
swipl.FS.mkdir("/runtime");
for (const name of readdirSync(runtime)) swipl.FS.writeFile(`/runtime/${name}`, readFileSync(new URL(name, runtime)));
swipl.FS.writeFile("/program.dml", source);
swipl.prolog.call(`nb_setval(dml_locating, ${isLocating}), load_files('/runtime/boot.pl', []), dml_runtime:boot`);
