export class Client {
  static RETRIES = 3;

  get() {
    return 1;
  }

  retry() {
    return Client.RETRIES;
  }
}
