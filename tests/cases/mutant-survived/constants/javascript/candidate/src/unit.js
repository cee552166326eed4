const FIRM = 2;
const LOOSE = 2;

export const firm = () => FIRM;
export const loose = () => LOOSE;
