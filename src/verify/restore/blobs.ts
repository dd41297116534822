import { git } from "../store/git.ts";
import { inStore, type Store } from "../store/store.ts";

export interface Sink {
	write(chunk: Buffer): void;
	end(): void;
}

export async function hasObjects(store: Store, ids: readonly string[]): Promise<boolean> {
	return !(await git(["cat-file", "--batch-check"], { ...inStore(store), ids })).includes("missing");
}

/** Pours each item's blob into a sink of its own, in order, by one git process and a chunk at a time. */
export async function pourBlobs<T extends { id: string }>(
	store: Store,
	items: readonly T[],
	open: (item: T) => Sink,
): Promise<void> {
	if (items.length === 0) return;
	let position = 0;
	let header = "";
	let sink: Sink | undefined;
	let bytesLeft = 0;
	// git prints "id blob size", a newline, the content and another newline.
	const consume = (chunk: Buffer) => {
		for (let at = 0; at < chunk.length; ) {
			if (!sink) {
				const end = chunk.indexOf("\n", at);
				header += chunk.toString("latin1", at, end < 0 ? chunk.length : end);
				if (end < 0) return;
				const [id, type, size] = header.split(" ");
				const item = items[position++];
				if (!item || type !== "blob") throw new Error(`the checkpoint store has lost object ${id}`);
				sink = open(item);
				bytesLeft = Number(size);
				header = "";
				at = end + 1;
			} else if (bytesLeft > 0) {
				const part = chunk.subarray(at, at + bytesLeft);
				sink.write(part);
				bytesLeft -= part.length;
				at += part.length;
			} else {
				sink.end();
				sink = undefined;
				at++;
			}
		}
	};
	await git(["cat-file", "--batch", "--buffer"], { ...inStore(store), ids: items.map(({ id }) => id), consume });
	store.signal.throwIfAborted();
}

export function collect(end: (content: Buffer) => void): Sink {
	const chunks: Buffer[] = [];
	return { write: (chunk) => void chunks.push(chunk), end: () => end(Buffer.concat(chunks)) };
}
