export function warn(logger, dialog) {
  logger.error("no stock");
  dialog.error("out of stock");
}
