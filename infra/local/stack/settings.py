"""The product's settings on a local stack."""

import os
import re
import subprocess
from pathlib import Path

from . import environment
from .options import Options

OUT_OF_REACH = "1000000"
# Limits that one tester trips by playing a whole crowd. Those on one phone or account stay as they are.
RAISED_LIMITS = re.compile(
    r".*PER_ADDRESS.*|(ADDRESS|BUYER)_(RATE|BURST)|(POSTS|UPLOADS|(STAFF_)?WRITES)_PER_MINUTE"
    r"|SMS_PER_DAY|MAIL_CODES_PER_DAY|SMS_NOTICE_PARTS_PER_SECOND|(KEY_REQUESTS|PARTNER_SESSIONS)_PER_MINUTE"
)
# Settings that could point the stack at a real deployment. The stack's own addresses replace all other such settings.
NEVER_THE_USERS = re.compile(r"AWS_.*|.*_ARN|REDIS_CA_FILE|DATABASE_(?!POOL_SIZE).*")
# Settings that the stack's own options stand for.
OPTIONS_DECIDE = re.compile(r"QUEUE_STORE|SITE_DIR|.*_LISTEN")


def chosen(cli: Path, options: Options) -> dict[str, str]:
    """Local defaults, overridden by the product settings that the user has in the environment."""
    names = _names(cli)
    defaults = {
        "ALLOWED_COUNTRIES": "CN,HK,MO,TW,SG,JP,US,GB",
        "MAIL_FROM": "stampede@example.com",
        "WEBHOOK_ALLOWED_NETWORKS": "127.0.0.0/8,::1",
        # Here one process does the work of all the instances of a function, or of all the functions.
        "DATABASE_POOL_SIZE": "32" if options.mode == "single" else "8",
    }
    if options.queue == "mysql":
        defaults["QUEUE_STORE"] = "mysql"
    if options.limits == "high":
        defaults |= {name: OUT_OF_REACH for name in names if RAISED_LIMITS.fullmatch(name)}
    settings = defaults | {name: os.environ[name] for name in names if os.environ.get(name)}
    # The admin and the demo's accounts have Chinese phones. In last place, CN changes the meaning of no number.
    if "CN" not in settings["ALLOWED_COUNTRIES"].upper():
        settings["ALLOWED_COUNTRIES"] += ",CN"
    return settings


def _names(cli: Path) -> list[str]:
    """The command's help lists every setting, so that there is no second list to keep up."""
    commands = ([str(cli), "--help"], [str(cli), "serve", "--help"])
    help_text = "".join(subprocess.check_output(command, env=environment.bare(), text=True) for command in commands)
    names = re.findall(r"\[env: (\w+)", help_text)
    return [name for name in names if not (NEVER_THE_USERS.fullmatch(name) or OPTIONS_DECIDE.fullmatch(name))]
