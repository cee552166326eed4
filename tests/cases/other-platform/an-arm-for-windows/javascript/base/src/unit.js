export function join(folder, name) {
  if (process.platform === "win32") {
    return folder + ":" + name;
  }
  return folder + "/" + name;
}
