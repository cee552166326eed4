import "widgets/button";
import type { A } from "./gone";

try {
  require("optional-thing");
} catch {}
