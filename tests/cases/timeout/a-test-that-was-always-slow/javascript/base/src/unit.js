export const count = () => new Promise((resolve) => setTimeout(resolve, 1500, 2));
