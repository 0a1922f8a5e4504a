"""How one column fared against another, or against the baseline, and that in a sentence."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from boostsvm.errors import counted, listed
from boostsvm.metrics import Metric
from boostsvm.study.scores import Score
from boostsvm.study.significance import TIE_DECIMALS, is_significant
from boostsvm.study.summary import Standing
from boostsvm.study.wording import in_words, p_text

# A sentence names at most this many data sets, and counts them if they are more.
_MAX_NAMED_SETS = 3
# A difference of fewer points or percent than this is a tie, unless it is significant.
_SMALLEST_PERCENT = 0.1
# So is a smaller difference than this in a metric such as AUC, whose tables have three decimals.
_SMALLEST_FRACTION = 0.001


@dataclass(frozen=True)
class SetOutcome:
    """A column against its opponent on one data set."""

    set_name: str
    # How much better the column is, in the metric that the sentence is about. A loss is negative.
    gain: float
    # The p of the test on this set, if one applies.
    p: float | None


def is_relative(metric: Metric, sets: int) -> bool:
    """Gains in the units of several targets can be averaged only as percentages."""
    return sets > 1 and not metric.is_unitless


def gain_of(metric: Metric, score: Score, opposing: Score, sets: int) -> float:
    """How much better the first score is, on one of that many data sets."""
    own_merit = metric.merit(score.mean)
    opposing_merit = metric.merit(opposing.mean)
    gain = own_merit - opposing_merit
    size = 1.0 if metric.is_unitless else abs(opposing_merit or own_merit)
    if abs(gain) <= size * 10.0**-TIE_DECIMALS:
        # Scores that differ by rounding errors alone tie.
        return 0.0
    return 100 * gain / size if is_relative(metric, sets) else gain


def _significance_text(p: float) -> str:
    return f"that is {'significant' if is_significant(p) else 'not significant'} ({p_text(p)})"


@dataclass(frozen=True)
class Contest:
    # The column's title.
    title: str
    metric: Metric
    outcomes: list[SetOutcome]
    # The result of the test over all data sets, if they are enough for it.
    overall: Standing | None = None

    @property
    def mean_gain(self) -> float:
        return fmean(outcome.gain for outcome in self.outcomes)

    @property
    def _smallest_gain(self) -> float:
        """A mean gain or loss below this is negligible. None is, in the unit of one target."""
        if self.metric.is_percentage or is_relative(self.metric, len(self.outcomes)):
            return _SMALLEST_PERCENT
        return _SMALLEST_FRACTION if self.metric.is_unitless else 0.0

    def _with_unit(self, size: float) -> str:
        number = np.format_float_positional(size, precision=2, fractional=False, trim="-")
        if self.metric.is_percentage:
            return f"{number} point" if number == "1" else f"{number} points"
        return f"{number}%" if is_relative(self.metric, len(self.outcomes)) else number

    @property
    def _amount(self) -> str:
        """The size of the mean gain or loss, to two digits."""
        size = abs(self.mean_gain)
        if size < self._smallest_gain:
            return f"less than {self._with_unit(self._smallest_gain)}"
        return self._with_unit(size)

    @property
    def _is_near_tie(self) -> bool:
        """Whether the mean gain or loss is negligible, and no test finds a difference."""
        differs = self.has_significant(is_win=True) or self.has_significant(is_win=False)
        return abs(self.mean_gain) < self._smallest_gain and not differs

    def _sets_with_significant(self, is_win: bool) -> list[str]:
        return [
            outcome.set_name
            for outcome in self.outcomes
            if is_significant(outcome.p) and (outcome.gain > 0) == is_win
        ]

    def has_significant(self, is_win: bool) -> bool:
        """Whether it wins, or else loses, significantly: over all sets if tested so, or on any."""
        if self.overall:
            return self.overall.is_significant and self.overall.is_ahead == is_win
        return bool(self._sets_with_significant(is_win))

    def _on_one_set(self, opponent: str) -> str:
        (outcome,) = self.outcomes
        if not outcome.gain:
            return f"ties with {opponent}"
        if self._is_near_tie:
            return f"ties with {opponent}, to within {self._with_unit(self._smallest_gain)}"
        verb = "beats" if outcome.gain > 0 else "loses to"
        test = "no test of significance applies"
        if outcome.p is not None:
            test = _significance_text(outcome.p)
        return f"{verb} {opponent} by {self._amount}; {test}"

    def _tests_set_by_set(self) -> str:
        findings = []
        for is_win, noun in ((True, "win"), (False, "loss")):
            if names := self._sets_with_significant(is_win):
                where = listed(names) if len(names) <= _MAX_NAMED_SETS else f"{len(names)} sets"
                findings.append(f"the {noun} is significant on {where}")
        if findings:
            return in_words(findings)
        if all(outcome.p is None for outcome in self.outcomes):
            return "no test of significance applies"
        return "that is not significant on any set"

    def _tests(self, claims_win: bool | None) -> str:
        """`claims_win` is what the sentence has said so far, or None if that was mixed."""
        if self.overall is None or self.overall.p_holm is None:
            return self._tests_set_by_set()
        if self.overall.is_significant and self.overall.is_ahead != claims_win:
            # Wilcoxon's test weighs the sets by rank, so it can favour the side that is behind.
            noun = "wins" if self.overall.is_ahead else "losses"
            return f"the {noun} are significant ({p_text(self.overall.p_holm)})"
        return _significance_text(self.overall.p_holm)

    def _on_several_sets(self, opponent: str) -> str:
        sets = len(self.outcomes)
        wins = sum(outcome.gain > 0 for outcome in self.outcomes)
        losses = sum(outcome.gain < 0 for outcome in self.outcomes)
        ties = sets - wins - losses
        if ties == sets:
            return f"ties with {opponent} on every set"
        if self._is_near_tie:
            within = self._with_unit(self._smallest_gain)
            losses_text = "1 loss" if losses == 1 else f"{losses} losses"
            record = f"{counted(wins, 'win')}, {counted(ties, 'tie')}, {losses_text}"
            return f"ties with {opponent} on average, to within {within} ({record})"
        mean_gain = round(self.mean_gain, TIE_DECIMALS)
        if (wins - losses) * mean_gain > 0:
            is_win = wins > losses
            verb = "beats" if is_win else "loses to"
            tied = f" ({counted(ties, 'tie')})" if ties else ""
            record = f"{verb} {opponent} on {max(wins, losses)} of {sets} sets{tied}"
            return f"{record}, by {self._amount} on average; {self._tests(is_win)}"
        # The count of the sets and the mean do not favour the same side.
        lead = f"{self._amount} {'ahead' if mean_gain > 0 else 'behind'}" if mean_gain else "level"
        record = f"beats {opponent} on {wins} of {sets} sets and loses on {losses}"
        return f"{record}, and is {lead} on average; {self._tests(None)}"

    @property
    def shows_p(self) -> bool:
        """Whether its sentence gives a p."""
        if self._is_near_tie or not any(outcome.gain for outcome in self.outcomes):
            return False
        if len(self.outcomes) == 1:
            return self.outcomes[0].p is not None
        return self.overall is not None

    def result_against(self, opponent: str) -> str:
        """The end of a sentence, such as "beats the SVM by 2 points; that is significant"."""
        if len(self.outcomes) == 1:
            return self._on_one_set(opponent)
        return self._on_several_sets(opponent)
