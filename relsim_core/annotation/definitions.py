"""Short definitions of the SemEval relations. X is the relation's first argument and Y its second.

They paraphrase the tasks' guidelines, which remain the authority on hard cases.
"""

_SHARED = {
    "Cause-Effect": "X, an event or thing, brings about Y (smoking, cancer).",
    "Instrument-Agency": "The agent Y uses X to do something (scalpel, surgeon).",
    "Product-Producer": "Y makes X, a new thing or idea (honey, bee).",
    "Content-Container": "X is stored or carried inside Y (wine, bottle).",
}

SEMEVAL_2007 = _SHARED | {
    "Origin-Entity": "Y comes from X, its place of origin or raw material (olive, oil).",
    "Theme-Tool": "Y serves an action that has X as its object or result (coffee, grinder).",
    "Part-Whole": "X is a piece, member, portion or ingredient of Y (door, car).",
}

SEMEVAL_2010 = _SHARED | {
    "Component-Whole": "X is a working part of the larger thing Y (handle, cup).",
    "Entity-Destination": "X moves, or is moved, towards or into Y (letter, mailbox).",
    "Entity-Origin": "X comes from the place or material Y (oil, olive).",
    "Member-Collection": "X is one of many that form the group Y (tree, forest).",
    "Message-Topic": "X, something said or written, is about Y (lecture, history).",
    "Other": "None of the other relations is stated between the two.",
}
