"""A scripted reader of line-ups, for the made-up lounges."""

import json
import re

from tests.support.server import agreeable, completion, texts

AMBIGUOUS = "a white lamp that stands on a brown table."  # given to lamp 2
MISPLACED = "the table closest to the door."  # given to table 0
PARADOX = "a chair next to another chair."
COUCH = "a red couch between two tables."
REWRITE = "a white lamp that stands on the brown table closest to the window."

# The objects that fit, the likeliest first.
FITS = {
    AMBIGUOUS: [2, 3],
    "the lamp closest to the door.": [3],
    COUCH: [4],
    PARADOX: [8, 9],
    MISPLACED: [1],
    "it's a brown desk.": [7],
    REWRITE: [2],
}


def kind_of(request):
    """LineupReadings, LineupDrafts, or the name of a juror's reply."""
    return request["response_format"]["json_schema"]["name"]


def descriptions(request):
    rows = texts(request).split("The rows, 1 to ")[1]
    return [json.loads(quoted) for quoted in re.findall(r'^\d+\. [^"]*(".*")$', rows, re.MULTILINE)]


def asked_about(requests, kind="LineupReadings"):
    return [text for request in requests if kind_of(request) == kind for text in descriptions(request)]


def reading(number, description):
    fits = FITS.get(description, [])
    return {
        "row": number,
        "reason": f"I settle on #{fits[0]}." if fits else "None of them is like that.",
        "fits": fits,
        "chances": [[fits[0], 60], [fits[1], 40]] if len(fits) > 1 else [[object_id, 90] for object_id in fits],
        "fault": "paradox" if description == PARADOX else None,
    }


def readings(request):
    return [reading(number, text) for number, text in enumerate(descriptions(request), 1)]


def reader(drafts=None, usage=(1000, 100)):
    """A script that reads line-ups, gives these drafts for these descriptions, and is an agreeable jury."""
    drafts = {AMBIGUOUS: REWRITE} if drafts is None else drafts

    def script(request):
        if kind_of(request) == "LineupReadings":
            return completion({"rows": readings(request)}, usage=usage)
        if kind_of(request) == "LineupDrafts":
            numbered = enumerate(descriptions(request), 1)
            return completion({"rows": [{"row": n, "description": drafts.get(text)} for n, text in numbered]})
        return agreeable(request)

    return script
