const FIRM = 1;
const LOOSE = 1;

export const firm = () => FIRM;
export const loose = () => LOOSE;
