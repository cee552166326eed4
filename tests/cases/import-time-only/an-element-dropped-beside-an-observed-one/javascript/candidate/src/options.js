export const CHECKS = ["label", "weight"];
