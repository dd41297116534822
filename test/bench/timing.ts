export function median(values) {
	const sorted = values.toSorted((a, b) => a - b);
	return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export async function timed(work) {
	const start = performance.now();
	await work();
	return performance.now() - start;
}

/** The median of each sampler's figures. They take turns, so that a busy moment falls on all of them alike. */
export async function interleave(rounds, ...samplers) {
	const samples = samplers.map(() => []);
	for (let round = 0; round < rounds; round++) {
		for (const [at, sample] of samplers.entries()) samples[at].push(await sample());
	}
	return samples.map(median);
}
