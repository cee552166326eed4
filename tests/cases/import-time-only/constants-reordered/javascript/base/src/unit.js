export var A = 1;
var B = 2;
var B = 3;
export { B };
