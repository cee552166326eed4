export class Till {
  charge(count) {
    return count * 2;
  }
}
