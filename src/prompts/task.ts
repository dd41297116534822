export const FINISH_DESCRIPTION =
	"Hand in the outputs. success is false only if you cannot do it, not if the answer is no.";

export const FINISH_REMINDER = "Plain text is not read. Call finish, with the result in outputs.";

export function taskSystemPrompt(systemMemory: readonly string[]): string {
	const rules =
		"A program reads your answer. Do the last subtask below, using your other tools if you have any, and end with one call to finish that fills every output.";
	return [...systemMemory, rules].join("\n\n");
}

export function taskMessage(text: string): string {
	return `Subtask: ${text}`;
}

export const TASK_COMPLAINTS = {
	cutOff: "The reply was cut off. Send the call again with shorter values.",
	finishedEarly: "Not recorded: read the other calls' results first, then call finish by itself.",
	unknownTool: (names: readonly string[]): string => `There is no such tool. You have: ${names.join(", ")}.`,
	missingInput: (inputs: readonly string[]): string => `This tool needs all of: ${inputs.join(", ")}.`,
};
