export const actions = () => [
  async () => {
    "use server";
  },
  async () => {
    "use server";
  },
];
