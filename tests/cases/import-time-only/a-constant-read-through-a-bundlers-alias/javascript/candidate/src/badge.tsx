const h = (...parts: unknown[]) => parts;
export const Badge = (n: number) => <b>{n > 0 ? <i>{n}</i> : null}</b>;
