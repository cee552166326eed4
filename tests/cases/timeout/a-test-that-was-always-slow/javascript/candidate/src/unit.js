export const count = () => new Promise((resolve) => setTimeout(resolve, 2600, 2));
