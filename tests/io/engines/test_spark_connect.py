"""Spark Connect's client has no py4j, and fails with gRPC's errors. No cluster is needed here."""

import importlib.util
import sys

import pytest

from auditor.errors import InputError


class RpcError(Exception):
    __module__ = "grpc._channel"


class LostFrame:
    isStreaming = False

    @property
    def columns(self):
        raise RpcError("No answer from sc://127.0.0.1:15002/;token=hunter2")


def test_a_lost_session_is_explained_without_py4j(monkeypatch):
    pytest.importorskip("pyspark.sql", reason="pyspark is not installed")
    for name in "py4j", "py4j.protocol":
        monkeypatch.setitem(sys.modules, name, None)
    spec = importlib.util.find_spec("auditor.io.spark")
    engine = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(engine)
    with pytest.raises(InputError, match=r"No answer from \[address withheld\]"):
        engine.open_spark(LostFrame())
