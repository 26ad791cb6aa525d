"""n4m's ``BVE`` class."""

import beamcore

__all__ = ["BVE"]


class BVE(beamcore.BVE):
    """:class:`beamcore.BVE` with only the four arguments that n4m's class takes."""

    def __init__(
        self,
        *,
        n_components: int = 2,
        n_steps: int | None = 10,
        min_features: int | None = None,
        n_folds: int = 3,
    ) -> None:
        super().__init__(
            n_components=n_components, n_steps=n_steps, min_features=min_features, n_folds=n_folds
        )
