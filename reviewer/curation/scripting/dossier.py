"""All that is known of one sample, for `reviewer show`. Its JSON fields may be added to, and never changed."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from reviewer.core.results.run import Progress
from reviewer.core.results.trace import Trace
from reviewer.core.results.verdict import Verdict
from reviewer.core.words import numbered, score_in_words, spoken
from reviewer.curation.cases.case import Case, open_case
from reviewer.curation.scripting.listing import ListedSample, listed_sample, name_of, run_names
from reviewer.curation.scripting.proposals import Proposals
from reviewer.engines.changes import notice_photos
from reviewer.store.project import Project
from reviewer.store.tables.calls import Call
from reviewer.store.tables.runs import Result

if TYPE_CHECKING:
    from reviewer.llm.endpoint import Endpoint


def _result_as_json(result: Result[Verdict] | Result[Trace]) -> dict[str, object]:
    return {
        "engine": result.run.name,
        "run": result.run.id,
        "stale": result.stale is not None,
        "stale_because": name_of(result.stale),
        **asdict(result.value),
    }


def _engine_in_words(result: Result[Verdict] | Result[Trace]) -> str:
    return f"{result.run.name} (stale: {result.stale.explanation})" if result.stale else result.run.name


def _verdict_lines(result: Result[Verdict]) -> Iterator[str]:
    verdict = result.value
    cause = spoken(verdict.cause or "no opinion")
    yield f"{_engine_in_words(result)}: {score_in_words(verdict.score)}, {cause}. {verdict.rationale}"
    for opinion in verdict.opinions:
        yield f"  {opinion.juror:<19}{score_in_words(opinion.score):>4}  {opinion.failure or opinion.rationale}"


@dataclass(frozen=True)
class Dossier:
    """A case, with its line of the listing, its proposed repairs and the model calls made for it."""

    listed: ListedSample
    case: Case
    proposals: Proposals
    calls: list[Call]

    def as_json(self) -> dict[str, object]:
        source = self.case.state.source
        return {
            **self.listed,
            "source_description": source.description,
            "source_object_ids": list(source.targets),
            "verdicts": [_result_as_json(verdict) for verdict in self.case.verdicts],
            "traces": [_result_as_json(trace) for trace in self.case.traces],
            "decisions": [asdict(decision) for decision in self.case.history],
            **self.proposals.as_json(),
            "several_targets": next(
                (list(repair.targets) for repair in self.proposals.repairs if repair.targets), None
            ),
            "agreed_name": self.case.agreed_name.name if self.case.agreed_name else None,
            "calls": [asdict(call) for call in self.calls],
        }

    def lines(self) -> Iterator[str]:
        sample = self.case.sample
        yield f"{sample.key} ({self.case.state.status}), target {numbered(sample.targets) or 'none'}"
        yield sample.description
        if listener := self.case.state.listener:
            yield f"Nr3D's listener {listener} the target."
        if agreed := self.case.agreed_name:
            yield f"{agreed}. `reviewer correct --name` records that for the object."
        for verdict in self.case.verdicts:
            yield ""
            yield from _verdict_lines(verdict)
        for trace in self.case.traces:
            yield ""
            yield f"Trace by {_engine_in_words(trace)}"
            for step in trace.value.steps:
                yield f"  {step.kind:<10}{step.text}"
        proposed = list(self.proposals.lines())
        if proposed or self.case.history:
            yield ""
        yield from proposed
        for decision in self.case.history:
            to_the_second = decision.time[:19]
            what = f"{decision.action} {decision.reason or ''} {decision.note}".rstrip()
            yield f"{to_the_second} {decision.curator}: {what}"


def dossier(project: Project, key: str, endpoint: "Endpoint | None" = None, landmark: int | None = None) -> Dossier:
    """Gather a sample's dossier. `landmark` asks for repairs that name it, and `endpoint` for a model's draft too."""
    scene_id = project.samples.get(key).scene_id
    notice_photos(project, [scene_id])
    state = project.state_of(key)
    case = open_case(project, state, project.scenes.get(scene_id))
    repairs = list(case.repairs) if landmark is None else case.repairs_naming(landmark)
    if endpoint and case.scene:
        from reviewer.engines.lineup.single_rewrite import draft_rewrite

        repairs.append(draft_rewrite(project, case.sample, case.scene, endpoint=endpoint, progress=Progress()))
    proposals = Proposals(case.sample.description, repairs, not repairs and case.is_beyond_words)
    row = listed_sample(state, run_names(project), project.scenes.frame_of(scene_id))
    return Dossier(row, case, proposals, project.calls.of(key))
