"""End-to-end scores in the run log."""

import shlex
from dataclasses import replace

from relsim_core.data.metric import Metric
from relsim_core.evaluation.repeating import changes_since, recorded_choices
from relsim_core.evaluation.results import Result, Scorer
from relsim_core.evaluation.run_log import END_TO_END, RecordedRun, RunLog
from relsim_core.evaluation.scorers import Scored
from relsim_core.evaluation.signature import Signature, protocol_arguments
from relsim_core.evaluation.significance import interval
from relsim_core.extraction.end_to_end import EndToEnd, evaluate_end_to_end
from relsim_core.extraction.marked import pair_example
from relsim_core.extraction.scoring import relation_keys
from relsim_core.models.config import Config
from relsim_core.models.folds import linked
from relsim_core.models.predictions import Predictions
from relsim_core.progress import Progress, silent

_RELATION, _NOTHING = "relation", "nothing"
_MICRO_F1 = Metric("micro-f1", _NOTHING)


def record_end_to_end(scorer: Scorer, result: EndToEnd, config: Config, note: str = "") -> RecordedRun:
    """The strict score, with the relations that were found. The scorer says whether dev joined training."""
    config, data = replace(config, metric=None), scorer.circumstances.data
    with_dev = scorer.with_dev and any(task.dev for task in scorer.dataset.tasks)
    split = f"{result.method}, dev in training" if with_dev else result.method
    signature = replace(Signature.of(scorer.dataset, (), split, [config], scorer.circumstances), metric=END_TO_END)
    low, high = interval([_strict(result)])
    name = f"{config.system}, end to end"
    run = RecordedRun(name, signature, result.scores.strict.f1, low, high, dataset_id=scorer.dataset.id, note=note)
    if data:
        words = ["relsim", "evaluate", *data.arguments(), "--find-mentions", *config.arguments()]
        command = shlex.join(words + protocol_arguments("random", with_dev, signature.is_corrected))
        configs = {task.name: config.to_dict() for task in scorer.dataset.tasks}
        run = replace(run, own_command=command, inputs=scorer.inputs(()) | {"configs": configs})
    found = [pair_example(s, r.modifier, r.head, r.label) for s in result.found for r in s.relations]
    return scorer.record(run, found, Predictions.of_labels([example.label for example in found]))


def repeat_end_to_end(log: RunLog, run: RecordedRun, progress: Progress = silent) -> Result:
    scorer, config_of = recorded_choices(log, run)
    config = config_of(scorer.dataset.tasks[0])
    again = record_end_to_end(scorer, evaluate_end_to_end(scorer.dataset, config, scorer.with_dev, progress), config)
    return Result(again, (), changes_since(run, again))


def _strict(result: EndToEnd) -> Scored:
    """A row for each relation that was marked or found, so that the bootstrap can draw whole documents."""
    rows = [(_RELATION, _NOTHING, f"between sentences {number}") for number in range(result.gold.across)]
    for marked, found in zip(result.gold.sentences, result.found, strict=True):
        wanted, given = (relation_keys(sentence, result.gold, typed=True) for sentence in (marked, found))
        for key in wanted | given:
            truth, answer = (_RELATION if key in keys else _NOTHING for keys in (wanted, given))
            rows.append((truth, answer, marked.document or marked.text))
    gold, answers, documents = zip(*rows, strict=True)
    in_folds = result.method not in ("test", "dev")
    return Scored(gold, answers, _MICRO_F1, groups=linked(documents), cross_validated=in_folds)
