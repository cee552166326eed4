export class Client {
  static RETRIES = 4;

  get() {
    return 1;
  }

  retry() {
    return Client.RETRIES;
  }
}
