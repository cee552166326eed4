export const header = () => `Bearer ${process.env.DEPOT_TOKEN}`;
