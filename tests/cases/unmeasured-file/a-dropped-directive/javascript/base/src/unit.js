export async function save() {
  "use server";
  return 1;
}
