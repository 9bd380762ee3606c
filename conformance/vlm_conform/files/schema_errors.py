"""JSON Schema errors, reworded as place, problem and nearest spelling."""

from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from vlm_conform.text import excerpt, suggestion

Explanation = tuple[tuple[str | int, ...], str, str]

_TYPE_NAMES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "empty",
    "number": "a number",
    "object": "a mapping",
    "string": "text",
}


def explain(data: Any, schema: dict[str, Any]) -> Explanation | None:
    errors = [_innermost(error) for error in Draft202012Validator(schema).iter_errors(data)]
    # A misspelt key is also a missing one, and the misspelling is the cause.
    errors.sort(key=lambda error: error.validator != "additionalProperties")
    return _reword(errors[0]) if errors else None


def _innermost(error: ValidationError) -> ValidationError:
    """Among the alternatives, follow the one whose type the value has."""
    fitting = [inner for inner in error.context if inner.validator != "type" or inner.path]
    fitting.sort(key=lambda inner: inner.validator != "additionalProperties")
    return _innermost(fitting[0]) if fitting else error


def _reword(error: ValidationError) -> Explanation:
    where = tuple(error.absolute_path)
    field = next((f"'{step}'" for step in reversed(where) if isinstance(step, str)), "the file")
    value: Any = error.instance
    rule: Any = error.validator_value
    schema: Any = error.schema
    shown = f"'{excerpt(str(value), 60)}'"
    match str(error.validator):
        case "additionalProperties":
            key = next(key for key in value if key not in schema["properties"])
            return (
                (*where, key),
                f"unknown key '{excerpt(key, 60)}'",
                suggestion(key, schema["properties"]),
            )
        case "required":
            missing = ", ".join(f"'{key}'" for key in rule if key not in value)
            return where, f"missing key {missing}", ""
        case "enum":
            return (
                where,
                f"{shown} is not valid for {field}",
                suggestion(str(value), map(str, rule)),
            )
        case "type" | "anyOf":
            types = [inner.validator_value for inner in error.context] or [rule]
            wanted = " or ".join(_TYPE_NAMES[str(name)] for name in types if name != "null")
            hint = (
                "Quote text that holds ': '."
                if isinstance(value, dict) and "text" in wanted
                else ""
            )
            return where, f"{field} must be {wanted}, not {shown}", hint
        case "pattern":
            return where, f"{shown} is not valid for {field}", schema.get("description", "")
        case _:
            return where, f"{field}: {excerpt(error.message)}", ""
