export class Till {
  _charge(count) {
    return count * 2;
  }
}
