const GRANT_FLAGS = ["--yes", "--allow-bash", "--allow-writes", "--allow-drift"];

export interface Verb {
	/** The one word that it takes, such as `<task>`. */
	readonly object?: string;
	readonly description: string;
	readonly flags?: readonly string[];
}

interface Usage {
	readonly synopsis: string;
	readonly description: string;
	/** A flag that ends in `=` takes any value. One with `=value` takes only the listed values. */
	readonly flags: readonly string[];
	readonly verbs?: Readonly<Record<string, Verb>>;
}

const WAYMARK_VERBS = {
	status: { description: "Show the plan", flags: ["--json"] },
	pause: { description: "Stop for now" },
	resume: { description: "Go on from where it stopped", flags: [...GRANT_FLAGS, "--redo", "--no-redo"] },
	cancel: { description: "End the plan" },
	retry: { description: "Try the failed task again", flags: GRANT_FLAGS },
	accept: { description: "Overrule a failed check or audit", flags: GRANT_FLAGS },
	skip: { object: "<task>", description: "Go on without a task", flags: GRANT_FLAGS },
	rewind: { object: "<task>", description: "Go back to before a task, files included", flags: ["--yes", "--undo"] },
	report: { object: "[file]", description: "Write a Markdown report" },
	graph: { object: "[plan]", description: "Draw this plan or a saved one" },
	budget: { object: "[cap]", description: "Limit dollars, tokens or time" },
	log: { description: "List what happened" },
	config: { description: "Show the settings and their sources" },
	help: { description: "List these verbs" },
} satisfies Record<string, Verb>;

export type WaymarkVerb = keyof typeof WAYMARK_VERBS;

const commands = {
	dc: { synopsis: "", description: "Set up .pi/deepclause and show help", flags: [] },
	"dc-plan": {
		synopsis: "<request> [--name=slug] [--context=branch|turn] [--run] [--yes]",
		description: "Write an executable plan",
		flags: ["--name=", "--context=branch", "--context=turn", "--run", "--debug", ...GRANT_FLAGS],
	},
	"dc-run": {
		synopsis: "<skill or path> [args] [--context=turn|branch|isolated] [--verbose] [--yes]",
		description: "Run a DML plan or skill",
		flags: ["--context=turn", "--context=branch", "--context=isolated", "--verbose", "--debug", ...GRANT_FLAGS],
	},
	"dc-list": { synopsis: "", description: "List DML skills and plans", flags: [] },
	"dc-tool": {
		synopsis: "enable|disable|status",
		description: "Let the model run DML skills",
		flags: [],
		verbs: {
			enable: { description: "Give the model the tool dc_run" },
			disable: { description: "Take dc_run away" },
			status: { description: "Say whether the model has dc_run" },
		},
	},
	"dc-cancel": { synopsis: "", description: "Cancel the current plan", flags: [] },
	dgoal: {
		synopsis: "[objective] or status|pause|resume|clear|help",
		description: "Plan a goal that an independent auditor must approve",
		flags: GRANT_FLAGS,
		verbs: {
			status: WAYMARK_VERBS.status,
			pause: WAYMARK_VERBS.pause,
			resume: WAYMARK_VERBS.resume,
			clear: WAYMARK_VERBS.cancel,
			help: { description: "Explain goals and their audits" },
		},
	},
	prewalk: {
		synopsis: "[off|restart|status]",
		description: "Plan on this model, and hand over to a cheaper one at the first edit",
		flags: [],
		verbs: {
			off: { description: "Stop handing over" },
			restart: { description: "Go back to the planner, and arm again" },
			status: { description: "Show the handoff and its settings" },
		},
	},
	waymark: {
		synopsis: "[verb]",
		description: "Show or steer the current plan; /waymark help lists the verbs",
		flags: WAYMARK_VERBS.status.flags,
		verbs: WAYMARK_VERBS,
	},
} satisfies Record<string, Usage>;

export type CommandName = keyof typeof commands;
export const COMMANDS: Readonly<Record<CommandName, Usage>> = commands;

export function usageOf(name: CommandName): string {
	return `/${name} ${COMMANDS[name].synopsis}`.trim();
}

export function verbsOf(name: CommandName): ReadonlyMap<string, Verb> {
	return new Map(Object.entries(COMMANDS[name].verbs ?? {}));
}
