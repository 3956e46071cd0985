"""Evaluates each rule once, as soon as a stage has measured its metric."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from auditor.config import Rule, Severity
from auditor.gate.outcomes import Outcome, evaluate
from auditor.gate.verdict import GROUP_EVIDENCE, Decision, cause_of
from auditor.metrics import METRICS, Measure, Undefined, plain

#: A pack that does not test the gap can pass without one, but it reports groups only where the
#: default pack's rule confirms one.
CONFIRMED_GAP = Rule("separation", "separation.p_value", "<", 0.1)
#: Why the metrics of a stage are missing when it had nothing to work on.
ABSENT = {"baseline": "no baseline was given", "labels": "no column of labels was given"}


@dataclass(frozen=True)
class Gate:
    """The rules, and their outcomes so far. Later stages depend on those of the earlier ones."""

    rules: tuple[Rule, ...]
    fail_on: Severity = Severity.ERROR
    has_baseline: bool = False
    measures: Mapping[str, Measure] = field(default_factory=dict)
    outcomes: Mapping[Rule, Outcome] = field(default_factory=dict)

    def given(self, *stages: Mapping[str, Measure]) -> "Gate":
        """The gate once the rules on these new metrics are evaluated too."""
        new = {name: plain(value) for measures in stages for name, value in measures.items()}
        outcomes = {
            rule: evaluate(rule, new[rule.metric], self.fail_on, has_baseline=self.has_baseline)
            for rule in self.rules
            if rule.metric in new
        }
        return replace(
            self, measures={**self.measures, **new}, outcomes={**self.outcomes, **outcomes}
        )

    def closed(self) -> "Gate":
        """The gate with every metric of the catalogue, in its order: undefined if not measured."""
        missing = {
            name: Undefined(ABSENT.get(name.partition(".")[0], "this audit does not measure it"))
            for name in METRICS
            if name not in self.measures
        }
        gate = self.given(missing)
        return replace(gate, measures={name: gate.measures[name] for name in METRICS})

    def with_groups_granted(self) -> "Gate":
        """The gate once a baseline's segments are known to fit. An extract then need not show
        the groups all over again, so the rules that ask for that can only warn."""
        waived = {
            rule: replace(outcome, binding=False)
            for rule, outcome in self.outcomes.items()
            if rule.metric.startswith(GROUP_EVIDENCE)
        }
        return replace(self, outcomes={**self.outcomes, **waived})

    @property
    def accepts_groups(self) -> bool:
        """Whether the rules that ask if there are groups all allow it."""
        if all(rule.metric != CONFIRMED_GAP.metric for rule in self.rules):
            p_value = self.measures[CONFIRMED_GAP.metric]
            if isinstance(p_value, Undefined) or not CONFIRMED_GAP.holds(p_value):
                return False
        return not any(
            outcome.blocks
            for rule, outcome in self.outcomes.items()
            if rule.metric.startswith(GROUP_EVIDENCE)
        )

    @property
    def decision(self) -> Decision:
        """The verdict of the rules that have been evaluated."""
        outcomes = tuple(self.outcomes[rule] for rule in self.rules if rule in self.outcomes)
        return Decision(cause_of(outcomes, self.measures), outcomes)
