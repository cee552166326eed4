require("./user.cjs");
