"""What other programs produce: predictions, scores, logs, masks and features."""
