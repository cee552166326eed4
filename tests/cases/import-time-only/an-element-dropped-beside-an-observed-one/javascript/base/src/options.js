export const CHECKS = ["weight", "seal"];
