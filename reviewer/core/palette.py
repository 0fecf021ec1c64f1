"""The colour of each role, in pictures and in the window: Okabe and Ito's, which colour-blind people can tell apart."""

# Keyed by plain text, since a Tag's role is hashed as such.
ROLE_COLOURS = {
    "target": "#F0E442",
    "candidate": "#F0E442",
    "rival": "#F07830",
    "pick": "#E592C0",
    "landmark": "#56B4E9",
    "chosen": "#2FC79B",
    "proposed": "#2FC79B",
    "peer": "#D5DAE1",
    "object": "#9AA3AD",
}
# For candidates that share one picture, in turn.
CANDIDATE_COLOURS = ("#F0E442", "#F07830", "#E592C0", "#2FC79B")
