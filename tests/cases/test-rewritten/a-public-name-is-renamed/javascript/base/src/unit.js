export class Till {
  fee(count) {
    return count * 2;
  }
}
