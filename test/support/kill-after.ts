// On globalThis, because a reload runs this module again and the count is for the whole process.
const tally = (globalThis[Symbol.for("waymark.kill-after")] ??= { written: 0, watched: new WeakSet() });

/** An extension that kills its own process as soon as Waymark has written KILL_AFTER_ENTRY entries. */
export default function killAfter(pi) {
	pi.on("session_start", (_event, { sessionManager }) => {
		if (tally.watched.has(sessionManager)) return;
		tally.watched.add(sessionManager);
		const append = sessionManager.appendCustomEntry.bind(sessionManager);
		sessionManager.appendCustomEntry = (customType, data) => {
			const id = append(customType, data);
			if (customType === "waymark" && ++tally.written === Number(process.env.KILL_AFTER_ENTRY)) {
				process.kill(process.pid, "SIGKILL");
			}
			return id;
		};
	});
}
