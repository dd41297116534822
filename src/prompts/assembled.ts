export function planSystemPrompt(objective: string): string {
	return `You work on one step of a plan at a time. The plan's objective: ${objective}`;
}

export function reasoningStepTask(instruction: string, expected: string): string {
	return `${instruction}\nExpected result: ${expected}`;
}

/** The step's summary follows it. */
export function stepResultNote(number: number, title: string): string {
	return `Result of step ${number} (${title}): `;
}

export function synthesisTask(wish: string): string {
	return `Write the final report for the user from the results above, and claim nothing that they do not show. ${wish}`;
}
