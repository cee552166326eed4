export const limiter = (most) => (count) => count <= most;
