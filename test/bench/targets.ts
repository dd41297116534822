export const atMost = (limit) => ({ text: (show) => `≤ ${show(limit)}`, isMet: (value) => value <= limit });

export const timesBaseline = (factor) => ({
	text: () => `≤ ${factor}x`,
	isMet: (value, baseline) => value <= baseline * factor,
});

export const overBaseline = (margin) => ({
	text: (show) => `≤ +${show(margin)}`,
	isMet: (value, baseline) => value <= baseline + margin,
});
