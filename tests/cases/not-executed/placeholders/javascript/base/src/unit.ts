export abstract class Base {}
