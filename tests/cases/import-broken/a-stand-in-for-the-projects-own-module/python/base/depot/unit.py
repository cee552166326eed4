import depot.labels
