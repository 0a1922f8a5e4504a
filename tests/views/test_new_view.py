"""A view needs only its class to be stored and loaded."""

from dataclasses import dataclass

import numpy as np
from helpers import blobs

import boostsvm
from boostsvm.support.arrays import Ints
from boostsvm.svm.points import Points
from boostsvm.views.view import VIEWS, View


def test_a_new_view_with_arrays_and_numbers_reloads(monkeypatch):
    monkeypatch.setattr(VIEWS, "_kinds", dict(VIEWS._kinds))

    @dataclass(frozen=True, eq=False)
    class Powers(View, name="powers"):
        features: Ints
        shift: float
        power: int

        def apply(self, points):
            return Points.of((points.values[:, self.features] + self.shift) ** self.power)

        def check(self, width):
            assert (self.shift, self.power, type(self.power)) == (0.5, 3, int)

    class Viewed(boostsvm.Method):
        def members(self, training):
            yield training.fit(features=[0, 2]), 1

    monkeypatch.setattr("boostsvm.methods.training.Subset", lambda chosen: Powers(chosen, 0.5, 3))
    points, labels = blobs()
    boostsvm.train(points, labels, method=Viewed, cost=4, gamma=1).save("m")
    mapped = (points[:, [0, 2]] + 0.5) ** 3
    plain = boostsvm.train(mapped, labels, method="svm", cost=4, gamma=1, scale="none")
    np.testing.assert_array_equal(boostsvm.load_model("m").predict(points), plain.predict(mapped))
