"""The curator's work, with no Qt in it: import, queues, review state, team work and audits."""
