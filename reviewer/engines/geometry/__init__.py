"""The geometry engine: parse a description, check its clauses in a room, score the sample, and propose repairs.

Each step is a package, named here with the module to read first:

1. `parse.description` turns the text into a target phrase and its clauses.
2. `check.match` checks each clause on each candidate, and scores the candidates. It never sees the target.
3. `score.verdict` judges a sample. `assess` compares its target with the other candidates and names the fault, `signs`
   measures that comparison, a `standard` weighs the signs, and `scoring` gives a score from 0 to 10.
4. `repair.repairs` proposes fixes, with new clauses from `true_clauses`.

The steps share the modules beside this one, chiefly `clauses` (the parse's types), `room` (measurements), `lexicon`,
`cues` and `weights`. `fit` trains the weights, and `version` hashes what a result depends on.

Glossary:

- candidate: an object that the target phrase could mean. Its *row* is its index in the room's arrays, its *position*
  is its index among the candidates, and its *fit* is how surely the phrase names it.
- peer: a candidate that is surely of the kind described. Comparisons such as "the largest" and "the leftmost" are made
  among the peers, so that a loosely matching object cannot win them.
- scope: the peers to which a description confines its comparisons: "of those at the table".
- landmark: an object that a clause relates a candidate to: the door in "near the door". The first is the *anchor*.
- gap: the distance between the nearest points of two boxes. *Distance* alone is between their centres.
- gaze: the direction in which the reader looks. A *view* is one of the four gazes along the room's axes.
- truth: how well one clause holds of one candidate, from 0 to 1.
- cue: a feature of each candidate, such as a clause's truth or the gap to its landmark. Each cue has a fitted weight,
  and a candidate's score is the weighted sum of its cues, in log-odds.
- support: what the cues of one clause add to a candidate's score.
- lead: the target's score minus that of the best other candidate. It is negative where the target is behind.
- rival: another candidate that scores about as well as the target, or better.
- twin: another object that was given exactly the same description.
- sign: a feature of a whole sample, such as the lead, that predicts whether the sample is toxic.
- standard: the weight of each sign: the shipped set, or a team's own.
"""
