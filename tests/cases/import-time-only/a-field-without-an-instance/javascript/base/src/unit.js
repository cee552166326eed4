export class Crate {
  kg = 1;
}
