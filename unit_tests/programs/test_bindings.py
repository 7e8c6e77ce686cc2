"""Each binding has every option and call of the C++ API, or this file says why it need not."""

import ast
import re

import pytest
from onnx_models import ROOT

CLASSES = {
    "Options": "options.hpp",
    "Engine": "engine.hpp",
    "Network": "network.hpp",
    "ModelLoader": "model.hpp",
    "Source": "frame.hpp",
    "Target": "frame.hpp",
}

# What a binding calls something, where that is not the C++ name in the language's own case.
SPELLINGS = {
    "Python": "sample:samples shape:shapes hint:hints run_by_name:run run_frame:run normalize:mean rgb:picture "
    "rgba:picture constant:constants discard:targets yuv_colors:Yuv420",
    "JavaScript": "sample:samples shape:shapes hint:hints run_by_name:run run_frame:run submit:draw normalize:mean "
    "kept_output:keepOutput rgb:image rgba:image yuv420:image discard:outputs onnx_metadata:inputMetadata "
    "input_aliases:alias output_aliases:alias output_names:outputs append:externalData external_files:externalData",
    "Kotlin": "sample:autoPrecision shape:shapes hint:hints run_by_name:run run_frame:submit ready:isReady wait:take "
    "normalize:mean append:read external_files:read rotate:rotation yuv_colors:yuv420",
    "Go": "tune:Tuning set:Option run_by_name:Run append:LoadFS external_files:LoadFS resizable:Option "
    "sizes_kept:Option",
}

EVERYWHERE = {
    "get set copy network": "C++ objects need these, where the bindings have properties and garbage collection",
    "name tensor clear_normalization": "a binding's frame says these by its form",
}
LEFT_OUT = {
    "Python": {
        "append external_files": "a path brings its external data",
        "kept_output read": "arrays outlive a frame, and output() hands a cache back",
        "external_texture": "it is Android's",
    },
    "JavaScript": {
        "cache backends threads": "a page has no files and no plugins",
        "restore_state frames_in_flight wait_for_build ready poll wait": "the module queues frames behind promises",
        "external_texture yuv_colors": "the browser converts a video's frames",
    },
    "Kotlin": {
        "kept_output": "tensors outlive a frame, and Source.output() hands a cache back",
        "onnx_metadata": "only the stand-ins for ONNX Runtime need it",
    },
    "Go": {
        "Source Target": "it has no GL context to share, and takes only tensors",
        "restore_state frames_in_flight wait_for_build ready submit poll wait run_frame read_output": "Run waits",
        "input output output_names input_aliases output_aliases": "it loads models, and composes none",
        "onnx_metadata": "only the stand-ins for ONNX Runtime need it",
    },
}


def text_of(folder, *patterns):
    return "\n".join(path.read_text() for pattern in patterns for path in sorted((ROOT / folder).glob(pattern)))


def without_comments(code):
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", code, flags=re.DOTALL)


def calls_in_cpp():
    for name, header in CLASSES.items():
        code = without_comments(text_of("engine/include/texelnet", header))
        public = re.search(rf"class TEXELNET_API {name} {{(.*?)private:", code, re.DOTALL)[1]
        yield from ((name, call) for call in re.findall(r"^  \S[^(\n]* ([a-z][a-z0-9_]*)\(", public, re.MULTILINE))


def names_in_python():
    kinds = ast.FunctionDef | ast.ClassDef
    nodes = list(
        ast.walk(ast.parse(text_of("bindings/python/texelnet", "_engine.py", "_frames.py", "_network.py", "_files.py")))
    )
    return [node.name for node in nodes if isinstance(node, kinds)] + [
        node.arg for node in nodes if isinstance(node, ast.arg)
    ]


def names_in_javascript():
    declared = without_comments(text_of("bindings/js/src", "types.d.ts"))
    return re.findall(r"(\w+)\??[:(]", declared) + re.findall(r"this\.(\w+) =", text_of("bindings/js/src", "*/*.js"))


def names_in_kotlin():
    code = without_comments(text_of("bindings/jni/src/main/kotlin/org/texelnet", "*.kt"))
    public = re.findall(r"public (?:fun|va[lr]|class|object|data class) (?:\w+\.)?(\w+)(\([^)]*\))?", code)
    return [word for name, parameters in public for word in [name, *re.findall(r"(\w+):", parameters)]]


def names_in_go():
    return re.findall(r"^func (?:\(m \*Model\) )?(?:With)?([A-Z]\w*)", text_of("bindings/go", "*.go"), re.MULTILINE)


def plain(name):
    return name.replace("_", "").lower()


@pytest.mark.parametrize("language", SPELLINGS)
def test_a_binding_lacks_nothing_without_a_reason(language):
    has = {plain(name) for name in globals()[f"names_in_{language.lower()}"]()}
    spellings = dict(pair.split(":") for pair in SPELLINGS[language].split())
    excused = " ".join(LEFT_OUT[language]).split()
    calls = list(calls_in_cpp())
    assert {("Engine", "verify"), ("Options", "precision"), ("Source", "fit")} <= set(calls)

    lacking = {(owner, call) for owner, call in calls if not {plain(call), plain(spellings.get(call, ""))} & has}
    allowed = {*excused, *" ".join(EVERYWHERE).split()}
    assert sorted(pair for pair in lacking if not allowed & set(pair)) == []
    assert [name for name in excused if not any(name in pair for pair in lacking)] == [], "these need no excuse"
