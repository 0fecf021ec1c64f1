"""What leaves a project: cleaned splits, patches, figures and the report."""
