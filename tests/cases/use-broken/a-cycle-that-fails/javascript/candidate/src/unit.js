import "./user.js";

export class Store {}
