export var A = 1;
var B = 3;
var B = 2;
export { B };
