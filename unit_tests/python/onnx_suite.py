"""Runs ONNX's backend test suite through texelnet.backend. No case may be wrong, and docs/operators.md has the count.

A case is refused if texelnet raises its own error, unless that blames the driver. Any other failure is wrong.
"""

import re
import sys
import unittest
import warnings
from collections import Counter

import onnx.backend.test
from small_networks import ROOT

import texelnet as tn
from texelnet import backend

# Bernoulli's cases hold one draw of NumPy's generator. The inverse DFT's expect its rounding errors of 2e-7 where the
# result is zero. The pool's counts what ceil_mode adds as padding, which ONNX Runtime does not.
LEFT_OUT = re.compile(r"bernoulli|dft_inverse(_opset19)?_cpu|averagepool_3d.*pad_is_1_ceil_mode_is_True")


def verdict_on(case):
    try:
        case.debug()
    except tn.Error as error:
        return "wrong" if error.code == "driver" else "refused", str(error)
    except Exception as error:
        return "wrong", str(error)
    return "passed", ""


def main():
    with warnings.catch_warnings(action="ignore"):  # Making the cases overflows on purpose.
        suite = onnx.backend.test.BackendTest(backend, __name__)
    counts = Counter()
    for group in suite.test_cases.values():
        for name in unittest.defaultTestLoader.getTestCaseNames(group):
            if (
                name.endswith("_cpu")
                and not LEFT_OUT.search(name)
                and re.search(sys.argv[1] if sys.argv[1:] else "", name)
            ):
                verdict, reason = verdict_on(group(name))
                counts[verdict] += 1
                print(f"{verdict:8}{name}", " ".join(reason.split())[:300], flush=True)
    print(f"ONNX {onnx.__version__}: {counts['passed']} pass, {counts['refused']} refused, {counts['wrong']} wrong")
    documented = re.search(r"([\d,]+) pass", (ROOT / "docs/operators.md").read_text())[1].replace(",", "")
    return 1 if counts["wrong"] or (not sys.argv[1:] and counts["passed"] != int(documented)) else 0


if __name__ == "__main__":
    sys.exit(main())
