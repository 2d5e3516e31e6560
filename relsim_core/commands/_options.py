"""The options that commands share, alone or in groups."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from relsim_core.models.registry import DEFAULT_SYSTEM, MOST_ACCURATE, SYSTEMS

_DATA = "sample, sample-multiway, sample-documents, semeval2007, semeval2010, an imported dataset, or a path."
_UNLINKED = "What two unlinked mentions of an annotated sentence are: negative (the default), unlabelled or skip."
_COLUMN = "The column, by name or number, of the sentence, modifier, head, label, id, task or split. Repeatable."
_OUT_FILE = (
    "Ends in .csv, .tsv, .xlsx, .jsonl (OpenNRE), .json (TACRED), .txt (SemEval) or .zip (brat). "
    "With --to brat, any other name is a new folder."
)
_OUT_FORMAT = "csv, tsv, xlsx, opennre, tacred, semeval, brat, spert, doccano or labelstudio, whatever OUT ends in."
_SOURCE = "sentence, model, corpus or both. Default: the system's; with --corpus, corpus."
_SYSTEM = f"{', '.join(SYSTEMS)}. Default: {MOST_ACCURATE}, but {DEFAULT_SYSTEM} to evaluate pairs that are marked."

Data = Annotated[str, Argument(metavar="DATA", help=_DATA)]
TestFile = Annotated[Path | None, Option("--test", help="A file to use as the test part.")]
Symmetric = Annotated[
    list[str] | None, Option("--symmetric", metavar="LABEL", help="A relation that holds in either order. Repeatable.")
]
Columns = Annotated[list[str] | None, Option("--column", metavar="ROLE=NAME", help=_COLUMN)]
Header = Annotated[bool | None, Option("--header/--no-header", help="Whether a table's first row names its columns.")]

Model = Annotated[str | None, Option("--model", help="A masked language model, by name or folder.")]
Corpus = Annotated[list[str] | None, Option("--corpus", help="Mine this file, folder or glob. Repeatable.")]
MorePatterns = Annotated[bool, Option("--more-patterns", help="Mine the corpus with further Hearst patterns.")]

MetricName = Annotated[str | None, Option("--metric", help="accuracy, macro-f1, micro-f1 or weighted-f1.")]
Negative = Annotated[str | None, Option("--negative", help='The label that F1 leaves out; "" for none.')]
Split = Annotated[str | None, Option("--split", help="How folds are made: random, lexical, document or a column.")]
WithDev = Annotated[bool, Option("--with-dev", help="Train on the dev part too.")]
Note = Annotated[str, Option("--note", help="A note to keep with the run in the run log.")]

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
OutFile = Annotated[Path, Argument(metavar="OUT", help=_OUT_FILE)]
OutFormat = Annotated[str | None, Option("--to", help=_OUT_FORMAT)]
OutPart = Annotated[str | None, Option("--part", help="Write only train, dev, test or unlabelled.")]
TablesFolder = Annotated[Path | None, Option("--out", help="Also write each table to this folder as CSV and LaTeX.")]


@dataclass(frozen=True)
class ReadingOptions:
    """How files are read."""

    skip_bad: Annotated[bool, Option("--skip-bad", help="List bad records and go on without them.")] = False
    unlinked: Annotated[str | None, Option(help=_UNLINKED)] = None
    symmetric: Symmetric = None

    @property
    def keywords(self) -> dict[str, Any]:
        """For `load_dataset` and its like."""
        return {"skip_bad": self.skip_bad, "unlinked": self.unlinked, "symmetric": tuple(self.symmetric or ())}


@dataclass(frozen=True)
class DataOptions(ReadingOptions):
    """Those, and what of the dataset a system sees."""

    task: Annotated[str | None, Option(help="Only this task of the dataset.")] = None
    corrected: Annotated[bool, Option("--corrected", help="Use your label fixes and struck terms.")] = False


@dataclass(frozen=True)
class SourceOptions:
    """The language model, and where evidence is mined."""

    model: Model = None
    source: Annotated[str | None, Option(help=_SOURCE)] = None
    corpus: Corpus = None
    more_patterns: MorePatterns = False
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Mine the corpus on this Dask cluster.")] = None


@dataclass(frozen=True)
class SystemOptions(SourceOptions):
    """Those, and the system with its parameters."""

    system: Annotated[str | None, Option(help=_SYSTEM)] = None
    settings: Annotated[str | None, Option(help="Settings saved under this name on Tune.")] = None
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="A parameter of the system, as JSON. Repeatable.")
    ] = None
    measure: Annotated[str | None, Option(help="One of Nakov and Kozareva's seven. Default: dice-tfidf.")] = None
    weights: Annotated[str | None, Option(help="w_mod,w_head,w_rel,w_hyp,w_coh. Default: tuned.")] = None
    k: Annotated[int | None, Option("--k", "-k", help="Neighbours that vote. Default: 1.")] = None
    weighted: Annotated[bool, Option("--weighted", help="Weigh votes by similarity.")] = False
    context: Annotated[float | None, Option(help="The share of context similarity. Default: 0.")] = None
    tune_vote: Annotated[bool, Option("--tune-vote", help="Tune k and the voting too.")] = False


def command_app(**settings: Any) -> Typer:
    """What holds one module's command, or its subcommands. Help is plain text."""
    return Typer(add_completion=False, rich_markup_mode=None, **settings)


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take the groups above as parameters. Typer has no such thing, so it is shown their fields."""
    groups: dict[str, Any] = {}
    flattened: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            flattened += inspect.signature(parameter.annotation).parameters.values()
        else:
            flattened.append(parameter)

    @functools.wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    by_keyword = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in flattened]
    run.__signature__ = inspect.Signature(by_keyword)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flattened}
    return run
