CHECKS = ["label", "weight"]
