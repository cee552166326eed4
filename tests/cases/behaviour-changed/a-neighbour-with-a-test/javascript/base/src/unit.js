export const name = (count) => "bin";
export const fee = (days) => (days > 30 ? 0 : 1);
