export const STRONG = { model: "faux/strong", thinking: "high" };
export const CHEAP = { model: "faux/cheap", thinking: "low" };
export const SELECTIONS = [STRONG, CHEAP, { ...STRONG, thinking: "low" }, { model: "faux/other", thinking: "off" }];

export const arm = (terms) => ({
	type: "arm",
	terms: { by: "command", planner: STRONG, target: CHEAP, isPinned: false, ...terms },
});

export const turn = (facts) => ({
	type: "endTurn",
	usedTools: true,
	listedTodos: false,
	edited: false,
	canList: true,
	...facts,
});

export const EDIT = turn({ edited: true });
export const REQUEST = { type: "requestModel" };
export const LOOP = { type: "detectLoop", detail: "It repeats itself." };
export const setBudget = (dollars) => ({ type: "setBudget", cap: { dollars } });

export const DC_PLAN = {
	type: "startPlanning",
	request: { request: "Work", hidesEarlierTalk: false, run: true, grants: [] },
};
