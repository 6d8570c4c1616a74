"""1.34, without the gates that it turns on, and with the beta versions of their groups."""

from ..scenarios import Choices
from . import _betas, _gates_of_1_34

_NEW = ("MatchLabelKeysInPodTopologySpreadSelectorMerge", "TokenRequestServiceAccountUIDValidation")
CLUSTER = Choices("1.34", ",".join(f"{gate}=false" for gate in (*_gates_of_1_34.GATES, *_NEW)), _betas.RUNTIME_CONFIG)


def generated(rng):
    return _gates_of_1_34.SCENARIOS | _betas.SCENARIOS
