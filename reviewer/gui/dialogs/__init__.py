"""Dialogs, one for each job."""
