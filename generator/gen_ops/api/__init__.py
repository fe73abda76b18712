"""What Python callers see, decided once: functions, parameters, defaults and results."""

from ..model import NO_DEFAULT, Passing
from .functions import Function
from .options import ApiOptions
from .package import Api, build_api
from .plans import Argument, CallPlan
from .signatures import Parameter

__all__ = [
    "NO_DEFAULT",
    "Api",
    "ApiOptions",
    "Argument",
    "CallPlan",
    "Function",
    "Parameter",
    "Passing",
    "build_api",
]
