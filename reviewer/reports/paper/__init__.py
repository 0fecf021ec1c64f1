"""The HTML report and its LaTeX tables, for a paper's appendix."""
