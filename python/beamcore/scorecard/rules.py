"""The rule that scores samples, whether it is given itself or in a fitted classifier."""

from sklearn.utils.validation import check_is_fitted

from beamcore.beam.classifier import BeamClassifier
from beamcore.beam.signed_model import SignedModel
from beamcore.scorecard.card import Scorecard
from beamcore.scorecard.classifier import BaggedBeamClassifier

Model = BeamClassifier | BaggedBeamClassifier | SignedModel | Scorecard


def rule_of(model: Model) -> SignedModel | Scorecard:
    if isinstance(model, BeamClassifier):
        check_is_fitted(model)
        return model.best_model_
    return model if isinstance(model, SignedModel) else card_of(model)


def card_of(model: BaggedBeamClassifier | Scorecard) -> Scorecard:
    if isinstance(model, Scorecard):
        return model
    check_is_fitted(model)
    return model.scorecard_
