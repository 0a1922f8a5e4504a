"""One SVM. Unlike a vote of several, it has decision values for scores, a margin and weights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from boostsvm.predictors.predictor import LinearWeights, ModelShape, Prediction, Wanted
from boostsvm.predictors.vote import Vote
from boostsvm.support.arrays import Floats, Ints, dense, is_dense, spans
from boostsvm.support.records import require
from boostsvm.support.stored_parts import StoredParts
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import SvmBatch, pair_place
from boostsvm.svm.points import Points

# Many classes on many features would have more weights than this, so only the largest are given.
_MOST_WEIGHTS = 1 << 18
# The margin is summed over the kernel's columns, this many at a time.
_MARGIN_BLOCK = 256


@dataclass(frozen=True, eq=False)
class SingleSvm(Vote, name="single"):
    @property
    def svm(self) -> SvmBatch:
        return self.members[0].svm

    @cached_property
    def score_pairs(self) -> Ints:
        """Two rows: the earlier and the later class of each pair, in LIBSVM's order of pairs."""
        # LIBSVM orders the classes in its own way, and `rank` is each class's place in that order.
        classes_in_libsvm_order = np.argsort(self.svm.rank[:, 0])
        return np.sort(classes_in_libsvm_order[np.array(self.svm.pairs)], axis=0)

    def score_columns(self, class_names: Sequence[str]) -> list[str]:
        pairs = self.score_pairs.T.tolist()
        return [f"{class_names[later]} vs {class_names[earlier]}" for earlier, later in pairs]

    def _as_scores(self, decisions: Floats) -> Floats:
        """By score column, from values by pair. A score is positive for the later class."""
        earlier, later = self.score_pairs
        # Subtracting from 0 never gives -0.
        return 0.0 - decisions[pair_place(earlier, later, self.classes)]

    def _with_decisions(self, wanted: Wanted) -> Wanted:
        has_scores = Wanted.SCORES in wanted and self.classes
        return wanted | Wanted.DECISIONS if has_scores else wanted

    def most_rows_at_once(self, wanted: Wanted) -> int:
        return super().most_rows_at_once(self._with_decisions(wanted))

    def predict(
        self,
        points: Points,
        wanted: Wanted,
        workers: Workers,
        decision_weights: Floats | None = None,
    ) -> Prediction:
        # A lone SVM has no rounds, and so no stages or members.
        wanted = self._with_decisions(wanted) & ~(Wanted.STAGES | Wanted.MEMBERS)
        prediction = super().predict(points, wanted, workers)
        if prediction.decisions is None:
            return prediction._replace(scores=None)
        return prediction._replace(scores=self._as_scores(prediction.decisions).T)

    def margin(self) -> float | None:
        """2/‖w‖ for two classes, where ‖w‖² = Σᵢⱼ αᵢyᵢ αⱼyⱼ K(xᵢ, xⱼ)."""
        if self.classes != 2:
            return None
        vectors = self.vectors[self.svm.support]
        coef = self.svm.coef[0, 0]
        squared_norm = sum(
            coef @ self.svm.kernel.between(vectors, vectors[block]) @ coef[block]
            for block in spans(len(coef), _MARGIN_BLOCK)
        )
        return 2 / math.sqrt(squared_norm) if squared_norm > 0 else None

    def _by_score_column(self, decisions: Floats) -> Floats:
        """From the SVM's raw decision values. A regression's one column is its prediction."""
        if not self.classes:
            return decisions[:, 0]
        return self._as_scores(self.svm.oriented(decisions)[:, 0])

    def linear_weights(self) -> LinearWeights | None:
        svm = self.svm
        if svm.kernel.name != "linear":
            return None
        vectors = self.vectors.values[svm.support]
        vectors = vectors if is_dense(vectors) else vectors.tocsc()
        without_bias = replace(svm, rho=0 * svm.rho)

        def weights_of(features: Ints) -> Floats:
            # The linear kernel between the vectors and a feature's unit vector is that column.
            parts = [np.empty((len(svm.rho), 0))]
            for block in svm.row_blocks(len(features)):
                columns = dense(vectors[:, features[block]])
                parts.append(self._by_score_column(without_bias.decisions(columns)))
            return np.hstack(parts)

        features = np.arange(vectors.shape[1])
        most = max(1, _MOST_WEIGHTS // len(svm.rho))
        if len(features) > most:
            blocks = spans(len(features), most)
            sizes = np.concatenate([abs(weights_of(features[one])).max(axis=0) for one in blocks])
            features = np.sort(np.argsort(-sizes, kind="stable")[:most])
        intercepts = self._by_score_column(-svm.rho[..., None])[:, 0]
        return LinearWeights(features, weights_of(features), intercepts)

    @classmethod
    def read(cls, parts: StoredParts, shape: ModelShape) -> Self:
        single = super().read(parts, shape)
        require(len(single.members) == 1 and not single.members[0].views)
        return single
