import type { TaskSpec } from "./schemas.ts";

/** A bare `user.email` is a field, so a name with no folder needs an ending that files have. */
const ENDINGS =
	"[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|cs|[ch]|[ch]pp|cc|php|lua|exs?|dart|scala|zig|pl|dml|sh|ps1|sql|proto|graphql|prisma|tf|" +
	"vue|svelte|astro|html|s?css|mdx?|rst|txt|pdf|svg|png|jpe?g|csv|tsv|jsonl?|ya?ml|toml|xml|ini|cfg|lock|ipynb|log";
const FILE_FORMS = [
	/^[^\s/]*\/.*\.[a-z]\w{0,9}$/,
	/^[^\s/]\S*\/$|^\.{1,2}\/\S+$/,
	new RegExp(`^[^\\s/]+\\.(${ENDINGS})$`),
	/^([^\s/]+\/)*((Docker|Make|Gem|Proc)file|LICENSE|\.(\w+(ignore|rc|config|attributes)|env(\.\w+)?))$/,
];
/** A URL, a glob, a place in a file, a route's parameter, or a product that is named like a file. */
const LOOKS_LIKE_ONE = /^~|[:*?<>|{}#]|^(Node|Next|Nuxt|Vue|React|Express|Three)\.js$/;

/** The deliverables that read as paths, and so must exist. */
export function filesOf({ deliverables = [] }: TaskSpec): string[] {
	return deliverables
		.flatMap(({ target }) => target.split(/,\s|\sand\s/))
		.map((target) => target.trim().replaceAll("`", "").replaceAll("\\", "/"))
		.filter(
			(path) => !LOOKS_LIKE_ONE.test(path.replace(/^[a-z]:\//i, "/")) && FILE_FORMS.some((form) => form.test(path)),
		);
}
