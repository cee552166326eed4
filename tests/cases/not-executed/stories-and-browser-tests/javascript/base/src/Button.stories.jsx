export const Primary = { args: { label: "Pay" } };
