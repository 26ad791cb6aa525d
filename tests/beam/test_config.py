import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beamcore import BeamClassifier
from beamcore.beam.config import each_key
from beamcore.beam.config_schema import Settings


@pytest.fixture
def from_text(tmp_path):
    def read(text):
        (tmp_path / "run.yaml").write_text(text)
        return BeamClassifier.from_config(tmp_path / "run.yaml")

    return read


def test_an_empty_file_has_the_defaults_of_gpredomics(from_text):
    expected = {
        "language": "bin",
        "data_type": "raw",
        "k_stop": 200,
        "k_penalty": 0,
        "normalize": None,
    }
    assert from_text("").get_params().items() >= expected.items()


def test_aliases_letter_case_and_other_searches_are_understood(from_text):
    classifier = from_text(
        "General: {epsilon: 1e-3, fit: MCC, language: 'bin, ter', seed: , gpu: true}\n"
        "data: {X: absent.tsv, feature_selection_method: student_t, inverse_classes: true}\n"
        "beam: {kmin: 2, KMAX: 3, fbm_ci_method: Binomial}\n"
        "ga: {population_size: 5000}\n"
        "gpu: {fallback_to_cpu: true}\n"
        "cv:\n"
    )
    expected = {"epsilon": 0.001, "k_start": 2, "k_stop": 3, "case_class": 0, "device": "auto"}
    assert classifier.get_params().items() >= expected.items()


def test_pow2_is_left_out_of_a_list_with_a_notice(from_text):
    with pytest.warns(UserWarning, match="run.yaml:2: general.language: pow2 is left out"):
        assert from_text("general:\n  language: ter,pow2,ratio").language == "ter,ratio"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("beam:\n  metod: x", r":2: unknown key 'beam.metod'. Did you mean 'method'\?"),
        ("baem:\n  k_stop: 3", ":1: unknown section 'baem'. Did you mean 'beam'"),
        ("beam:\n\n  kmax: many", ":3: beam.kmax must be a whole number, but is 'many'"),
        ("beam:\n  k_start: 4\n  k_stop: 2", ":3: beam.k_stop must be between 4 and 1000"),
        ("beam:\n  k_stop: 4\n  kmax: 5", ":2: beam.k_stop is set again on line 3"),
        ("beam:\n  k_stop: 4\n  k_stop: 5", ":3: not valid YAML.*duplicate key"),
        ("beam:\n\tk_stop: 4", ":2: not valid YAML.*spaces"),
        ("beam: 3", ":1: beam must be a section of keys"),
        ("- beam", ":1: expected sections"),
        ("general:\n  fit: acu", ":2: general.fit cannot be 'acu'. Did you mean 'auc'"),
        ("general:\n  fit: rmse", "does not regress"),
        ("general:\n  fit: ppv", "general.bias_penalty must be above 0"),
        ("general:\n  language: pow2", "cannot be 'pow2'"),
        ("general:\n  algo: ga", ":2: general.algo is 'ga'"),
        ("general:\n  k_penalty: 0,001", "must be a number, with a decimal point"),
        ("general:\n  k_penalty: '0.1'", "Remove the quotes"),
        ("data:\n  holdout_ratio: 20", "must be less than 1, but is 20"),
    ],
)
def test_errors_give_the_line_and_the_key(from_text, text, message):
    with pytest.raises(ValueError, match=message):
        from_text(text)


WORDS = "ter,ratio prev mcc wald ParallelForward ~ .nan .inf -1e999 yes 2027-01-02 *a &a !!set [ {"
VALUES = st.one_of(
    st.sampled_from(WORDS.split()),
    st.sampled_from([0, 1, 2, 7, -1, 0.5, True, 2**31, 2**64, 1e300, [], {}, [[1]]]).map(
        json.dumps
    ),
    st.text(max_size=4),
)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(
    st.dictionaries(st.sampled_from([key for key, *_ in each_key(Settings())]), VALUES, max_size=3)
)
def test_any_settings_give_a_classifier_or_name_their_place(from_text, settings):
    sections = {section: "" for section, _ in settings}
    for (section, key), value in settings.items():
        sections[section] += f"  {key}: {value}\n"
    try:
        classifier = from_text("".join(f"{name}:\n{keys}" for name, keys in sections.items()))
    except ValueError as error:
        assert "run.yaml" in str(error)  # noqa: PT017 - either outcome is right
    else:
        assert classifier.unknown_class == 2
