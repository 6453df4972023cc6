"""deploy.toml: a deployment's name, its tool, the parameters of its two stacks, and the functions' settings."""

import copy
import difflib
import json
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from samcli.yamlhelper import yaml_parse

from stack.console import StackError
from stack.paths import ROOT

SAM_TEMPLATES = ROOT / "infra" / "sam"
TOOLS = ("sam", "cdk")
# Short enough for the CloudFront and scheduler names that are made from it.
NAME = re.compile(r"[A-Za-z][A-Za-z0-9-]{0,31}")
# These settings are for a server or an emulator.
NOT_FOR_LAMBDA = ("AWS_ENDPOINT_URL", "PICTURE_DIR", "QUEUE_STORE", "QUEUE_RETRY_SECONDS", "QUEUE_MAX_RECEIVES")

Parameters = dict[str, str]


def template(name: str) -> dict[str, Any]:
    return copy.deepcopy(_parsed(name))


@cache
def _parsed(name: str) -> dict[str, Any]:
    return dict(yaml_parse((SAM_TEMPLATES / f"{name}.yaml").read_text()))


def template_settings() -> dict[str, str | None]:
    """The settings that the template gives every function, each with the parameter that it comes from, if any."""
    app = template("app")
    variables = app["Globals"]["Function"]["Environment"]["Variables"]
    references = {name: re.findall(r'"Ref": "(\w+)"', json.dumps(value)) for name, value in variables.items()}
    return {name: next(filter(app["Parameters"].get, found), None) for name, found in references.items()}


@dataclass(frozen=True)
class Config:
    name: str
    tool: str
    # None if the user brings their own database and cache.
    data: Parameters | None
    app: Parameters
    # Those that have no parameter. settings.py checks their names and values.
    settings: Parameters

    @property
    def stacks(self) -> list[str]:
        return [f"{self.name}-data", self.name] if self.data else [self.name]

    @classmethod
    def load(cls, file: Path) -> Self:
        try:
            return cls.parse(tomllib.loads(file.read_text("utf-8-sig")))
        except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError, StackError) as error:
            raise StackError(f"{file}: {error}") from error

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        refuse_unknown(given, ("name", "tool", "data", "app", "settings"), "at the top")
        name, tool = _text(given.get("name", "stampede")), _text(given.get("tool", TOOLS[0])).lower()
        if not NAME.fullmatch(name):
            raise StackError(f"name must be a letter and at most 31 more letters, digits or hyphens, not {name!r}.")
        if tool not in TOOLS:
            raise StackError(f"tool must be {' or '.join(TOOLS)}, not {tool!r}.")
        given_app, settings = _split_settings(_section("app", given), _section("settings", given))
        data, app = _parameters("data", _section("data", given)), _parameters("app", given_app)
        backends = template("data")["Outputs"].keys()
        if backends.isdisjoint(given_app):
            config = cls(name, tool, data, app, settings)
        elif missing := [each for each in backends if each not in app]:
            raise StackError(f"to bring your own database and cache, [app] also needs {', '.join(missing)}.")
        elif "data" in given:
            raise StackError("[data] has no use when [app] names your own database and cache.")
        else:
            config = cls(name, tool, None, app, settings)
        config._check_combinations()
        return config

    def _check_combinations(self) -> None:
        if self.app["DomainName"] and not self.app["CertificateArn"]:
            raise StackError("DomainName needs CertificateArn.")
        if not self.data:
            return
        if self.data["Nat"] != "true":
            self._refuse_what_needs_nat(self.data)
        if self.data["CacheDurability"] != "disabled" and self.data["Size"] != "production":
            raise StackError('CacheDurability needs Size = "production".')

    def _refuse_what_needs_nat(self, data: Parameters) -> None:
        if self.app["StripeSecretArn"]:
            raise StackError("Stripe is on the internet, so StripeSecretArn needs Nat = true under [data].")
        if "DRAND_URL" in self.settings:
            raise StackError("A draw's beacon is on the internet, so DRAND_URL needs Nat = true under [data].")
        sms_provider = self.settings.get("SMS_PROVIDER", "").lower()
        if self.app["MessagingSecretArn"] or "SMTP_URL" in self.settings or sms_provider in ("aliyun", "hook"):
            raise StackError("Aliyun, an SMS hook and an SMTP server are on the internet, so [data] needs Nat = true.")
        if self.app["MailFrom"] and data["MailEndpoint"] != "true":
            raise StackError("MailFrom needs a way to SES: Nat = true or MailEndpoint = true under [data].")


def _section(name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    section = given.get(name, {})
    if not isinstance(section, dict):
        raise StackError(f"{name} must be a section: [{name}].")
    return section


def _split_settings(app: Mapping[str, Any], given: Mapping[str, Any]) -> tuple[dict[str, Any], Parameters]:
    """A setting that has a parameter becomes that parameter, which may also decide on permissions."""
    app, settings, in_template = dict(app), {}, template_settings()
    for typed, value in given.items():
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", typed).upper()
        parameter = in_template.get(name)
        if name in settings or parameter in app:
            raise StackError(f"{name} is given twice{f', once as {parameter}' if parameter else ''}.")
        if parameter:
            app[parameter] = value
        elif name in in_template or name in NOT_FOR_LAMBDA:
            raise StackError(f"{name} cannot be under [settings], because the deployment decides it.")
        elif isinstance(value, dict):
            raise StackError(f"{name} must be a text, a number or a list.")
        elif value != []:
            # A text keeps its commas as they are, since it may be a name.
            settings[name] = value.strip() if isinstance(value, str) else _text(value)
    return app, settings


def _parameters(stack: str, section: Mapping[str, Any]) -> Parameters:
    """With the defaults spelled out, or SAM would keep the old value of a line that has been deleted."""
    declared = {name: rules for name, rules in template(stack)["Parameters"].items() if name != "Release"}
    refuse_unknown(section, declared, f"under [{stack}]")
    defaults = {name: _text(rules["Default"]) for name, rules in declared.items() if "Default" in rules}
    return defaults | {name: _checked(name, _text(value), declared[name]) for name, value in section.items()}


def _checked(name: str, value: str, rules: Mapping[str, Any]) -> str:
    if allowed := rules.get("AllowedValues"):
        if value.lower() not in allowed:
            raise StackError(f"{name} must be {' or '.join(allowed)}, not {value!r}.")
        return value.lower()
    if rules["Type"] == "Number":
        least, most = rules["MinValue"], rules.get("MaxValue", 1_000_000)
        if not (value.isdecimal() and least <= int(value) <= most):
            raise StackError(f"{name} must be a whole number from {least} to {most}, not {value!r}.")
        return str(int(value))
    if not re.fullmatch(rules.get("AllowedPattern", ".*"), value):
        # The value is left out, since it may hold a password.
        raise StackError(f"{name} {rules.get('ConstraintDescription', 'must be one line')}.")
    return value


def _text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_text, value))
    return str(value).lower() if isinstance(value, bool) else re.sub(r"\s*,\s*", ",", str(value).strip())


def refuse_unknown(given: Mapping[str, Any], known: Collection[str], where: str) -> None:
    for name in given.keys() - known:
        guesses = difflib.get_close_matches(name, known, n=1)
        advice = f"Did you mean {guesses[0]}?" if guesses else f"There are: {', '.join(known)}."
        raise StackError(f"there is no {name} {where}. {advice}")
