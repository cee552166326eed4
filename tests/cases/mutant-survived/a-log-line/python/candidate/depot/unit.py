def warn(logger, dialog):
    logger.error("out of stock")
    dialog.error("no stock")
