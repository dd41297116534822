export const FINISH_DESCRIPTION =
	"End the subtask and hand in its outputs. Set success to false only if it cannot be done.";

export const FINISH_REMINDER = "Plain text is not read. Call finish, with the result in outputs.";

export function taskSystemPrompt(systemMemory: readonly string[]): string {
	const rules =
		"A program reads your answer. Do the last subtask below, and reply with one call to finish that fills every output.";
	return [...systemMemory, rules].join("\n\n");
}

export function taskMessage(text: string): string {
	return `Subtask: ${text}`;
}
