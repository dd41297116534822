const GRANT_FLAGS = ["--yes", "--allow-bash", "--allow-writes", "--allow-drift"];

interface Usage {
	readonly synopsis: string;
	readonly description: string;
	/** A flag that ends in `=` takes any value. One with `=value` takes only the listed values. */
	readonly flags: readonly string[];
	/** The flags of each verb. */
	readonly verbs?: Readonly<Record<string, readonly string[]>>;
}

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
		verbs: { enable: [], disable: [], status: [] },
	},
	"dc-cancel": { synopsis: "", description: "Cancel the current plan", flags: [] },
	dgoal: {
		synopsis: "[objective] or status|pause|resume|clear|help",
		description: "Plan a goal that an independent auditor must approve",
		flags: GRANT_FLAGS,
		verbs: { status: ["--json"], pause: [], resume: GRANT_FLAGS, clear: [], help: [] },
	},
	prewalk: {
		synopsis: "[off|restart|status]",
		description: "Plan on this model, and hand over to a cheaper one at the first edit",
		flags: [],
		verbs: { off: [], restart: [], status: [] },
	},
	waymark: {
		synopsis:
			"[status [--json]|pause|resume|cancel|retry|skip <task>|accept|rewind <task>|budget <cap>|report [file]|graph [plan]|log|config]",
		description: "Show or steer the current plan",
		flags: ["--json"],
		verbs: {
			status: ["--json"],
			pause: [],
			resume: [...GRANT_FLAGS, "--redo", "--no-redo"],
			cancel: [],
			retry: GRANT_FLAGS,
			accept: GRANT_FLAGS,
			skip: GRANT_FLAGS,
			rewind: ["--yes", "--undo"],
			report: [],
			graph: [],
			budget: [],
			log: [],
			config: [],
		},
	},
} satisfies Record<string, Usage>;

export type CommandName = keyof typeof commands;
export const COMMANDS: Readonly<Record<CommandName, Usage>> = commands;

export function usageOf(name: CommandName): string {
	return `/${name} ${COMMANDS[name].synopsis}`.trim();
}
