import { InMemoryCredentialStore } from "@earendil-works/pi-ai";
import {
	createAgentSessionFromServices,
	createAgentSessionRuntime,
	createAgentSessionServices,
	createCodemodeExtension,
	createToolSearchExtension,
	initTheme,
	ModelRuntime,
	SessionManager,
} from "@earendil-works/pi-coding-agent";

/** pi in this process, put together as its command line does. Without a `provider` it has no model. */
export async function createRuntime({ project, provider, extensions, tools, sessionFile }) {
	const { cwd, agentDir } = project;
	initTheme("dark");
	const extensionFactories = [
		{ name: "codemode", factory: createCodemodeExtension(), builtin: true, replaceable: true },
		{ name: "tool-search", factory: createToolSearchExtension(), builtin: true, replaceable: true },
		...extensions,
	];

	async function createSession({ cwd, sessionManager, sessionStartEvent }) {
		const modelRuntime = await createModelRuntime(provider);
		const resourceLoaderOptions = { extensionFactories };
		const services = await createAgentSessionServices({ cwd, agentDir, modelRuntime, resourceLoaderOptions });
		const { errors } = services.resourceLoader.getExtensions();
		const problems = [...errors, ...services.diagnostics.filter(({ type }) => type === "error")];
		if (problems.length > 0) throw new Error(`pi would not start: ${JSON.stringify(problems)}`);
		const created = await createAgentSessionFromServices({ services, sessionManager, sessionStartEvent, tools });
		return { ...created, services, diagnostics: services.diagnostics };
	}

	const sessionManager = sessionFile ? SessionManager.open(sessionFile, undefined, cwd) : SessionManager.create(cwd);
	return createAgentSessionRuntime(createSession, { cwd, agentDir, sessionManager });
}

async function createModelRuntime(provider) {
	const credentials = new InMemoryCredentialStore();
	const modelRuntime = await ModelRuntime.create({ credentials, modelsPath: null, refreshOnCreate: false });
	if (provider) modelRuntime.registerNativeProvider(provider);
	return modelRuntime;
}

/** Starts the extensions, now and after each session switch. `ui` replaces methods of pi's inert UI context. */
export async function bindExtensions(runtime, { ui, onError }) {
	async function bind() {
		const { session } = runtime;
		await session.bindExtensions({
			mode: ui ? "rpc" : "print",
			uiContext: ui && { ...session.extensionRunner.getUIContext(), ...ui },
			commandContextActions: {
				waitForIdle: () => session.waitForIdle(),
				newSession: (options) => runtime.newSession(options),
				fork: (entryId, options) => runtime.fork(entryId, options),
				navigateTree: (targetId, options) => session.navigateTree(targetId, options),
				switchSession: (path, options) => runtime.switchSession(path, options),
				reload: () => session.reload(),
			},
			onError,
		});
	}
	runtime.setRebindSession(bind);
	await bind();
}
