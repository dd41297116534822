const QUOTED = /```[\s\S]*?```|`[^`\n]*`|"[^"\n]*"|“[^”]*”|‘[^’]*’|「[^」]*」|(?<!\w)'[^'\n]*'(?!\w)|^\s*>.*$/gm;
const QUESTION =
	/[?？]\s*$|^\s*(how|what|why|when|where|which|who|should|can|could|would|is|are|does|did)\b|吗|如何|怎么/i;
const LEAD_IN = String.raw`(?:(?:please|now|ok|okay|yes|then|and|so|just|let['’]s|go ahead and|i(?: want|['’]d like| would like| need) you to)\s+)*`;
/** "Run dgoal tests" and "use dgoal later" are about something else. */
const NAME = String.raw`/?dgoal(?=\W*$|[,;:]\s|\s+(?:to|for|on|and|now|please|here)\b)`;
const ORDERS = [
	new RegExp(String.raw`(?:^|[,;]|\sand\s)\s*${LEAD_IN}(?:use|run|start|launch)\s+${NAME}`, "i"),
	new RegExp(
		String.raw`^\s*${LEAD_IN}(?:do|finish|complete|build|implement|handle|tackle|plan)\b.*\bwith\s+/?dgoal\W*$`,
		"i",
	),
	new RegExp(
		String.raw`^\s*${LEAD_IN}(?:do|finish|complete|build|implement|handle|tackle|plan|fix|add|write|migrate|refactor|port|make)\b.*\b(?:using|via)\s+/?dgoal\W*$`,
		"i",
	),
	/(?:^|[，、])\s*请?(?:你)?(?:使用|用|启动)\s*\/?dgoal/i,
];
const HEDGE = /\b(not|never|no|if|unless|without|said|says)\b|n['’]t\b|[不别]/i;

/** A plain order to use dgoal. Questions, quotations, negations and mere mentions are not. */
export function ordersGoal(message: string): boolean {
	return message
		.replace(QUOTED, (quoted) => (/^`\/?dgoal`$/i.test(quoted) ? "dgoal" : " … "))
		.split(/(?<=[.!?])\s+|(?<=[。！？\n])/)
		.some(
			(sentence) =>
				/dgoal/i.test(sentence) && !QUESTION.test(sentence) && ORDERS.some((order) => isPlain(order, sentence)),
		);
}

function isPlain(order: RegExp, sentence: string): boolean {
	const match = order.exec(sentence);
	return match !== null && !HEDGE.test(sentence.slice(0, match.index + match[0].length));
}
