export const name = (count) => "bin".repeat(count);
export const fee = (days) => (days > 31 ? 0 : 1);
