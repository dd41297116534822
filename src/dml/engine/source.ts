export const MAX_SOURCE_BYTES = 1024 * 1024;

/** The text that Prolog reads: the same whichever editor saved the file. */
export function cleanSource(file: string, source: string): string {
	if (Buffer.byteLength(source) > MAX_SOURCE_BYTES) {
		throw new Error(`${file}:1:1: the program is over the limit of 1 MB of source`);
	}
	const text = source
		.replace(/^\uFEFF/, "")
		.replace(/\r\n?/g, "\n")
		.toWellFormed();
	return text.endsWith("\n") ? text : `${text}\n`;
}

/** Turns Prolog's offsets, which count code points, into lines and columns that start at 1. */
function createLocator(source: string): (offset: number) => { line: number; column: number } {
	const lineStarts: number[] = [];
	let length = 0;
	for (const line of source.split("\n")) {
		lineStarts.push(length);
		length += Array.from(line).length + 1;
	}
	return (offset) => {
		let low = 0;
		let high = lineStarts.length;
		while (high - low > 1) {
			const middle = (low + high) >>> 1;
			if ((lineStarts[middle] ?? 0) <= offset) low = middle;
			else high = middle;
		}
		return { line: low + 1, column: offset - (lineStarts[low] ?? 0) + 1 };
	};
}

/** Prolog numbers the characters of the Nth consulted file from N times this. */
const SOURCE_STRIDE = 2 ** 23;

interface Place {
	readonly file: string;
	readonly line: number;
	readonly column: number;
}

/** The program's file and those that it consults, in the order that they were read. */
export class Sources {
	readonly #files: { file: string; text: string; locate?: ReturnType<typeof createLocator> }[] = [];

	add(file: string, text: string): void {
		this.#files.push({ file, text });
	}

	locate(offset: number): Place {
		const source = this.#files[Math.floor(offset / SOURCE_STRIDE)] ?? { file: "", text: "" };
		source.locate ??= createLocator(source.text);
		return { file: source.file, ...source.locate(offset % SOURCE_STRIDE) };
	}

	/** `file:line:column: message`, on one line. */
	describe(offset: number, message: string): string {
		const { file, line, column } = this.locate(offset);
		return `${file}:${line}:${column}: ${message.replace(/\s*\n\s*/g, " ")}`;
	}

	excerpt(from: number, to: number): string {
		const text = this.#files[Math.floor(from / SOURCE_STRIDE)]?.text ?? "";
		return Array.from(text)
			.slice(from % SOURCE_STRIDE, to % SOURCE_STRIDE)
			.join("");
	}
}
