collect_ignore = ["old"]
