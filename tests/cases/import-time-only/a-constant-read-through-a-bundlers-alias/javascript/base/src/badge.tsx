const h = (...parts: unknown[]) => parts;
export const Badge = (n: number) => <b>{n}</b>;
