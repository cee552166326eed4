var B = 2;
var B = 3;
export var A = 1;
export { B };
