export const price = async (count) => {
  await new Promise((resolve) => setTimeout(resolve, 1));
  return count ** 2;
};
