"""What the names in a table say about it."""

import re
from collections.abc import Callable, Collection, Sequence

from beamcore.common.wavelengths import are_wavelengths, numbered_series

_NAMES_SAMPLED = 200


def one_of(pattern: str) -> Callable[[str], bool]:
    """A test of a name's loose spelling against regular expressions, separated by spaces."""
    matcher = re.compile(pattern.replace(" ", "|"))
    return lambda name: matcher.fullmatch(loose(name)) is not None


def loose(name: str) -> str:
    """One spelling for ``#Sample ID``, ``sample-id`` and the like."""
    return re.sub(r"[\W_]+", "", name.casefold())


heads_samples = one_of(
    "(sample|specimen|spectrum|scan|run)s?(id|name|no|nr|number|code|accession)?s? idsample"
)
heads_features = one_of(
    "(z?otu|asv|feature|clade|taxon|taxa|msp|gene|variable)s?(id|name)? taxonomy lineage "
    "genefamily pathway (wavelength|wavenumber|ramanshift)s?(nm|cm1|1cm)? nm cm1"
)
_heads_either = one_of("ids? names? index rownames? unnamed0")
holds_lineage = one_of(
    "(consensus)?lineage taxonomy taxon domain kingdom phylum class order family genus species"
)
_annotates = one_of(
    "(ncbi|clade)?tax(on)?id sequence description annotation confidence additionalspecies"
)
describes_samples = one_of(
    "age(years)? bmi sex gender (body)?(weight|height) year month day date time(point)? visit week "
    "batch plate lane site cent(er|re) country cohort study set stage season class label group "
    "diagnosis disease status condition phenotype outcome treatment target response y case "
    "(subject|patient|host|individual)(id)? rep(licate)? depth reads (library|lib)size"
)
is_total = one_of("(grand)?totals? sum")


def heads_names(name: str) -> bool:
    """Whether it is a usual header for the column of row names."""
    return heads_samples(name) or heads_features(name) or _heads_either(name)


def describes_features(name: str) -> bool:
    """Whether it heads a column beside the samples, in a table with a row for each feature."""
    return holds_lineage(name) or _annotates(name)


_UNASSIGNED = re.compile(
    r"un(mapped|classified|assigned|known|integrated|grouped)|others?|-1", re.IGNORECASE
)
_TAXON = re.compile(
    r"(^|[|;. ])[dkpcofgst]__|^(z?otu|asv|msp|denovo|sgb|ggb|taxon|feature|motu)[ _.-]?\d"
    r"|^(bacteria|archaea|eukaryota|viruses|fungi)([|;]|$)|^[0-9a-f]{32}$|^[acgt]{50,}$|^k\d{5}$",
    re.IGNORECASE,
)
_SPECIES = re.compile(r"\[?([A-Z][a-z]{3,})\]?[ _.]([a-z]{3,}|sp\b|sp[_.])")
_SAMPLE = re.compile(r"(s|sample|subject|patient|[sed]r[rsx]|sam[ne]a?|gsm)[ _.-]?\d", re.I)


def is_unassigned(name: str) -> bool:
    """Whether it stands for the reads that belong to no taxon."""
    return _UNASSIGNED.fullmatch(name) is not None


def is_taxon(name: str) -> bool:
    return bool(_TAXON.search(name) or _SPECIES.match(name)) or is_unassigned(name)


def are_taxon_ids(names: Sequence[str]) -> bool:
    return _mostly(_TAXON.search, names)


def are_species(names: Sequence[str]) -> bool:
    """Samples such as ``Control_rep1`` have the same form, but share a few first words."""
    genera = {match[1] for name in _some(names) if (match := _SPECIES.match(name))}
    return _mostly(_SPECIES.match, names) and len(genera) >= 5


def are_sample_ids(names: Sequence[str]) -> bool:
    return _mostly(_SAMPLE.match, names)


def have_digits(names: Sequence[str]) -> bool:
    return _mostly(re.compile(r"\d").search, names)


def are_numbered(names: Sequence[str]) -> bool:
    """Whether they are variables named ``x0``, ``x1`` and so on."""
    return _mostly(re.compile(r"x\d+").fullmatch, names)


def are_spectral(names: Sequence[str]) -> bool:
    some = _some(names)
    bands = [len(n) for affixes, n in numbered_series(some).items() if are_wavelengths(affixes, n)]
    return 2 * sum(bands) > len(some)


def find(name: str, among: Collection[str]) -> str | None:
    """`name` itself, or else its one other spelling."""
    if name in among:
        return name
    alike = [other for other in among if loose(other) == loose(name) != ""]
    return alike[0] if len(alike) == 1 else None


def _some(names: Sequence[str]) -> Sequence[str]:
    return list(names[:: max(1, len(names) // _NAMES_SAMPLED)])


def _mostly(test: Callable[[str], object], names: Sequence[str]) -> bool:
    some = _some(names)
    return 2 * sum(bool(test(name)) for name in some) > len(some)
