"""Drawing audits, having a model answer them, and forecasting from their answers."""
