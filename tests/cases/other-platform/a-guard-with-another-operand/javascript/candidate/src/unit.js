export function join(folder, name) {
  if (name && process.platform === "win32") {
    return folder + "|" + name;
  }
  return folder + "/" + name;
}
