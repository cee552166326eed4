export const header = () => `Token ${process.env.DEPOT_TOKEN}`;
