"""Split-merge training (Petrov et al. 2006)."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from joblib import cpu_count

from relsim_core.errors import RelSimError
from relsim_core.grammar.binarise import Binarised, Derivations, binarise
from relsim_core.grammar.expectation import expect
from relsim_core.grammar.forest import WORD
from relsim_core.grammar.grammar import Grammar
from relsim_core.grammar.lanes import LANES, padded
from relsim_core.grammar.lexicon import Lexicon, Vocabulary
from relsim_core.grammar.rules import Rules, maximise
from relsim_core.grammar.spelling import TagGuesser
from relsim_core.grammar.tree import Tree
from relsim_core.progress import Progress, silent

MAX_CYCLES = 6


@dataclass(frozen=True)
class TrainingSettings:
    seed: int = 0
    split_iterations: int = 40
    merge_iterations: int = 20
    noise: float = 0.1
    rule_smoothing: float = 0.03
    word_smoothing: float = 0.05
    word_tying: float = 10.0


DEFAULTS = TrainingSettings()


def train(
    trees: Sequence[Tree],
    cycles: int = 4,
    settings: TrainingSettings = DEFAULTS,
    checkpoints: Path | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Grammar:
    """Each cycle is saved in the folder `checkpoints`, where a run on the same input resumes."""
    if not 0 <= cycles <= MAX_CYCLES:
        raise RelSimError(f"Choose from 0 to {MAX_CYCLES} cycles, not {cycles}.")
    progress("Binarising the trees", 0, 1)
    binarised = binarise(trees)
    digest = hashlib.blake2b(f"{settings}{binarised.inventory}{binarised.entries}".encode(), digest_size=8)
    digest.update(binarised.rules.tobytes() + binarised.derivations.edges.tobytes())
    origin = digest.hexdigest()
    paths = [checkpoints / f"{origin}-cycle-{n}.npz" for n in range(cycles + 1)] if checkpoints else []
    saved = [path for path in paths if path.exists()]
    grammar = Grammar.load(saved[-1]) if saved else replace(x_bar(trees, binarised, settings), origin=origin)
    with ThreadPoolExecutor(jobs or cpu_count()) as pool:
        for cycle in range(grammar.cycles + 1, cycles + 1):
            steps = _cycle(grammar, binarised.derivations, settings, pool)
            for done, grammar in enumerate(steps, 1):  # noqa: B007
                progress(f"Cycle {cycle} of {cycles}", done, settings.split_iterations + settings.merge_iterations)
            grammar = grammar.rounded()
            if paths:
                grammar.save(paths[cycle])
    return grammar


def _cycle(grammar: Grammar, derivations: Derivations, settings: TrainingSettings, pool: Executor) -> Iterator[Grammar]:
    """Yields the grammar after each iteration of EM."""
    grammar = split(grammar, settings.noise, np.random.default_rng([settings.seed, grammar.cycles]))
    for _ in range(settings.split_iterations):
        grammar, _ = em_step(grammar, derivations, settings.rule_smoothing, pool)
        yield grammar
    grammar = merge_half(grammar, expect(grammar, derivations, pool, losses=True).merge_loss)
    for _ in range(settings.merge_iterations):
        grammar, _ = em_step(grammar, derivations, settings.rule_smoothing, pool)
        yield grammar


def x_bar(trees: Sequence[Tree], binarised: Binarised, settings: TrainingSettings) -> Grammar:
    """The grammar read straight off the trees, with one state for each symbol."""
    inventory, rule_symbols, entries, (_, symbols, edges) = binarised
    frequency = np.zeros((len(inventory.symbols), LANES))
    frequency[:, 0] = np.bincount(symbols)
    rules = Rules.zeros(rule_symbols, np.ones(len(frequency)))
    rules.weights[::LANES] = np.bincount(edges[edges[:, 0] != WORD, 0]) / frequency[rule_symbols[:, 0], 0]
    words, tags = zip(*entries, strict=True)
    vocabulary = Vocabulary(words, np.array(tags), np.bincount(edges[symbols < inventory.tag_count, 1]))
    guesser = TagGuesser.fit(trees, inventory.symbols[: inventory.tag_count], vocabulary.usual_tag)
    states = np.zeros((len(entries), LANES), np.float32)
    states[:, 0] = 1
    lexicon = Lexicon(vocabulary, guesser, states, settings.word_tying, settings.word_smoothing)
    return Grammar(inventory, rules, lexicon, frequency, np.zeros((1, *frequency.shape), np.int64))


def em_step(grammar: Grammar, derivations: Derivations, smoothing: float, pool: Executor) -> tuple[Grammar, float]:
    """The re-estimated grammar, and the log-likelihood under the one given."""
    statistics = expect(grammar, derivations, pool)
    vocabulary = grammar.lexicon.vocabulary
    counts = statistics.entry_counts + np.float32(1e-12) * grammar.in_use[vocabulary.tags]
    states = counts / counts.sum(axis=1, keepdims=True)
    frequency = np.zeros_like(grammar.frequency)
    tag_counts = vocabulary.tag_shares * vocabulary.counts.sum()
    frequency[: len(tag_counts)] = tag_counts[:, None] * (vocabulary.by_tag @ states)
    rules = Rules.zeros(grammar.rules.symbols, grammar.rules.sizes)
    rules.weights[:] = grammar.rules.weights
    maximise(rules, statistics.gradient, frequency, smoothing)
    lexicon = replace(grammar.lexicon, states=states)
    return replace(grammar, rules=rules, lexicon=lexicon, frequency=frequency), float(statistics.log_likelihood[0])


def split(grammar: Grammar, noise: float, random: np.random.Generator) -> Grammar:
    """State x becomes states 2x and 2x + 1, except in the root and the empty symbol."""
    parts = np.full((len(grammar.frequency), 1), 2)
    parts[[grammar.inventory.empty, grammar.inventory.root]] = 1
    sizes = grammar.rules.sizes * parts[:, 0]
    states = np.arange(padded(sizes.max()))
    in_use = states < sizes[:, None]
    source = states // parts * in_use
    tags = grammar.lexicon.vocabulary.tags
    shares = np.take_along_axis(grammar.lexicon.states, source[tags], axis=1) * in_use[tags]
    shares *= 1 + noise * random.uniform(-1, 1, shares.shape)
    ancestors = np.take_along_axis(grammar.ancestors, source[None], axis=2)
    return replace(
        grammar,
        rules=grammar.rules.split(sizes, noise, random),
        lexicon=replace(grammar.lexicon, states=shares / shares.sum(axis=1, keepdims=True)),
        frequency=np.take_along_axis(grammar.frequency, source, axis=1) * in_use / parts,
        ancestors=np.concatenate([ancestors, (states * in_use)[None]]),
    )


def merge_half(grammar: Grammar, loss: np.ndarray) -> Grammar:
    """Undo the half of the latest splits that lose the least likelihood."""
    splits = np.argwhere(grammar.in_use[:, 1::2])
    symbols, pairs = splits[np.argsort(loss[tuple(splits.T)], kind="stable")[: len(splits) // 2]].T
    survives = grammar.in_use
    survives[symbols, 2 * pairs + 1] = False
    target = (survives.cumsum(axis=1) - 1) * grammar.in_use
    member, share = grammar.projection(target)
    tags = grammar.lexicon.vocabulary.tags
    states = np.zeros((len(tags), member.shape[2]), np.float32)
    for tag in range(grammar.inventory.tag_count):
        states[tags == tag] = grammar.lexicon.states[tags == tag] @ member[tag]
    ancestors = np.take_along_axis(grammar.ancestors, member.argmax(axis=1)[None], axis=2)
    ancestors[-1] = np.arange(member.shape[2]) * member.any(axis=1)
    return replace(
        grammar,
        rules=grammar.rules.merge(target, share),
        lexicon=replace(grammar.lexicon, states=states),
        frequency=np.einsum("sx,sxy->sy", grammar.frequency, member),
        ancestors=ancestors,
    )
