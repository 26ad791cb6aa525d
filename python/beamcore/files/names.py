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
    "(ncbi|clade)?tax(on|onomy)?(id|lvl) sequence description annotation confidence coverage "
    r"additionalspecies estimatednumberofreads\w* (krakenassigned|added|fractiontotal)reads"
)
describes_samples = one_of(
    "age(years)? bmi sex gender (body)?(weight|height) years? months? days? weeks? date "
    "time(point)? "
    "visit batch plate lane site cent(er|re) country cohort study set stage season class label "
    "group "
    r"diagnosis disease status condition phenotype outcome treatment target response y case "
    r"unnamed\d "
    "(subject|patient|host|individual)(id)? rep(licate)? depth reads (library|lib)size"
)
_is_measure = one_of(
    "ids? bases length counts? number num size duration score index level conc(entration)? ph "
    "temp(erature)? shannon simpson chao richness diversity evenness serum plasma blood fa?ecal"
)
heads_subjects = one_of("(subject|patient|host|individual|participant|group)s?(id)?")
is_total = one_of("(grand)?totals?(reads|counts?)? sum")
is_average = one_of("mean average avg median")
is_spread = one_of(
    "sd std(ev)?(iation)? standarddeviation sem? cv var(iance)? min(imum)? max(imum)? n"
)


def is_sample_measure(name: str) -> bool:
    """Whether it starts with words such as ``age`` or ``reads``."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)[:3]
    return not is_taxon(name) and any(describes_samples(w) or _is_measure(w) for w in words)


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
_GENUS = r"\[?((?!Plasma|Serum|Number)[A-Z][a-z]{2,}(?:a|ae|us|um|er|es|as|is|io|[eiy]x))\b\]?"
_IS_LATIN = re.compile(rf"{_GENUS}|Candidatus|[Uu]n(cultured|classified)")
_SPECIES = re.compile(rf"{_GENUS} ([a-z]{{3,}}|sp\b)")
_SAMPLE = re.compile(r"(s|sample|subject|patient|[sed]r[rsx]|sam[ne]a?|gsm)[ _.-]?\d", re.I)


def is_unassigned(name: str) -> bool:
    """Whether it stands for the reads that belong to no taxon."""
    return _UNASSIGNED.fullmatch(name) is not None


def is_taxon(name: str) -> bool:
    return bool(_TAXON.search(name) or _IS_LATIN.match(_spaced(name))) or is_unassigned(name)


def are_taxon_ids(names: Sequence[str]) -> bool:
    return _mostly(_TAXON.search, names)


def are_species(names: Sequence[str]) -> bool:
    """Samples such as ``Cancer_rep1`` have the same form, but share a few first words."""
    matches = [_SPECIES.match(_spaced(name)) for name in _some(names)]
    genera = [match[1] for match in matches if match]
    return 2 * len(genera) > len(matches) and len(set(genera)) >= 3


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


def are_features(names: Sequence[str]) -> bool:
    return are_taxon_ids(names) or are_species(names) or are_spectral(names)


def find(name: str, among: Collection[str]) -> str | None:
    """`name` itself, or else its one other spelling."""
    if name in among:
        return name
    alike = [other for other in among if loose(other) == loose(name) != ""]
    return alike[0] if len(alike) == 1 else None


def _spaced(name: str) -> str:
    return re.sub("[_.]", " ", name)


def _some(names: Sequence[str]) -> Sequence[str]:
    return list(names[:: max(1, len(names) // _NAMES_SAMPLED)])


def _mostly(test: Callable[[str], object], names: Sequence[str]) -> bool:
    some = _some(names)
    return 2 * sum(bool(test(name)) for name in some) > len(some)
