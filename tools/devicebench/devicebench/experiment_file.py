"""Reads an experiment file, and words its mistakes."""

import difflib
from pathlib import Path

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from devicebench.errors import Error
from devicebench.experiment import Experiment


class Loader(yaml.SafeLoader):
    """Refuses a repeated key, which plain YAML loading would silently drop."""

    def compose_mapping_node(self, anchor: dict[object, yaml.Node]) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.MarkedYAMLError(problem=f"{key.value}: expected it only once", problem_mark=key.start_mark)
        return node


def load_experiment(path: Path) -> Experiment:
    content = path.read_bytes()
    try:
        root = yaml.compose(content, Loader)
        document = yaml.safe_load(content)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Error(f"{path}:{line}: {error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise Error(f"{path}: expected YAML text: {error}") from None
    if root is None or not isinstance(document, dict):
        raise Error(f"{path}: expected the fields version, name, builds, devices and models")
    try:
        return Experiment.model_validate(document)
    except ValidationError as error:
        raise Error("\n".join(describe(path, root, problem) for problem in error.errors())) from None


def describe(path: Path, root: yaml.Node, problem: ErrorDetails) -> str:
    location = list(problem["loc"])
    if not location:
        return f"{path}: {expectation(problem)}"
    if location[0] in ("builds", "devices") and len(location) > 2:
        del location[2]  # pydantic puts the entry's kind here
    if problem["type"].startswith("union_tag"):
        location.append("kind")
    node, field = root, ""
    for step in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node, field = node.value[step], f"{field}[{step}]"
        elif isinstance(node, yaml.MappingNode) and isinstance(step, str) and step != "[key]":
            node, field = next((value for key, value in node.value if key.value == step), node), f"{field}.{step}"
    return f"{path}:{node.start_mark.line + 1}: {field.lstrip('.') or location[0]}: {expectation(problem)}"


def expectation(problem: ErrorDetails) -> str:
    found = problem["input"]
    match problem["type"]:
        case "missing" | "union_tag_not_found":
            return "expected this field, but it is missing"
        case "extra_forbidden":
            known = fields_beside(problem["loc"])
            close = difflib.get_close_matches(str(problem["loc"][-1]), known, n=1)
            return f"unknown field; expected {close[0] if close else 'one of ' + ', '.join(known)}"
        case "union_tag_invalid":
            return f"expected one of {problem['ctx']['expected_tags']}, found {problem['ctx']['tag']!r}"
        case "too_short":
            return "expected at least one entry"
        case "model_type" | "model_attributes_type" | "dict_type":
            return f"expected fields (NAME: VALUE), found {found!r}"
        case "path_type":
            return f"expected a path, found {found!r}"
        case "string_type":
            return f"expected text (put a number in quotes), found {found!r}"
    message = problem["msg"].removeprefix("Value error, ").replace("Input should be", "expected")
    return f"{message}, found {found!r}" if problem["loc"] else message


def fields_beside(location: tuple[int | str, ...]) -> list[str]:
    """The fields that may stand where the unknown one at `location` does."""
    schema = Experiment.model_json_schema()
    section = schema
    for step in location[:-1]:
        if isinstance(step, int):
            section = section["items"]
        elif "discriminator" in section:
            section = {"$ref": section["discriminator"]["mapping"][step]}
        else:
            section = section["properties"][step]
        if "$ref" in section:
            section = schema["$defs"][section["$ref"].rpartition("/")[2]]
    return list(section["properties"])
