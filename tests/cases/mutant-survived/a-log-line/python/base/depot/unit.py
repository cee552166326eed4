def warn(logger, dialog):
    logger.error("no stock")
    dialog.error("no stock")
