async function record(log) {
  log.push(1);
}

const isOpen = async () => true;

export class Scale {
  async read() {
    return 2;
  }

  twice() {
    return this.read() * 2;
  }
}

export function close(log) {
  record(log);
  if (isOpen()) return 1;
}
