"""Every figure: accuracy, agreement, audits, and the report that gathers them."""
