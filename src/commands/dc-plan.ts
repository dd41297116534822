import { whyBusy } from "../../machines/decide-planning.ts";
import { COMMIT_TOOL } from "../../machines/scope.ts";
import { ensureLibrary, toSlug } from "../dml/library.ts";
import { isRegistered, whyNoModel } from "../host/facts.ts";
import type { Services } from "../host/services.ts";
import { parseRequest } from "./arguments.ts";
import { type Reply, refuseIf, STARTED, startForUser, whyPiIsBusy } from "./handler.ts";
import { COMMANDS, usageOf } from "./usage.ts";

export function dcPlan(services: Services, args: string): Reply {
	const { host } = services;
	const { request, flags, grants } = parseRequest(args, COMMANDS["dc-plan"].flags);
	const name = flags.get("name");
	const slug = name && toSlug(name);
	refuseIf(!request && `Say what to plan: ${usageOf("dc-plan")}`);
	refuseIf(whyBusy(host.state));
	refuseIf(whyNoModel(host));
	refuseIf(whyPiIsBusy(host));
	refuseIf(!isRegistered(host, COMMIT_TOOL) && `Planning needs the tool ${COMMIT_TOOL}. Add it to pi's --tools list.`);
	ensureLibrary(host.ctx.cwd);
	startForUser(services, `/dc-plan ${args}`, {
		type: "startPlanning",
		request: {
			request,
			...(slug && { slug }),
			hidesEarlierTalk: flags.get("context") === "turn",
			run: flags.has("run"),
			verbose: flags.has("debug"),
			grants,
		},
	});
	return STARTED;
}
