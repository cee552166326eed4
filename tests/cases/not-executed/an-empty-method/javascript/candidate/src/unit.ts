export abstract class Base {
  run(): void {}
}
