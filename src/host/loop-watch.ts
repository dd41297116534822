import type { TurnEndEvent } from "@earendil-works/pi-coding-agent";
import { type Exchange, LoopDetector } from "../../machines/loops.ts";
import { isModelsTurn } from "../../machines/state.ts";
import { shortHash } from "../hash.ts";
import { isEditTool, mayChangeFiles } from "../tools/declarations.ts";
import type { Services } from "./services.ts";

interface RunActivity {
	usedTools: boolean;
	/** A tool that can change files succeeded with arguments not seen before. */
	mayHaveWritten: boolean;
	/** That tool was edit or write, so a file surely changed. */
	wrote: boolean;
}

const NO_ACTIVITY: RunActivity = { usedTools: false, mayHaveWritten: false, wrote: false };

interface LoopWatch {
	endTurn(turn: TurnEndEvent): Promise<void>;
	/** What the run did. The count then starts again. */
	endRun(): RunActivity;
}

/** Stops a run that loops, and keeps count of what a run did. It looks at tool calls and never at prose. */
export function watchLoops({ host, delivery, workspace, headless }: Services): LoopWatch {
	let detector = new LoopDetector();
	/** Absent in an epilogue. */
	let watched: AbortSignal | undefined;
	let activity = { ...NO_ACTIVITY };
	const writes = new Set<string>();
	const startAfresh = (): void => {
		detector = new LoopDetector();
	};

	// After a compaction the model has good reason to read things again.
	host.pi.on("session_compact", startAfresh);
	host.pi.on("agent_settled", () => {
		if (!host.isLive) startAfresh();
	});
	const endTurn = async (turn: TurnEndEvent): Promise<void> => {
		const { isInEpilogue } = host;
		if (!(isModelsTurn(host.state) || isInEpilogue) || delivery.isSending || turn.toolResults.length === 0) return;
		const signal = isInEpilogue ? undefined : host.runSignal;
		if (signal !== watched) {
			writes.clear();
			activity = { ...NO_ACTIVITY };
			// The count goes on through an epilogue, since closing one plan after another can be a loop too.
			if (signal && watched) startAfresh();
			watched = signal;
		}
		const exchanges = exchangesOf(turn);
		activity.usedTools = !isInEpilogue;
		for (const { call, mayHaveWritten, wrote } of exchanges) {
			activity.mayHaveWritten ||= mayHaveWritten && !writes.has(call);
			activity.wrote ||= wrote && !writes.has(call);
			if (mayHaveWritten) writes.add(call);
		}

		const { plan, trees, breakers } = host.state.execution.context;
		const edits = plan.kind === "program" ? plan.tasks.length : breakers.advances;
		detector.noteState([edits, plan.guidance.length].join());
		if (trees.atTask) detector.noteState(trees.atTask);
		const tree = detector.observe(exchanges) && (await workspace.tree());
		if (tree) detector.noteState(tree);
		const detail = detector.verdict;
		if (!detail || signal?.aborted) return;
		if (isInEpilogue) {
			headless.noteStoppedEpilogue(detail);
			delivery.abortTurn();
		} else host.dispatch({ type: "detectLoop", detail });
		// If the planner has taken over, it has not been looping.
		startAfresh();
	};

	return {
		endTurn,
		endRun() {
			const ended = activity;
			activity = { ...NO_ACTIVITY };
			// From here the breakers that count runs take over.
			startAfresh();
			return ended;
		},
	};
}

function exchangesOf({ message, toolResults }: TurnEndEvent): (Exchange & { mayHaveWritten: boolean })[] {
	const calls = message.role === "assistant" ? message.content.filter((part) => part.type === "toolCall") : [];
	return toolResults.map(({ toolCallId, toolName, content, isError }) => ({
		call: shortHash([toolName, calls.find(({ id }) => id === toolCallId)?.arguments]),
		result: shortHash(content),
		wrote: !isError && isEditTool(toolName),
		mayHaveWritten: !isError && mayChangeFiles(toolName),
	}));
}
