export class Crate {
  kg = 2;
}
