export const actions = () => [
  async () => {
    "use server";
  },
  async () => {},
];
