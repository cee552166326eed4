CHECKS = ["weight", "seal"]
