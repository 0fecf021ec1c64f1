"""The geometry engine: parse a description, check its clauses in a room, and propose repairs.

The steps, with the module that leads each:

1. `parse` turns the text into a target phrase and its clauses.
2. `match` checks each clause on each candidate, and scores the candidates. It is never told the target.
3. `assess` compares the sample's target with the other candidates, and names what is wrong.
4. `signs` measures that comparison, a `standard` weighs the signs, and `scoring` gives a score from 0 to 10.
5. `repair` looks for fixes, with new words from `true_clauses`.

The words that these modules share:

candidate
    An object that the target phrase could mean. Its *row* is its index in the room's arrays, and its *position*
    is its index among the candidates.
landmark
    An object that a clause relates a candidate to: the door in "near the door".
truth
    How well one clause holds of one candidate, from 0 to 1.
cue
    One number that is measured of each candidate, such as a clause's truth or the gap to its landmark. Each cue has
    a fitted weight, and a candidate's score is the sum of cue times weight. Scores are in log-odds.
support
    What the cues of one clause add to a candidate's score.
peer
    A candidate that is surely of the kind described. Comparisons such as "the largest" and "the leftmost" are made
    among the peers, so that a loosely matching object cannot win them.
lead
    The target's score minus that of the best other candidate. It is negative where the target is behind.
sign
    One number that is measured of a whole sample, such as the lead, to tell how likely it is to be toxic.
standard
    The weight of each sign: the shipped one, or a team's own.
scope
    The peers to which a description confines its comparisons: "of those at the table".
rival
    Another candidate that scores about as well as the target, or better.
"""
