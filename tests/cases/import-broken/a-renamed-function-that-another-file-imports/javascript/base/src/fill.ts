import { restock } from "@/stock";

export const fill = () => restock(0);
