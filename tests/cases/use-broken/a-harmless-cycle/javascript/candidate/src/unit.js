import "./user.js";

export const SIZE = 1;
