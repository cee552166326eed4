DRIVERS = ["scale_driver"]
