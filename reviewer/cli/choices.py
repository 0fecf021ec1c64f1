"""Values that options offer. The modules that define them load numpy, which `reviewer --help` must not wait for.

tests/cli/test_help.py checks that these copies equal their originals.
"""

ACTIONS = ("accept", "edit", "discard", "unsure", "undo")
STATUSES = ("pending", "accepted", "edited", "discarded", "unsure", "conflict")
LISTENERS = ("found", "missed")
PRESETS = ("default", "paper")
DEFAULT_THRESHOLD = 3.0
REASONS = (
    "several_fit",
    "wrong_target",
    "false_attribute",
    "false_relation",
    "depends_on_viewpoint",
    "missing_object",
    "bad_mask",
    "wrong_class",
    "nonsense",
    "typo",
    "nothing_fits",
)
