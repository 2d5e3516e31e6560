"""English closed word classes, which decide what may fill a pattern's star."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PREPOSITIONS = _words(
    """about above across after against along alongside amid among around as at atop before behind below
    beneath beside between beyond by despite down during for from in inside into like near of off on onto
    outside over past per through throughout to toward towards under underneath until up upon versus via
    with within without"""
)
PARTICLES = _words("apart aside away back down forth off out over together up")
CONJUNCTIONS = _words("and but nor or")
MODALS = _words("can could may might must ought shall should will would")
FUNCTION_WORDS = (
    PREPOSITIONS
    | PARTICLES
    | CONJUNCTIONS
    | MODALS
    | _words(
        """a again all also am an another any anybody anyone anything are be been being both did do does each
        either else etc even ever every everybody everyone everything few had has have he her here hers him
        his how i if is it its just least less lot lots many me mine more most much my neither no nobody none
        not nothing now once one ones only other others our ours own rest same several she similar so some
        somebody someone something such than that the their theirs them then there these they this those too
        two three four five six seven eight nine ten us very was we well were what whatever when where which
        while who whom whose why yes yet you your yours"""
    )
)
