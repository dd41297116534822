import { assign, setup } from "xstate";
import { adapterActions } from "./actions.ts";
import type { UndoEvent } from "./events.ts";
import type { Restore } from "./schemas.ts";

const machine = setup({
	types: { context: {} as { readonly last?: Restore }, events: {} as UndoEvent },
	actions: { ...adapterActions("syncJournal"), noteRestore: assign({ last: (_, last: Restore) => last }) },
});

/** The last restore of the files. It outlives its plan, so that it can always be finished or undone. */
export const undo = machine.createMachine({
	id: "undo",
	context: {},
	initial: "idle",
	states: { idle: {}, restoring: { on: { "restore.ended": "idle" } } },
	on: {
		"restore.began": {
			target: ".restoring",
			actions: [{ type: "noteRestore", params: ({ event }) => event.restore }, "syncJournal"],
		},
	},
});
