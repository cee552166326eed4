SIZES = {"box": 6, "crate": 24}
