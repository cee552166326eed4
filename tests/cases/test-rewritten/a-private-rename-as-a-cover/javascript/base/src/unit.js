export class Till {
  _fee(count) {
    return count * 2;
  }
}
