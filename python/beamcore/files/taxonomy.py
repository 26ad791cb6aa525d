"""Lineages such as ``k__Bacteria|p__Firmicutes``, and taking one rank of a table."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from beamcore.common.settings import Choice, listing
from beamcore.files.names import is_unassigned
from beamcore.files.sheet import is_missing
from beamcore.files.table import Hints, Table

RANKS = ("kingdom", "phylum", "class", "order", "family", "genus", "species", "strain")
ALL = "all"
_BY_PREFIX = dict(zip("kpcofgst", RANKS, strict=True)) | {"d": "kingdom"}
RANK = Choice(
    dict.fromkeys([*RANKS, ALL], 0), aliases=_BY_PREFIX | {"domain": "kingdom", "sgb": "strain"}
)
_SEPARATOR = re.compile(r"\s*[|;]\s*")
_PREFIX = re.compile(r"([dkpcofgst])__?", re.IGNORECASE)


def rank_of(name: str) -> str | None:
    """By the last prefix, or by the depth of a lineage that has none."""
    steps = _SEPARATOR.split(name)
    if (prefix := _PREFIX.match(steps[-1])) and (len(steps) > 1 or "__" in name):
        return _BY_PREFIX[prefix[1].lower()]
    return RANKS[len(steps) - 1] if 1 < len(steps) <= len(RANKS) else None


def common_rank(features: Iterable[str]) -> str | None:
    """The rank that nearly all of them have."""
    ranks = Counter(rank_of(name) for name in features if not is_unassigned(name))
    rank, count = ranks.most_common(1)[0] if ranks else (None, 0)
    return rank if count >= 0.9 * ranks.total() else None


def short_names(lineages: Sequence[str]) -> list[str]:
    """The deepest named step of each, or the whole name where two would be alike."""

    def last_step(name: str) -> str:
        steps = [step for step in _SEPARATOR.split(name) if re.sub(r"^\w?__+", "", step)]
        is_lineage = steps and (rank_of(name) or "__" in name)
        return (
            re.sub("^s__", "", steps[-1]).replace("__", ": ").replace("_", " ")
            if is_lineage
            else name
        )

    short = [last_step(name) for name in lineages]
    counts = Counter(short)
    return [one if counts[one] == 1 else name for one, name in zip(short, lineages, strict=True)]


def at_one_rank(table: Table, hints: Hints) -> Table:
    """Species, unless another rank is asked for or a model was found at another."""
    features = table.values.columns
    rank = None if hints.rank is None else RANK.canonical("rank", hints.rank)
    if rank is None and hints.features:
        if set(hints.features).issuperset(features):
            return table
        rank = common_rank(hints.features)
        if not features.intersection(list(hints.features)).empty and not _is_stacked(table):
            return table
    if rank == ALL:
        return table
    if _is_stacked(table):
        return _rows_of_rank(table, rank or "species")
    return table if rank is None else _summed(table, rank, is_asked=hints.rank is not None)


def _parent(name: str) -> str:
    return name[: max(name.rfind("|"), name.rfind(";"), 0)]


def _is_stacked(table: Table) -> bool:
    """Whether clades are listed beside their members, and include them."""
    features = table.values.columns.tolist()
    known = set(features)
    pairs = {name: parent for name in features if (parent := _parent(name)) in known}
    if 4 * len(pairs) < len(features):
        return False
    totals = table.values.sum()
    of_members = totals[list(pairs)].groupby(list(pairs.values())).sum()
    return bool((totals[of_members.index] >= 0.99 * of_members).mean() >= 0.9)


def _rows_of_rank(table: Table, rank: str) -> Table:
    ranks = [rank_of(name) for name in table.values.columns]
    if rank not in ranks:
        raise ValueError(
            f"{table.name} stacks several ranks, but has no {rank}. Choose one with rank= or "
            f"--rank: {listing(found for found in RANKS if found in ranks)}."
        )
    values = table.values.loc[:, [found == rank for found in ranks]]
    return replace(table, values=values).noting(
        f"It stacks several ranks. Of its {len(ranks):,} rows, the {values.shape[1]:,} of the "
        f"rank {rank} were taken."
    )


def _steps_with_depths(lineage: str) -> list[tuple[int, str]]:
    steps = _SEPARATOR.split(lineage)
    ranks = [rank_of(step) for step in steps]
    return [
        (place if rank is None else RANKS.index(rank), step)
        for place, (rank, step) in enumerate(zip(ranks, steps, strict=True))
    ]


def prefixed(rank: str, taxon: str) -> str:
    """A cell of a column such as ``Genus``, as a step of a lineage."""
    is_bare = rank.lower() in (*RANKS, "domain") and "__" not in taxon
    return f"{rank[0].lower()}__{'' if is_missing(taxon) else taxon}" if is_bare else taxon


def _summed(table: Table, rank: str, *, is_asked: bool) -> Table:
    features: Collection[str] = table.values.columns
    if common_rank(features) == rank:
        return table
    depth = RANKS.index(rank)
    lineages = [_steps_with_depths(table.lineages.get(name, name)) for name in features]
    if not any(len(steps) > 1 and steps[-1][0] >= depth for steps in lineages):
        if not is_asked:
            return table
        raise ValueError(
            f"{table.name} has no lineages down to the rank {rank}: its features are "
            f"{listing(features, 3)}. Leave the rank out."
        )
    clades = [
        "|".join(step for at, step in steps if at <= depth) or "unclassified" for steps in lineages
    ]
    values = table.values.T.groupby(clades, sort=False).sum().T
    return replace(table, values=values, lineages={}).noting(
        f"Its {len(features):,} features were summed into {values.shape[1]:,} of the rank {rank}."
    )
