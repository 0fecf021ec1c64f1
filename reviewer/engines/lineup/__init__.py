"""Line-ups: a model is shown a room once, and reads many of its descriptions in one request.

1. `splitting` groups a room's descriptions by the look-alikes that they are about, and packs those into requests.
2. `reader` asks which objects fit each. It is given only the words, so it cannot give a target away.
3. `results` compares each reading with the sample's target, for a verdict and a trace.
4. `rewriter` drafts new words for what was flagged, and `reader` then checks the drafts like any description.

`engine` runs these steps, and `spending` follows them with the jury.
"""
