"""The decorator that the templates put on every wrapper."""

import functools


def logged(function):
    @functools.wraps(function)
    def log_and_call(*args, **kwargs):
        print("calling", function.__name__)
        return function(*args, **kwargs)

    return log_and_call
